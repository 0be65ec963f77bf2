/* String pulling: shortening a cell path to straight legs between the corners of obstacles. */
#pragma once

#include "nav/grid/cells.h"

/* Initialise `pool` and `obstacles`; the other members start as zero. */
struct grid_funnel {
    struct pool *pool;
    const struct obstacles *obstacles;
    VEC(struct row_gate) gates;
    struct grid_path trace;
    VEC(struct point) points; /* the result */
};

/* Fills in `points`. The path must be optimal, with `from` in its first cell and `to` in its
 * last. */
void grid_funnel_pull(struct grid_funnel *funnel, const struct grid_path *path, struct point from,
                      struct point to);
