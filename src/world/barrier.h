/* Barriers: whatever a body must keep its radius from, as boxes. They are a grid's walls, closed
 * doors, and solids that block walkers. A mesh's walls are not among them: its navigation mesh
 * keeps the radius. Private to src/world/. */
#pragma once

#include "world/sweep.h"

/* Distances here are in 1/FINE of a millimetre, and directions have a length of UNIT_LENGTH. */
#define FINE INT64_C(64)

/* The vector must not be zero. */
struct point2 direction_of(struct point2 vector);

/* Returns how far `to` is beyond `from` along a direction. */
static inline int64_t direction_reach(struct point2 direction, struct point2 from,
                                      struct point2 to) {
    return (((int64_t)to.x - from.x) * direction.x + ((int64_t)to.z - from.z) * direction.z) /
           (UNIT_LENGTH / FINE);
}

/* Visits at least the barriers within `reach_mm` of the sweep's line, at any height, in no fixed
 * order and perhaps more than once. Only their corners and `y` are set. A closed door that the body
 * starts in is left out. The visitor must return false. */
void barriers_along(const struct world *world, const struct sweep *sweep, int32_t reach_mm,
                    solid_visitor *visit, void *context);

/* Where a barrier is nearest to a point. */
struct nearness {
    int64_t distance;      /* negative inside */
    struct point2 away;    /* the exact outward normal, of any length */
    struct point2 face[2]; /* the ends of the nearest side, or the nearest corner twice */
};

struct nearness barrier_nearness(const struct solid *barrier, struct point2 to);
/* Returns how far a circle moves along a line until it touches the barrier, which is negative if it
 * did so before `from`. Returns INT64_MAX if the line misses. */
int64_t barrier_entry(const struct solid *barrier, struct point2 from, struct point2 direction,
                      int64_t radius);
