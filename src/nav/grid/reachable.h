/* Choosing a point on a walker's own island. Distances are along the ground. */
#ifndef TROUPE_NAV_GRID_REACHABLE_H
#define TROUPE_NAV_GRID_REACHABLE_H

#include "nav/grid/islands.h"
#include "world/grid/grid.h"

/* The part of an island that is within a circle. */
struct reachable {
    const struct grid *grid;
    const struct islands *islands;
    uint32_t island;
    struct point centre; /* at y = 0 */
    int64_t radius_mm;   /* from 0 to REACHABLE_ANY_MM */
};

/* More than any two points are apart. */
#define REACHABLE_ANY_MM (INT64_C(3) * POINT_LIMIT_MM)

/* False if there is none. */
bool reachable_nearest(const struct reachable *area, struct point *at);
/* Evenly. The centre must be on the island, and is the answer if there is next to no room. */
struct point reachable_random(const struct reachable *area, struct random *random);

#endif
