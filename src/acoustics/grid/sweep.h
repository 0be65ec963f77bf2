/* Finding the marked cells that may be seen from a point, at the cost of the rows that can be. */
#ifndef TROUPE_ACOUSTICS_GRID_SWEEP_H
#define TROUPE_ACOUSTICS_GRID_SWEEP_H

#include "world/grid/obstacles.h"

/* A direction: so far along X for so far away in Z, which is never negative. */
struct slope {
    int64_t x, away;
};

/* The directions from `low` to `high` X, both included, on one side of the origin. */
struct cone {
    struct slope low, high;
    int32_t side; /* 1 towards +Z, or -1 */
};

/* Set the first five, and zero the rest. */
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

/* Meets every marked cell that has a point in sight within the cone and the reach, and some that
 * have none. That includes the origin's own row on this side, whatever the cone. */
void sweep_cone(struct sweep *sweep, struct point origin, struct cone cone, int64_t reach_mm);

#endif
