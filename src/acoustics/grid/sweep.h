/* Shadow casting: finds the marked cells that may be visible from a point. The cost depends only on
 * the rows that are visible. */
#ifndef TROUPE_ACOUSTICS_GRID_SWEEP_H
#define TROUPE_ACOUSTICS_GRID_SWEEP_H

#include "world/grid/obstacles.h"

/* A direction, as a signed distance in X and a distance in Z that is never negative. */
struct slope {
    int64_t x, away;
};

/* The directions from `low` to `high` in X, inclusive, on one side of the origin. */
struct sweep_cone_ {
    struct slope low, high;
    int32_t side; /* 1 towards +Z, or -1 */
};

/* `beams` is scratch memory, which starts as zero. The caller sets the other members. */
struct sweep {
    struct pool *pool;
    const struct obstacles *obstacles;
    const struct bitmap *marks; /* by rows */
    void (*meet)(void *context, struct cell cell);
    void *context;
    VEC(struct beam) beams;
};

static inline bool slope_is_below(struct slope a, struct slope b) {
    return a.x * b.away < b.x * a.away;
}

/* Calls `meet` for every marked cell with a visible point inside the cone and within reach, and for
 * some others. That includes the origin's own row on this side, whatever the cone. */
void sweep_cast(struct sweep *sweep, struct point origin, struct sweep_cone_ cone,
                int64_t reach_mm);

#endif
