/* A world's own view of a navigation mesh, which catches up with its changes when it is asked for.
 */
#ifndef TROUPE_WORLD_MESH_NAVMESH_NOW_H
#define TROUPE_WORLD_MESH_NAVMESH_NOW_H

#include "world/mesh/navmesh.h"

/* All zeroes is a view that has seen no change. Its owner releases the pool. */
struct navmesh_now {
    struct pool pool;
    const struct world *world;
    const struct navmesh *level;
    struct navmesh navmesh;
    bool failed;
    uint8_t *marks; /* by tile, during an update */
    /* What it has seen: */
    uint64_t changes;
    bool *is_locked; /* by door, from 1 */
};

#endif
