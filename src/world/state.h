/* The inside of a world, for the files that make it up. */
#ifndef TROUPE_WORLD_STATE_H
#define TROUPE_WORLD_STATE_H

#include "world/grid/grid.h"
#include "world/overlay.h"

struct world {
    struct pool pool;
    const struct level *level;
    const struct grid *grid; /* `present` on a grid level, and otherwise NULL */
    /* It shares the level's arrays, but for those that a change has needed to write. */
    struct grid present;
    struct navmesh_now *navmesh; /* on a mesh level */
    uint32_t door_count;
    struct door *doors;          /* by number */
    struct cell_box *door_cells; /* by number, on a grid */
    VEC(struct demolition) demolitions;
    uint64_t lock_changes, wall_changes, rebuilds;
};

/* For pool_run: gives a new world, which is the context, its doors. */
void overlay_prepare(void *context);

#endif
