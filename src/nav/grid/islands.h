/* Islands: the connected components of a grid's floor. They turn "is it reachable?" into a
 * look-up. */
#pragma once

#include "world/grid.h"

/* A maximal run of free cells in a row. */
struct cell_run {
    uint16_t first, last;
    uint32_t island;
};

/* Islands are numbered from 0, in row order. */
struct islands {
    VEC(struct cell_run) runs; /* in row order */
    uint32_t *runs_before;     /* index of each row's first run, and then the total */
    VEC(struct cell_box) bounds;
};

void islands_find(struct pool *pool, const struct obstacles *obstacles, struct islands *islands);
/* Returns the first run of the cell's row that ends at or after the cell, or else the next row's
 * first. */
uint32_t islands_run_from(const struct islands *islands, struct cell cell);

/* Returns the island of a free cell. */
static inline uint32_t islands_at(const struct islands *islands, struct cell cell) {
    return islands->runs.items[islands_run_from(islands, cell)].island;
}

/* ---- Picking a point on a walker's own island, in reachable.c. Distances are in the ground plane.
 */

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
