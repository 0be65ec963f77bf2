/* Pulling a grid path taut round the corners of obstacles. */
#ifndef TROUPE_NAV_GRID_TAUT_H
#define TROUPE_NAV_GRID_TAUT_H

#include "nav/grid/search.h"

/* Set `pool` and `obstacles`, and zero the rest. */
struct taut {
    struct pool *pool;
    const struct obstacles *obstacles;
    VEC(struct gate) gates;
    struct grid_path trace;
    VEC(struct point) points; /* the result */
};

/* The path must be optimal, and `from` and `to` must belong to its first and last cells. */
void taut_pull(struct taut *taut, const struct grid_path *path, struct point from, struct point to);

#endif
