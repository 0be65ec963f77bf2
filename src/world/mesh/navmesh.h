/* The navigation mesh of a mesh level: convex polygons that cover where a walker's centre can be.
 * nav/mesh/ plans paths on it.
 *
 * In the ground plane, a polygon's edges keep a walker's radius from every wall and drop, so any
 * straight line inside a polygon can be walked. A polygon need not be flat: it lies on slopes and
 * stairs, and takes its heights from the level's own triangles ("surfaces"). A portal is an edge
 * shared by two polygons. An island is a set of polygons connected by portals.
 *
 * The ground is divided into square tiles, and a tile depends only on what is near it. A level has
 * one complete mesh, which threads share and queries never write to. A world with edits, or with
 * walkers of other sizes, has variants of it (navmesh_overlay.h), whose tiles queries build. */
#pragma once

#include "world/mesh/bins.h"
#include "world/mesh/bvh.h"
#include "world/world.h"

/* ---- A surface is a floor triangle, stored as a plane so that heights are quick to compute. */

enum { SURFACE_SLOPE_ONE = 1 << 24 };

struct surface {
    struct point2 corners[3]; /* each is left of the line between the other two */
    int32_t y;                /* at the first corner */
    int32_t slope_x, slope_z; /* in units of SURFACE_SLOPE_ONE */
    bool covered;             /* another floor lies just above part of it */
    bool hidden;              /* and that floor is high enough above for a walker to notice */
    uint32_t beyond[3];       /* in a tile, the index + 1 of the surface across each edge, or 0 */
};

/* Returns whether a walker might stand on the facet. Either winding counts, except the underside of
 * a solid. */
static inline bool facet_is_floor(const struct facet *facet) {
    return !facet->door && !facet->is_wall && !(facet->is_shell && facet->normal.y < 0);
}

/* The facet must not be a wall. */
static inline struct surface surface_of_facet(const struct facet *facet) {
    struct vector normal = vector_shortened(facet->normal);
    bool up = normal.y > 0;
    int64_t one = up ? -SURFACE_SLOPE_ONE : SURFACE_SLOPE_ONE;
    return (struct surface){{point2_of(facet->corners[0]), point2_of(facet->corners[1 + up]),
                             point2_of(facet->corners[2 - up])},
                            facet->corners[0].y,
                            (int32_t)fixed_scale(normal.x, one, fixed_abs(normal.y)),
                            (int32_t)fixed_scale(normal.z, one, fixed_abs(normal.y)),
                            .covered = false};
}

/* Returns the height of the surface's plane, which extends beyond the triangle. */
static inline int32_t surface_height(const struct surface *surface, struct point2 at) {
    int64_t rise = (int64_t)(at.x - surface->corners[0].x) * surface->slope_x +
                   (int64_t)(at.z - surface->corners[0].z) * surface->slope_z;
    /* The offset keeps the dividend positive, so that the division rounds down. */
    const int64_t offset = INT64_C(1) << 32;
    uint64_t raised = (uint64_t)(rise + SURFACE_SLOPE_ONE / 2 + offset * SURFACE_SLOPE_ONE);
    return (int32_t)(surface->y + (int64_t)(raised / SURFACE_SLOPE_ONE) - offset);
}

/* Returns whether the triangle contains the point in the ground plane, edges included. */
static inline bool surface_covers(const struct surface *surface, struct point2 at) {
    const struct point2 *corners = surface->corners;
    return (point2_side(corners[0], corners[1], at) | point2_side(corners[1], corners[2], at) |
            point2_side(corners[2], corners[0], at)) >= 0;
}

enum {
    /* Floors are sampled in rows along x, this far apart. Along a row they are exact. */
    NAVMESH_ROW_MM = 16,
    NAVMESH_TILE_ROWS = 1600,
    NAVMESH_TILE_MM = NAVMESH_TILE_ROWS * NAVMESH_ROW_MM,
    /* The distance kept from walls in addition to the radius. Straightening a rounded corner uses
     * most of it. An opening 10 cm wider than a walker must be passable, so two margins, two rows
     * and rounding must fit in 10 cm. */
    NAVMESH_MARGIN_MM = 28,
    NAVMESH_FEATURE_LIMIT = 8,
    NAVMESH_PORTAL_LIMIT = (1 << 24) - 1,
};

struct navpoly {
    uint32_t first_corner; /* index in the tile's `corners`; the inside is left of each edge */
    uint16_t corner_count;
    bool is_flat;
    bool looks_solid; /* the space above it is inside a solid, so nobody can stand on it */
    bool faces_up;
    /* In a dead end of the tile: the index + 1 of the next polygon outwards; else 0. */
    uint32_t way_out;
    struct point centre;
    uint32_t area_mm2;
    struct bins surfaces; /* indexes the tile's surfaces under it; unused if it is flat */
    /* If most of the polygon is near the plane of one surface, `plain` is that surface's index + 1,
     * and the "features" are rectangles that cover the rest. A path needs to look at individual
     * surfaces only inside those. */
    uint32_t plain, first_feature, feature_count;
};

struct navpoly_id {
    uint32_t tile, index;
};

/* Left and right are as seen by a walker who leaves through the portal. */
struct portal {
    struct point2 left, right;
    struct navpoly_id to;
    bool to_dead_end; /* it leads into a dead end of the same tile */
    /* If `to` is in the same tile and has only one portal onward, not counting dead ends: that
     * portal's index + 1. Otherwise 0. */
    uint32_t onward;
};

/* How much of a variant's tile is up to date: nothing, its polygons, or its portals too. */
enum navtile_stage { NAVTILE_STALE, NAVTILE_BUILT, NAVTILE_LINKED };

struct navtile {
    int32_t column, row;
    enum navtile_stage stage;
    uint32_t polygon_count, surface_count;
    struct navpoly *polygons;
    const struct point2 *corners;
    /* For the edge from each corner: the neighbouring polygon's index + 1, or 0. */
    const uint32_t *beyond;
    const struct surface *surfaces;
    const struct rectangle *features;
    const uint32_t *bin_numbers;
    struct bins bins; /* indexes the polygons */
    /* These also depend on the neighbouring tiles: */
    const struct portal *portals;
    const uint32_t *portals_before; /* index of each polygon's first portal, and then the total */
    uint32_t first_polygon, first_portal; /* offsets in the whole mesh's numbering */
    uint64_t area_so_far_mm2; /* in the level's mesh: of this tile's polygons and all before */
};

/* A polygon of an island, and the island's cumulative area up to and including it. */
struct island_share {
    struct navpoly_id polygon;
    uint64_t area_so_far_mm2;
};

struct island {
    uint32_t first_share, share_count;
    uint64_t area_mm2;
    uint64_t lowest_area_mm2; /* the part with no floor beneath; set only in the level's own mesh */
    bool is_solid;            /* it is inside a solid, so nobody can stand on it */
};

/* A part of a floor's edge where the floor ends. The floor is on its left. */
struct ledge {
    struct point ends[2];
    int32_t gap_mm; /* distance to a floor that can be stepped across to; 0 at a drop */
};

struct navmesh {
    const struct mesh *mesh;
    const struct facet_tree *tree;
    struct walker_size walker;
    int32_t climb_mm; /* the step height, plus an allowance for rounding */
    int32_t join_mm;  /* touching floors are joined if their heights differ by no more */
    int32_t knee_mm;  /* anything lower may be a stair or a slope that rises within the radius */
    int32_t gap_mm;   /* the widest gap that is stepped across */
    int32_t reach_mm; /* the furthest that a floor's edge can be from a polygon */
    const struct ledge *ledges;
    const uint32_t *ledges_before; /* index of each facet's first ledge, and then the total */
    struct point2 origin;
    int32_t columns, rows;
    const uint32_t *tile_numbers; /* in rows along x; 0 (an empty tile) where there is no floor */
    uint32_t tile_count;
    struct navtile *tiles;
    uint32_t polygon_count; /* of the level's own mesh */
    uint32_t portal_count;  /* a variant numbers both polygons and portals below this */
    /* Only in a variant: */
    struct navmesh_variant *variant;
    const struct navmesh *level; /* the level's own mesh */
    struct demolitions demolitions;
    const bool *is_locked;  /* by door number; may be NULL if no door is locked */
    const uint32_t *locked; /* door numbers, in any order */
    size_t locked_count;
    const struct world *solids; /* the world, if its solids are carved out */
    /* Only in the level's own mesh: */
    uint32_t island_count;
    uint32_t main_island;     /* `island_count` if all are solid */
    uint32_t *island_numbers; /* by polygon number */
    struct island *islands;
    struct island_share *shares; /* grouped by island */
};

/* Returns the level's navigation mesh, or NULL if it is not a mesh level. */
const struct navmesh *level_navmesh(const struct level *level);
/* Returns the navigation mesh with the world's locked doors and demolitions applied. Returns NULL
 * if it is not a mesh level, and from the first time that memory runs out. */
const struct navmesh *world_navmesh(const struct world *world);

/* The same for a walker of any radius, which is clamped to the limits in world/mesh.h. */
const struct navmesh *world_navmesh_for(const struct world *world, int32_t radius_mm);
/* The same, without the floor that solids block. A mesh is valid until the world's next edit. */
const struct navmesh *world_carved_navmesh(const struct world *world, int32_t radius_mm);

/* Builds a level's own mesh. */
void navmesh_build(struct pool *pool, const struct mesh *mesh, const struct facet_tree *tree,
                   struct walker_size walker, struct navmesh *navmesh);

/* Changes the measures that depend on the radius. The ledges stay, so that walkers of every size
 * step across the same gaps. */
void navmesh_set_radius(struct navmesh *navmesh, int32_t radius_mm);

/* Fills in a navigation mesh's ledges. Demolition removes no floor, so they never change. */
void ledges_find(struct pool *pool, struct navmesh *navmesh);
/* The steps of navmesh_build, which a variant repeats. None frees what it replaces. */
struct tile_builder *tile_builder_create(struct pool *pool);
void tile_builder_destroy(struct tile_builder *builder);
/* `bounds` are a tile's or a patch's. */
void navtile_find_polygons(struct tile_builder *builder, const struct navmesh *navmesh,
                           struct rectangle bounds, struct navtile *tile);
void navtile_free_polygons(struct pool *pool, const struct navtile *tile);
void navtile_find_portals(struct pool *pool, struct navmesh *navmesh, uint32_t tile);
void navmesh_find_islands(struct pool *pool, struct navmesh *navmesh);
/* Decides permanently which islands are solid, and picks the main island. For a level's mesh
 * only. */
void navmesh_judge_islands(struct navmesh *navmesh);
_Noreturn void navmesh_fail_as_too_large(struct pool *pool);

/* Returns the columns and rows of the tiles within `distance_mm` of a point along both axes. */
struct rectangle navmesh_tiles_near(const struct navmesh *navmesh, struct point at,
                                    int64_t distance_mm);
struct rectangle navmesh_tiles_in(const struct navmesh *navmesh, struct rectangle area);
/* Returns the number of the tile beyond a side (see rectangle_side), or 0. */
uint32_t navtile_neighbour(const struct navmesh *navmesh, const struct navtile *tile, int side);

/* Returns the height of the floor at a point of a polygon. */
int32_t navpoly_height(const struct navmesh *navmesh, struct navpoly_id id, struct point2 at);
/* The centroid and area of the triangle between a polygon's centre and one of its edges. */
struct navpoly_sample {
    struct point at;
    uint32_t area_mm2;
};

struct navpoly_sample navpoly_sample(const struct navmesh *navmesh, struct navpoly_id id,
                                     size_t edge);
/* Returns the surface that is the floor at a point. The polygon must not be flat. */
const struct surface *navpoly_surface(const struct navtile *tile, const struct navpoly *polygon,
                                      struct point2 at);

/* Returns whether two polygons are on one island. */
bool navpoly_connects(const struct navmesh *navmesh, struct navpoly_id a, struct navpoly_id b);
/* Returns whether a polygon's island is smaller than an area. If so, a variant sets `tiles`, unless
 * it is NULL, to the columns and rows that contain the island. */
bool navpoly_island_is_below(const struct navmesh *navmesh, struct navpoly_id id, uint64_t area_mm2,
                             struct rectangle *tiles);

bool navmesh_renew(const struct navmesh *navmesh, uint32_t tile, enum navtile_stage stage);

/* Brings a tile up to a stage. Returns false if memory has run out. A query then goes on as if the
 * tile were empty, and its caller finds that the world has no mesh any more. */
static inline bool navmesh_prepare(const struct navmesh *navmesh, uint32_t tile,
                                   enum navtile_stage stage) {
    return !navmesh->variant || navmesh->tiles[tile].stage >= stage ||
           navmesh_renew(navmesh, tile, stage);
}

static inline uint32_t navmesh_tile_number(const struct navmesh *navmesh, int32_t column,
                                           int32_t row) {
    return navmesh->tile_numbers[(ptrdiff_t)row * navmesh->columns + column];
}

/* Returns the number of a tile whose polygons are ready to read. */
static inline uint32_t navmesh_tile_at(const struct navmesh *navmesh, int32_t column, int32_t row) {
    uint32_t tile = navmesh_tile_number(navmesh, column, row);
    return navmesh_prepare(navmesh, tile, NAVTILE_BUILT) ? tile : 0;
}

static inline bool navmesh_has_level_radius(const struct navmesh *navmesh) {
    return !navmesh->level || navmesh->level->walker.radius_mm == navmesh->walker.radius_mm;
}

static inline const struct doorway *navmesh_locked_door(const struct navmesh *navmesh, size_t i) {
    return &navmesh->mesh->doorways[navmesh->locked[i] - 1];
}

static inline struct rectangle navtile_bounds(const struct navmesh *navmesh,
                                              const struct navtile *tile) {
    int32_t x = navmesh->origin.x + tile->column * NAVMESH_TILE_MM;
    int32_t z = navmesh->origin.z + tile->row * NAVMESH_TILE_MM;
    return (struct rectangle){{x, x + NAVMESH_TILE_MM}, {z, z + NAVMESH_TILE_MM}};
}

static inline const struct navpoly *navpoly_of(const struct navmesh *navmesh,
                                               struct navpoly_id id) {
    return &navmesh->tiles[id.tile].polygons[id.index];
}

static inline const struct point2 *navpoly_corners(const struct navmesh *navmesh,
                                                   struct navpoly_id id) {
    return navmesh->tiles[id.tile].corners + navpoly_of(navmesh, id)->first_corner;
}

static inline bool navpoly_same(struct navpoly_id a, struct navpoly_id b) {
    return a.tile == b.tile && a.index == b.index;
}

static inline uint32_t navpoly_number(const struct navmesh *navmesh, struct navpoly_id id) {
    return navmesh->tiles[id.tile].first_polygon + id.index;
}

/* For the level's own mesh only. */
static inline uint32_t navpoly_island(const struct navmesh *navmesh, struct navpoly_id id) {
    return navmesh->island_numbers[navpoly_number(navmesh, id)];
}

static inline bool navpoly_is_solid(const struct navmesh *navmesh, struct navpoly_id id) {
    return navpoly_of(navmesh, id)->looks_solid;
}

/* Returns whether the polygon contains the point in the ground plane, edges included. */
static inline bool navpoly_holds(const struct navmesh *navmesh, struct navpoly_id id,
                                 struct point2 at) {
    const struct point2 *corners = navpoly_corners(navmesh, id);
    size_t count = navpoly_of(navmesh, id)->corner_count;
    for (size_t i = 0, before = count - 1; i < count; before = i++)
        if (point2_side(corners[before], corners[i], at) < 0)
            return false;
    return true;
}

/* Returns a polygon's first portal, or with `after` = 1, the end of its portals. */
static inline const struct portal *navpoly_portals(const struct navmesh *navmesh,
                                                   struct navpoly_id id, uint32_t after) {
    const struct navtile *tile = &navmesh->tiles[id.tile];
    return navmesh_prepare(navmesh, id.tile, NAVTILE_LINKED)
               ? tile->portals + tile->portals_before[id.index + after]
               : NULL;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): declarations */
#define PORTAL_EACH(portal, navmesh, id)                                                           \
    for (const struct portal *portal = navpoly_portals(navmesh, id, 0),                            \
                             *portal##_end = navpoly_portals(navmesh, id, 1);                      \
         (portal) != portal##_end; (portal)++)
/* NOLINTEND(bugprone-macro-parentheses) */
