/* The definition of struct world. Private to src/world/. */
#pragma once

#include "base/map.h"
#include "world/area_index.h"
#include "world/edit.h"
#include "world/grid.h"
#include "world/mesh/navmesh_overlay.h"

/* See solid_index.c. */
struct solid_index {
    struct area_index areas;
    size_t counts[BLOCKS_ANY + 1]; /* by what they block */
    struct list spares;            /* see reuse.h */
};

struct world {
    struct pool pool;
    const struct level *level;
    const struct grid *grid; /* points to `present` on a grid level; otherwise NULL */
    /* The grid with its changes. Its arrays are the level's until a change copies them. */
    struct grid present;
    struct navmesh_overlay *navmesh; /* on a mesh level */
    uint32_t door_count;
    struct door *doors;          /* by number */
    struct cell_box *door_cells; /* by number, on a grid */
    VEC(struct demolition) demolitions;
    uint32_t locked_doors; /* how many are walls to walkers */
    struct solid_index solids;
    uint64_t last_edit;
    struct world_edit *edits; /* a ring, by id */
};

void world_note_edit(struct world *world, struct world_edit edit);
