/* Where the centre of a walker can be on a mesh.
 *
 * The ground is divided into cells of half a walker's radius or less, and those into square tiles.
 * A cell may have a floor at many heights. The floors of a tile are merged into rectangles, called
 * patches, so that memory follows the outline of the floor and not its area. A straight line within
 * a patch can always be walked, and a portal is an edge along which two patches meet.
 *
 * A tile depends only on the triangles, locked doors and demolitions within `reach_mm` of it. So a
 * world makes afresh just the tiles that its changes touch, and shares the rest with its level. */
#ifndef TROUPE_WORLD_FLOORS_H
#define TROUPE_WORLD_FLOORS_H

#include "base/pool.h"
#include "world/overlay.h"
#include "world/polygon.h"

enum { TILE_CELLS = 64, FLOORS_PORTAL_LIMIT = (1 << 24) - 1 };

/* Cells or tiles by axis, from `low` up to but not including `high`. */
struct area {
    int32_t low[2], high[2];
};

struct patch {
    struct area cells;
    int32_t y;
    uint32_t lowest_count; /* of its cells that have no floor beneath them */
    const int16_t *rises;  /* each cell's height above y, in rows along x; NULL if all are 0 */
};

struct patch_id {
    uint32_t tile, index;
};

struct portal {
    struct patch_id to;
    int32_t low, high; /* cells along it */
    uint8_t axis;      /* the one that crosses it */
    bool forwards;     /* whether it leads to greater coordinates */
};

struct tile {
    const struct patch *patches;
    const struct portal *portals;
    const uint32_t *portals_before; /* each patch, and then in all; NULL with no patches */
    uint32_t patch_count;
    uint32_t first_patch, first_portal; /* in the numbering of all */
};

/* A patch, and the cells that its island has in the patches up to and including it. */
struct share {
    struct patch_id patch;
    uint64_t cells_so_far;
};

struct floors {
    const struct mesh *mesh;
    int32_t cell_mm;
    int32_t climb_mm; /* between neighbouring cells */
    int32_t knee_mm;  /* what is lower may be a stair or a slope that rises within the radius */
    int32_t reach_mm; /* how far the floor's very edge can be from a patch */
    int32_t origin[2], tile_counts[2];
    const bool *is_wall;              /* by triangle */
    const uint32_t *triangles;        /* those within reach of each tile */
    const uint32_t *triangles_before; /* each tile, and then in all */
    /* What a world changes: */
    struct demolitions demolitions;
    VEC(struct doorway) locked;
    struct tile *tiles;
    uint32_t patch_count, portal_count;
    uint32_t *islands;       /* by patch number */
    struct share *shares;    /* island by island */
    uint32_t *shares_before; /* each island, and then in all */
    uint32_t main_island;    /* which has the most floor with none beneath it */
};

/* NULL for any other kind of level. */
const struct floors *level_floors(const struct level *level);
/* As they are now. NULL on any other kind of level, and for ever once memory has run out. */
const struct floors *world_floors(const struct world *world);

void floors_find(struct pool *pool, const struct mesh *mesh, struct floors *floors);

/* The steps of that, which a world repeats. None frees what it replaces. */
struct tile_workspace *tile_workspace_create(struct pool *pool);
void tile_workspace_destroy(struct tile_workspace *work);
void tile_find_patches(struct tile_workspace *work, struct floors *floors, uint32_t tile);
void tile_find_portals(struct pool *pool, struct floors *floors, uint32_t tile);
void floors_number(struct pool *pool, struct floors *floors);

/* The tiles within a distance of a point along both axes, or all that a change can alter. */
struct area floors_tiles_near(const struct floors *floors, struct point at, int64_t distance_mm);
struct area floors_tiles_of_door(const struct floors *floors, const struct doorway *door);
struct area floors_tiles_of_demolition(const struct floors *floors, struct demolition demolition);

#define AREA_EACH(x, z, area)                                                                      \
    for (int32_t z = (area).low[AXIS_Z]; (z) < (area).high[AXIS_Z]; (z)++)                         \
        for (int32_t x = (area).low[AXIS_X]; (x) < (area).high[AXIS_X]; (x)++)

static inline bool area_has(struct area area, int64_t x, int64_t z) {
    return x >= area.low[AXIS_X] && x < area.high[AXIS_X] && z >= area.low[AXIS_Z] &&
           z < area.high[AXIS_Z];
}

static inline int32_t area_side(struct area area, size_t axis) {
    return area.high[axis] - area.low[axis];
}

static inline uint32_t floors_tile_count(const struct floors *floors) {
    return (uint32_t)(floors->tile_counts[AXIS_X] * floors->tile_counts[AXIS_Z]);
}

static inline uint32_t floors_tile_at(const struct floors *floors, int32_t x, int32_t z) {
    return (uint32_t)(z * floors->tile_counts[AXIS_X] + x);
}

/* Where a cell starts, and the cell that a coordinate is in. */
static inline int32_t floors_edge(const struct floors *floors, size_t axis, int32_t cell) {
    return floors->origin[axis] + cell * floors->cell_mm;
}

static inline int32_t floors_cell(const struct floors *floors, size_t axis, int64_t coordinate) {
    return (int32_t)fixed_div_floor(coordinate - floors->origin[axis], floors->cell_mm);
}

static inline const struct patch *floors_patch(const struct floors *floors, struct patch_id id) {
    return &floors->tiles[id.tile].patches[id.index];
}

static inline uint32_t floors_patch_number(const struct floors *floors, struct patch_id id) {
    return floors->tiles[id.tile].first_patch + id.index;
}

static inline uint32_t floors_island(const struct floors *floors, struct patch_id id) {
    return floors->islands[floors_patch_number(floors, id)];
}

/* NOLINTBEGIN(bugprone-macro-parentheses): declarations */
#define PORTAL_EACH(portal, floors, id)                                                            \
    for (const struct portal *portal = floors_portals(floors, id, 0),                              \
                             *portal##_end = floors_portals(floors, id, 1);                        \
         (portal) != portal##_end; (portal)++)

/* NOLINTEND(bugprone-macro-parentheses) */

/* The first portal of a patch, or of the one after it. */
static inline const struct portal *floors_portals(const struct floors *floors, struct patch_id id,
                                                  uint32_t after) {
    const struct tile *tile = &floors->tiles[id.tile];
    return tile->portals + tile->portals_before[id.index + after];
}

/* The cell must be the patch's. */
static inline int32_t patch_height(const struct patch *patch, int32_t x, int32_t z) {
    struct area cells = patch->cells;
    return patch->y + (patch->rises
                           ? patch->rises[(z - cells.low[AXIS_Z]) * area_side(cells, AXIS_X) + x -
                                          cells.low[AXIS_X]]
                           : 0);
}

#endif
