/* Pulls a cell path taut with the funnel algorithm.
 *
 * A run of free cells is a rectangle. A path passes from one row's run to the next through their
 * shared edge, called a gate. The funnel gives the exact shortest line through the gates, as long
 * as they are crossed in one direction. An optimal path never returns through a gate, so where it
 * turns back it has two gates on one line, and must touch their facing ends.
 *
 * Every bend is a corner of the grid, so nothing is rounded. */
#include "nav/grid/funnel.h"

struct row_gate {
    int32_t z, low_x, high_x;
};

/* Adds the gates between two cells of the path; the caller has reserved room. `run` is the range of
 * columns of the path's current run. */
static void add_gates(struct grid_funnel *funnel, struct cell cell, struct cell target,
                      int32_t run[2]) {
    const struct bitmap blocked = funnel->obstacles->rows;
    const int32_t size = funnel->obstacles->cell_mm;
    struct row_gate *gate = funnel->gates.items + funnel->gates.count;
    int32_t step = target.row > cell.row ? 1 : -1;
    int32_t sideways = target.column > cell.column ? 1 : -1;
    int32_t low = run[0];
    int32_t high = run[1];
    for (int32_t z = (cell.row + (step > 0)) * size; cell.row != target.row; z += step * size) {
        cell.row += step;
        cell.column += cell.column != target.column ? sideways : 0;
        int32_t next_low = bitmap_previous(&blocked, cell.row, cell.column) + 1;
        int32_t next_high = bitmap_next(&blocked, cell.row, cell.column);
        *gate++ = (struct row_gate){z, (low > next_low ? low : next_low) * size,
                                    (high < next_high ? high : next_high) * size};
        low = next_low;
        high = next_high;
    }
    run[0] = low;
    run[1] = high;
    funnel->gates.count = (size_t)(gate - funnel->gates.items);
}

/* The last gate is the end point. */
static void find_gates(struct grid_funnel *funnel, const struct grid_path *path, struct point end) {
    const struct bitmap *blocked = &funnel->obstacles->rows;
    const struct cell *cells = path->items;
    int32_t run[] = {bitmap_previous(blocked, cells[0].row, cells[0].column) + 1,
                     bitmap_next(blocked, cells[0].row, cells[0].column)};
    funnel->gates.count = 0;
    for (size_t i = 1; i < path->count; i++) {
        size_t rows = (size_t)fixed_abs(cells[i].row - cells[i - 1].row);
        while (funnel->gates.capacity <= funnel->gates.count + rows)
            funnel->gates.items = pool_grow(funnel->pool, funnel->gates.items,
                                            &funnel->gates.capacity, sizeof(struct row_gate));
        add_gates(funnel, cells[i - 1], cells[i], run);
    }
    VEC_PUSH(funnel->pool, &funnel->gates, (struct row_gate){end.z, end.x, end.x});
}

static struct point nearest_in(const struct row_gate *gate, int32_t x) {
    return (struct point){(int32_t)fixed_clamp(x, gate->low_x, gate->high_x), 0, gate->z};
}

/* One side of the funnel: the offset from the apex to a gate's end, as signed X and absolute Z. */
struct edge {
    int64_t x, away;
    const struct row_gate *gate;
};

/* Moves the apex to the next point that the line must pass, and returns that point's gate. */
static const struct row_gate *next_bend(const struct row_gate *gate, const struct row_gate *last,
                                        struct point *apex) {
    const struct point from = *apex;
    if (gate->z == from.z) {
        *apex = nearest_in(gate, from.x);
        return gate;
    }
    struct edge low = {-1, 0, gate};
    struct edge high = {1, 0, gate};
    for (;; gate++) {
        int64_t away = fixed_abs(gate->z - from.z);
        int64_t low_x = gate->low_x - from.x;
        int64_t high_x = gate->high_x - from.x;
        bool ends_funnel = gate == last || gate[1].z == gate->z;
        if (ends_funnel) {
            *apex = nearest_in(gate, gate[gate != last].low_x);
            low_x = high_x = apex->x - from.x;
        }
        if (low_x * high.away > high.x * away) {
            *apex = (struct point){high.gate->high_x, 0, high.gate->z};
            return high.gate;
        }
        if (high_x * low.away < low.x * away) {
            *apex = (struct point){low.gate->low_x, 0, low.gate->z};
            return low.gate;
        }
        if (ends_funnel)
            return gate;
        if (low_x * low.away >= low.x * away)
            low = (struct edge){low_x, away, gate};
        if (high_x * high.away <= high.x * away)
            high = (struct edge){high_x, away, gate};
    }
}

static void thread_gates(struct grid_funnel *funnel, struct point apex) {
    const struct row_gate *last = &funnel->gates.items[funnel->gates.count - 1];
    funnel->points.count = 0;
    VEC_PUSH(funnel->pool, &funnel->points, apex);
    for (const struct row_gate *gate = funnel->gates.items; gate <= last; gate++) {
        struct point before = apex;
        gate = next_bend(gate, last, &apex);
        if (!point_equal(before, apex))
            VEC_PUSH(funnel->pool, &funnel->points, apex);
    }
}

/* Removes bends whose neighbours see each other: the cell path may have gone around the far side of
 * a pillar that a straight line misses. Returns whether the line became shorter. */
static bool drop_needless_bends(struct grid_funnel *funnel) {
    struct point *points = funnel->points.items;
    bool shorter = false;
    size_t kept = 1;
    for (size_t i = 1; i < funnel->points.count; i++) {
        struct point c = points[i];
        for (; kept > 1 && obstacles_clear(funnel->obstacles, points[kept - 2], c); kept--) {
            struct point a = points[kept - 2];
            struct point b = points[kept - 1];
            shorter |= (int64_t)(b.x - a.x) * (c.z - a.z) != (int64_t)(c.x - a.x) * (b.z - a.z);
        }
        points[kept++] = c;
    }
    funnel->points.count = kept;
    return shorter;
}

/* Extends the trace into a free cell of the same row or the next. */
static void trace_cell(struct grid_funnel *funnel, int32_t column, int32_t row) {
    struct cell beside = {column, funnel->trace.items[funnel->trace.count - 1].row};
    VEC_PUSH(funnel->pool, &funnel->trace, beside);
    VEC_PUSH(funnel->pool, &funnel->trace, (struct cell){column, row});
}

/* Traces a leg along the boundary of two rows, changing sides whenever its own side is blocked. */
static void trace_level_leg(struct grid_funnel *funnel, struct point a, struct point b) {
    int32_t size = funnel->obstacles->cell_mm;
    int32_t step = b.x > a.x ? 1 : -1;
    int32_t end = (b.x - (step > 0)) / size + step;
    for (int32_t column = (a.x - (step < 0)) / size; column != end; column += step) {
        int32_t row = funnel->trace.items[funnel->trace.count - 1].row;
        if (obstacles_at(funnel->obstacles, column, row))
            trace_cell(funnel, column, 2 * (a.z / size) - 1 - row);
    }
}

static void trace_leg(struct grid_funnel *funnel, struct point a, struct point b) {
    int64_t size = funnel->obstacles->cell_mm;
    int32_t step = b.z > a.z ? 1 : -1;
    int64_t rise = fixed_abs(b.z - a.z);
    int32_t end = (int32_t)((b.z - (step > 0)) / size) + step;
    for (int32_t row = (int32_t)((a.z - (step < 0)) / size); row != end; row += step) {
        int64_t away = fixed_min(fixed_abs((row + (step > 0)) * size - a.z), rise);
        int32_t column = (int32_t)((a.x * rise + (b.x - a.x) * away) / (rise * size));
        /* If it leaves the row on a blocked cell's edge, it was in the cell before. */
        trace_cell(funnel, column - obstacles_at(funnel->obstacles, column, row), row);
    }
}

/* Finds the gates that the current line crosses, except those that it immediately crosses back. */
static void retrace(struct grid_funnel *funnel, struct cell start) {
    const struct point *points = funnel->points.items;
    funnel->trace.count = 0;
    VEC_PUSH(funnel->pool, &funnel->trace, start);
    for (size_t i = 1; i < funnel->points.count; i++)
        (points[i - 1].z == points[i].z ? trace_level_leg : trace_leg)(funnel, points[i - 1],
                                                                       points[i]);
    find_gates(funnel, &funnel->trace, points[funnel->points.count - 1]);
    struct row_gate *gates = funnel->gates.items;
    size_t kept = 0;
    for (size_t i = 0; i < funnel->gates.count; i++) {
        if (kept && gates[kept - 1].z == gates[i].z && gates[kept - 1].low_x == gates[i].low_x &&
            gates[kept - 1].high_x == gates[i].high_x)
            kept--;
        else
            gates[kept++] = gates[i];
    }
    funnel->gates.count = kept;
}

void grid_funnel_pull(struct grid_funnel *funnel, const struct grid_path *path, struct point from,
                      struct point to) {
    if (obstacles_clear(funnel->obstacles, from, to)) {
        funnel->points.count = 0;
        VEC_PUSH(funnel->pool, &funnel->points, from);
        VEC_PUSH(funnel->pool, &funnel->points, to);
        return;
    }
    find_gates(funnel, path, to);
    thread_gates(funnel, from);
    /* A short cut can leave the bends beside it slack. Each round is shorter, so this ends. */
    while (drop_needless_bends(funnel)) {
        retrace(funnel, path->items[0]);
        thread_gates(funnel, from);
    }
}
