/* The navigation meshes of a world, which has edits and walkers of many sizes.
 *
 * Each combination of a radius, and solids or none, has a "variant" of the level's mesh. A variant
 * starts with no tiles, and gets each when a query first touches it. An edit only makes the tiles
 * near it stale. So edits and radii cost nothing where nobody walks.
 *
 * A tile that no edit touches is the "plain" one for its radius. Any other is the plain one with
 * patches: rectangles around the edits, whose floor is found again. The rectangles and their floor
 * follow from the world as it now is, so history has no effect. */
#pragma once

#include "base/frontier.h"
#include "base/map.h"
#include "world/mesh/navmesh.h"

/* The polygons of one tile that are connected within it. An island is a set of parts. */
struct navpart {
    uint32_t tile;
    uint64_t area_mm2;
    uint64_t visit;
    /* The parts that are known to be connected form a disjoint set. These members are stale unless
     * `generation` is the variant's. */
    uint64_t generation;
    struct navpart *parent;
    uint32_t size;
    bool is_whole; /* the set is a whole island */
};

/* A portal from a part to another tile. */
struct part_exit {
    const struct navpart *part;
    struct navpoly_id to;
};

/* What a variant keeps about a tile that a query has touched. */
struct tile_state {
    struct navpatch *patches; /* one for each cell, or NULL if the tile needs none */
    uint64_t stale_cells;     /* a bit for each patch that an edit may have changed */
    bool owns_polygons, owns_portals;
    uint32_t first_number, number_count; /* its range of the polygons' and portals' numbering */
    uint32_t *part_indexes;              /* by polygon; NULL until the parts are needed */
    VEC(struct navpart) parts;
    VEC(struct part_exit) exits;
    bool has_exits;
};

struct navmesh_variant {
    struct navmesh navmesh;
    struct navmesh_overlay *overlay;
    struct navmesh_size *size;
    struct tile_state **states; /* by tile */
    uint64_t last_edit;
    uint64_t generation; /* rises whenever a tile becomes stale */
};

/* The meshes for one radius. */
struct navmesh_size {
    struct navmesh plain;                /* its measures, with no edits and no tiles */
    struct map plain_tiles;              /* by number: those built so far, without portals */
    struct navmesh_variant *variants[2]; /* without solids, and with them */
};

/* It starts as zero, and the world releases its pool. */
struct navmesh_overlay {
    struct pool pool;
    const struct world *world;
    const struct navmesh *level;
    bool failed;
    uint64_t last_edit;
    bool *is_locked; /* by door number */
    VEC(uint32_t) locked;
    struct map sizes; /* by radius */
    /* Scratch memory: */
    struct tile_builder *builder;
    VEC(struct navpart *) visited;
    struct frontier open[2];
    uint64_t visit;
};

/* Runs work that allocates from the overlay's pool. After a failure, runs nothing ever again. */
static inline void overlay_run(struct navmesh_overlay *overlay, void (*work)(void *context),
                               void *context) {
    struct error error;
    if (!overlay->failed && pool_run(&overlay->pool, work, context, &error) != STATUS_OK)
        overlay->failed = true;
}

/* Makes stale whatever may depend on geometry in a rectangle. */
void variant_forget(struct navmesh_variant *variant, struct rectangle area);
