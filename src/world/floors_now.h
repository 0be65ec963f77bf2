/* A world's own view of a mesh's floors, which catches up with its changes when it is asked for. */
#ifndef TROUPE_WORLD_FLOORS_NOW_H
#define TROUPE_WORLD_FLOORS_NOW_H

#include "world/floors.h"

/* All zeroes is a view that has seen no change. Its owner releases the pool. */
struct floors_now {
    struct pool pool;
    const struct world *world;
    const struct floors *level;
    struct floors floors;
    bool failed;
    uint8_t *marks; /* by tile, during an update */
    /* What it has seen: */
    uint64_t changes;
    bool *locked; /* by door, from 0 */
};

#endif
