/* Picks a point on a walker's own island of a grid. Distances are in the ground plane. */
#pragma once

#include "nav/grid/islands.h"

/* The part of an island that is within a circle. */
struct reachable {
    const struct grid *grid;
    const struct islands *islands;
    uint32_t island;
    struct point centre; /* at y = 0 */
    int64_t radius_mm;   /* from 0 to REACHABLE_ANY_MM */
};

/* More than the distance between any two points. */
#define REACHABLE_ANY_MM (INT64_C(3) * POINT_LIMIT_MM)

/* Finds the area's point nearest to its centre. Returns false if the area is empty. */
bool reachable_nearest(const struct reachable *area, struct point *at);
/* Returns a uniformly random point of the area. The centre must be on the island, and is returned
 * if the area is tiny. */
struct point reachable_random(const struct reachable *area, struct random *random);
