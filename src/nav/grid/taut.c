/* Pulling a grid path taut round the corners of obstacles.
 *
 * A run of free cells is a rectangle, and a path goes from one row's run to the next through a
 * gate, their shared edge. A funnel gives the shortest line through the gates, exactly, for as long
 * as they go one way. An optimal path never comes back through a gate, so where it turns back it
 * has two gates on one line, and must touch their facing ends.
 *
 * Every bend is a corner of the grid, so nothing is rounded. */
#include "nav/grid/taut.h"

struct gate {
    int32_t z, low_x, high_x;
};

/* Adds the gates from one cell of the path to the next; there is room for them. `run` is the
 * extent of the run that the path is in, in cells. */
static void add_gates(struct taut *taut, struct cell cell, struct cell target, int32_t run[2]) {
    const struct bitmap blocked = taut->obstacles->rows;
    const int32_t size = taut->obstacles->cell_mm;
    struct gate *gate = taut->gates.items + taut->gates.count;
    int32_t step = target.row > cell.row ? 1 : -1;
    int32_t sideways = target.column > cell.column ? 1 : -1;
    int32_t low = run[0];
    int32_t high = run[1];
    for (int32_t z = (cell.row + (step > 0)) * size; cell.row != target.row; z += step * size) {
        cell.row += step;
        cell.column += cell.column != target.column ? sideways : 0;
        int32_t next_low = bitmap_previous(&blocked, cell.row, cell.column) + 1;
        int32_t next_high = bitmap_next(&blocked, cell.row, cell.column);
        *gate++ = (struct gate){z, (low > next_low ? low : next_low) * size,
                                (high < next_high ? high : next_high) * size};
        low = next_low;
        high = next_high;
    }
    run[0] = low;
    run[1] = high;
    taut->gates.count = (size_t)(gate - taut->gates.items);
}

/* The last gate is the end point. */
static void find_gates(struct taut *taut, const struct grid_path *path, struct point end) {
    const struct bitmap *blocked = &taut->obstacles->rows;
    const struct cell *cells = path->items;
    int32_t run[] = {bitmap_previous(blocked, cells[0].row, cells[0].column) + 1,
                     bitmap_next(blocked, cells[0].row, cells[0].column)};
    taut->gates.count = 0;
    for (size_t i = 1; i < path->count; i++) {
        size_t rows = (size_t)fixed_abs(cells[i].row - cells[i - 1].row);
        while (taut->gates.capacity <= taut->gates.count + rows)
            taut->gates.items = pool_grow(taut->pool, taut->gates.items, &taut->gates.capacity,
                                          sizeof(struct gate));
        add_gates(taut, cells[i - 1], cells[i], run);
    }
    VEC_PUSH(taut->pool, &taut->gates, (struct gate){end.z, end.x, end.x});
}

static struct point nearest_in(const struct gate *gate, int32_t x) {
    return (struct point){(int32_t)fixed_clamp(x, gate->low_x, gate->high_x), 0, gate->z};
}

/* One edge of the funnel: from the apex so far along X and so far away in Z, to a gate's end. */
struct edge {
    int64_t x, away;
    const struct gate *gate;
};

/* Moves the apex to the next point that the line must pass, and returns that point's gate. */
static const struct gate *next_bend(const struct gate *gate, const struct gate *last,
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

static void thread_gates(struct taut *taut, struct point apex) {
    const struct gate *last = &taut->gates.items[taut->gates.count - 1];
    taut->points.count = 0;
    VEC_PUSH(taut->pool, &taut->points, apex);
    for (const struct gate *gate = taut->gates.items; gate <= last; gate++) {
        struct point before = apex;
        gate = next_bend(gate, last, &apex);
        if (!point_equal(before, apex))
            VEC_PUSH(taut->pool, &taut->points, apex);
    }
}

/* The grid path may have gone round the far side of a pillar that a straight line misses. Returns
 * whether the line has become shorter. */
static bool drop_needless_bends(struct taut *taut) {
    struct point *points = taut->points.items;
    bool shorter = false;
    size_t kept = 1;
    for (size_t i = 1; i < taut->points.count; i++) {
        struct point c = points[i];
        for (; kept > 1 && obstacles_clear(taut->obstacles, points[kept - 2], c); kept--) {
            struct point a = points[kept - 2];
            struct point b = points[kept - 1];
            shorter |= (int64_t)(b.x - a.x) * (c.z - a.z) != (int64_t)(c.x - a.x) * (b.z - a.z);
        }
        points[kept++] = c;
    }
    taut->points.count = kept;
    return shorter;
}

/* Makes the trace step into a free cell of the same row or the next. */
static void trace_cell(struct taut *taut, int32_t column, int32_t row) {
    struct cell beside = {column, taut->trace.items[taut->trace.count - 1].row};
    VEC_PUSH(taut->pool, &taut->trace, beside);
    VEC_PUSH(taut->pool, &taut->trace, (struct cell){column, row});
}

/* Along the edge between two rows, it changes sides whenever its own is blocked. */
static void trace_level_leg(struct taut *taut, struct point a, struct point b) {
    int32_t size = taut->obstacles->cell_mm;
    int32_t step = b.x > a.x ? 1 : -1;
    int32_t end = (b.x - (step > 0)) / size + step;
    for (int32_t column = (a.x - (step < 0)) / size; column != end; column += step) {
        int32_t row = taut->trace.items[taut->trace.count - 1].row;
        if (obstacles_at(taut->obstacles, column, row))
            trace_cell(taut, column, 2 * (a.z / size) - 1 - row);
    }
}

static void trace_leg(struct taut *taut, struct point a, struct point b) {
    int64_t size = taut->obstacles->cell_mm;
    int32_t step = b.z > a.z ? 1 : -1;
    int64_t rise = fixed_abs(b.z - a.z);
    int32_t end = (int32_t)((b.z - (step > 0)) / size) + step;
    for (int32_t row = (int32_t)((a.z - (step < 0)) / size); row != end; row += step) {
        int64_t away = fixed_min(fixed_abs((row + (step > 0)) * size - a.z), rise);
        int32_t column = (int32_t)((a.x * rise + (b.x - a.x) * away) / (rise * size));
        /* If it leaves the row on a blocked cell's edge, it was in the cell before. */
        trace_cell(taut, column - obstacles_at(taut->obstacles, column, row), row);
    }
}

/* Finds the gates that the present line goes through, less those that it comes straight back by. */
static void retrace(struct taut *taut, struct cell start) {
    const struct point *points = taut->points.items;
    taut->trace.count = 0;
    VEC_PUSH(taut->pool, &taut->trace, start);
    for (size_t i = 1; i < taut->points.count; i++)
        (points[i - 1].z == points[i].z ? trace_level_leg : trace_leg)(taut, points[i - 1],
                                                                       points[i]);
    find_gates(taut, &taut->trace, points[taut->points.count - 1]);
    struct gate *gates = taut->gates.items;
    size_t kept = 0;
    for (size_t i = 0; i < taut->gates.count; i++) {
        if (kept && gates[kept - 1].z == gates[i].z && gates[kept - 1].low_x == gates[i].low_x &&
            gates[kept - 1].high_x == gates[i].high_x)
            kept--;
        else
            gates[kept++] = gates[i];
    }
    taut->gates.count = kept;
}

void taut_pull(struct taut *taut, const struct grid_path *path, struct point from,
               struct point to) {
    if (obstacles_clear(taut->obstacles, from, to)) {
        taut->points.count = 0;
        VEC_PUSH(taut->pool, &taut->points, from);
        VEC_PUSH(taut->pool, &taut->points, to);
        return;
    }
    find_gates(taut, path, to);
    thread_gates(taut, from);
    /* A short cut can leave the bends beside it slack. Each round is shorter, so this ends. */
    while (drop_needless_bends(taut)) {
        retrace(taut, path->items[0]);
        thread_gates(taut, from);
    }
}
