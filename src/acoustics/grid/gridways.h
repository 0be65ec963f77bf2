/* Hearing on a grid. It runs inside pool_run. */
#ifndef TROUPE_ACOUSTICS_GRID_GRIDWAYS_H
#define TROUPE_ACOUSTICS_GRID_GRIDWAYS_H

#include "acoustics/grid/exact.h"

/* Set the first two, and zero the rest. */
struct gridways {
    struct pool *pool;
    const struct world *world;
    struct exact *exact; /* made when it is first needed */
    VEC(struct listener) unsettled;
};

void gridways_answer(struct gridways *gridways, const struct question *question);

#endif
