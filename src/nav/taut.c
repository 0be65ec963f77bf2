/* Pulling a grid path taut round the corners of obstacles.
 *
 * A run of free cells is a rectangle, and a path goes from one row's run to the next through a
 * gate, their shared edge. A funnel gives the shortest line through the gates, exactly and in one
 * pass, for as long as they go one way. An optimal path never comes back through a gate, so where
 * it turns back it has two gates on one line, and must touch their facing ends.
 *
 * Every bend is a corner of the grid, so nothing is rounded. */
#include "nav/taut.h"

enum side { LOW_X, HIGH_X };

struct gate {
    int32_t z;
    int32_t x[2];      /* by side */
    bool is_corner[2]; /* if not, a wall goes straight past, and cannot bend the line */
};

static void find_run(const struct obstacles *obstacles, struct cell cell, int32_t x[2]) {
    x[LOW_X] = (bitmap_previous(&obstacles->rows, cell.row, cell.column) + 1) * obstacles->cell_mm;
    x[HIGH_X] = bitmap_next(&obstacles->rows, cell.row, cell.column) * obstacles->cell_mm;
}

static void find_gates(struct taut *taut, const struct grid_path *path) {
    const struct obstacles *obstacles = taut->obstacles;
    int32_t run[2];
    find_run(obstacles, path->items[0], run);
    taut->gates.count = 0;
    for (size_t i = 1; i < path->count; i++) {
        struct cell cell = path->items[i - 1];
        struct cell target = path->items[i];
        bool down = target.row > cell.row;
        while (cell.row != target.row) {
            cell.row += down ? 1 : -1;
            cell.column += (cell.column < target.column) - (cell.column > target.column);
            int32_t next[2];
            find_run(obstacles, cell, next);
            struct gate gate = {(cell.row + !down) * obstacles->cell_mm,
                                {(int32_t)fixed_max(run[LOW_X], next[LOW_X]),
                                 (int32_t)fixed_min(run[HIGH_X], next[HIGH_X])},
                                {run[LOW_X] != next[LOW_X], run[HIGH_X] != next[HIGH_X]}};
            VEC_PUSH(taut->pool, &taut->gates, gate);
            run[LOW_X] = next[LOW_X];
            run[HIGH_X] = next[HIGH_X];
        }
    }
}

/* Positive if, seen from the origin and going towards +Z, a heads for higher X than b does. */
static int64_t lean(struct point origin, struct point a, struct point b) {
    return (int64_t)(a.x - origin.x) * (b.z - origin.z) -
           (int64_t)(b.x - origin.x) * (a.z - origin.z);
}

static struct point apex_of(const struct taut *taut) {
    return taut->points.items[taut->points.count - 1];
}

static inline void narrow(struct taut *taut, enum side side, struct point corner) {
    struct funnel_side *own = &taut->sides[side];
    struct funnel_side *other = &taut->sides[!side];
    struct point *chain = own->corners.items;
    int64_t inwards = (side == LOW_X) == (corner.z > chain[own->first].z) ? 1 : -1;
    size_t last = own->corners.count - 1;
    while (last > own->first && inwards * lean(chain[last - 1], corner, chain[last]) >= 0)
        last--;
    while (last == own->first && other->first + 1 < other->corners.count &&
           inwards * lean(chain[last], corner, other->corners.items[other->first + 1]) > 0) {
        chain[last] = other->corners.items[++other->first];
        VEC_PUSH(taut->pool, &taut->points, chain[last]);
    }
    own->corners.count = last + 1;
    VEC_PUSH(taut->pool, &own->corners, corner);
}

static void start_funnel(struct taut *taut, struct point apex) {
    if (!taut->points.count || !point_equal(apex_of(taut), apex))
        VEC_PUSH(taut->pool, &taut->points, apex);
    for (size_t side = 0; side < COUNT_OF(taut->sides); side++) {
        taut->sides[side].first = taut->sides[side].corners.count = 0;
        VEC_PUSH(taut->pool, &taut->sides[side].corners, apex);
    }
}

static void close_funnel(struct taut *taut, struct point end) {
    narrow(taut, LOW_X, end);
    const struct funnel_side *side = &taut->sides[LOW_X];
    for (size_t i = side->first + 1; i < side->corners.count; i++)
        VEC_PUSH(taut->pool, &taut->points, side->corners.items[i]);
    start_funnel(taut, end);
}

static struct point nearest_in(const struct gate *gate, int32_t x) {
    return (struct point){(int32_t)fixed_clamp(x, gate->x[LOW_X], gate->x[HIGH_X]), 0, gate->z};
}

static void thread_gates(struct taut *taut, struct point from, struct point to) {
    VEC_PUSH(taut->pool, &taut->gates, (struct gate){.z = to.z, .x = {to.x, to.x}});
    start_funnel(taut, from);
    const struct gate *last = &taut->gates.items[taut->gates.count - 1];
    for (const struct gate *gate = taut->gates.items; gate <= last; gate++) {
        if (gate->z == apex_of(taut).z) {
            start_funnel(taut, nearest_in(gate, apex_of(taut).x));
        } else if (gate == last) {
            close_funnel(taut, to);
        } else if (gate[1].z == gate->z) {
            close_funnel(taut, nearest_in(gate, gate[1].x[LOW_X]));
        } else {
            if (gate->is_corner[LOW_X])
                narrow(taut, LOW_X, (struct point){gate->x[LOW_X], 0, gate->z});
            if (gate->is_corner[HIGH_X])
                narrow(taut, HIGH_X, (struct point){gate->x[HIGH_X], 0, gate->z});
        }
    }
}

/* The grid path may have gone round the far side of a pillar that a straight line misses. */
static void drop_needless_bends(struct taut *taut) {
    struct point *points = taut->points.items;
    size_t kept = 1;
    for (size_t i = 1; i < taut->points.count; i++) {
        while (kept > 1 && obstacles_clear(taut->obstacles, points[kept - 2], points[i]))
            kept--;
        points[kept++] = points[i];
    }
    taut->points.count = kept;
}

void taut_pull(struct taut *taut, const struct grid_path *path, struct point from,
               struct point to) {
    taut->points.count = 0;
    if (obstacles_clear(taut->obstacles, from, to)) {
        VEC_PUSH(taut->pool, &taut->points, from);
        VEC_PUSH(taut->pool, &taut->points, to);
        return;
    }
    find_gates(taut, path);
    thread_gates(taut, from, to);
    drop_needless_bends(taut);
}
