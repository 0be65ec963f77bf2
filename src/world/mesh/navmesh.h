/* The navigation mesh: where the centre of a walker can be on a mesh level, as convex polygons.
 *
 * Seen from above, a polygon's edges are a walker's radius from every wall and drop, so any
 * straight line in a polygon can be walked. A polygon need not be flat: it lies on slopes and
 * stairs, and takes its heights from the level's own triangles. A portal is an edge along which two
 * polygons meet. An island is all the polygons that portals join.
 *
 * The ground is divided into square tiles. A tile depends only on the triangles, locked doors and
 * demolitions near it. So a world makes afresh just the tiles that its changes touch, and shares
 * the rest with its level. Nothing that asks a question writes to a navigation mesh. */
#ifndef TROUPE_WORLD_MESH_NAVMESH_H
#define TROUPE_WORLD_MESH_NAVMESH_H

#include "world/mesh/bins.h"
#include "world/mesh/rays_tree.h"
#include "world/mesh/surface.h"
#include "world/overlay.h"

enum {
    /* Floors are sampled in rows along x, this far apart. Along a row they are exact. */
    NAVMESH_ROW_MM = 16,
    NAVMESH_TILE_ROWS = 1600,
    NAVMESH_TILE_MM = NAVMESH_TILE_ROWS * NAVMESH_ROW_MM,
    /* Kept from walls besides the radius. Straightening a rounded corner uses up most of it. Two
     * margins, two rows and rounding must fit in the 10 cm by which an opening is wider than a
     * walker. */
    NAVMESH_MARGIN_MM = 28,
    NAVMESH_FEATURE_LIMIT = 8,
    NAVMESH_PORTAL_LIMIT = (1 << 24) - 1,
};

struct navpoly {
    uint32_t first_corner; /* in its tile; the inside is to the left of each edge */
    uint16_t corner_count;
    bool is_flat;
    bool looks_solid; /* the space above it seems to be the inside of something */
    bool faces_up;
    uint32_t way_out; /* in a dead end of its tile, the next polygon outwards plus 1; or 0 */
    struct point centre;
    uint32_t area_mm2;
    struct bins surfaces; /* of its tile, unless it is flat */
    /* If most of it is close to the plane of one surface, that plus 1, and the tile's features that
     * hold the rest. A path needs to look at the surfaces only there. */
    uint32_t plain, first_feature, feature_count;
};

struct navpoly_id {
    uint32_t tile, index;
};

/* Left and right are those of a walker who leaves by it. */
struct portal {
    struct point2 left, right;
    struct navpoly_id to;
    bool to_dead_end; /* within the tile */
    /* If it stays in the tile, and only one portal leads on but to dead ends: that, plus 1. */
    uint32_t onward;
};

struct navtile {
    int32_t column, row;
    uint32_t polygon_count;
    struct navpoly *polygons;
    const struct point2 *corners;
    const uint32_t *beyond; /* each corner's edge: the tile's polygon there plus 1, or 0 */
    const struct surface *surfaces;
    const struct rectangle *features;
    const uint32_t *bin_numbers;
    struct bins bins; /* of its polygons */
    /* These depend on the tiles beside it too: */
    const struct portal *portals;
    const uint32_t *portals_before;       /* each polygon, and then in all */
    uint32_t first_polygon, first_portal; /* in the numbering of all */
};

/* A polygon, and the area that its island has in the polygons up to and including it. */
struct island_share {
    struct navpoly_id polygon;
    uint64_t area_so_far_mm2;
};

struct island {
    uint32_t first_share, share_count;
    uint64_t area_mm2;
    uint64_t lowest_area_mm2; /* with no floor beneath it; only in the level's own */
    bool is_solid;            /* it is inside something, so nobody can stand on it */
};

/* A stretch of a floor's edge beyond which no floor goes on. The floor is on its left. */
struct ledge {
    struct point ends[2];
    int32_t gap_mm; /* to a floor that can be stepped across to; 0 at a drop */
};

struct navmesh {
    const struct mesh *mesh;
    const struct facet_tree *tree;
    struct walker_size walker;
    int32_t climb_mm; /* a step, and an allowance for rounding */
    int32_t join_mm;  /* floors that touch and differ by no more are joined */
    int32_t knee_mm;  /* what is lower may be a stair or a slope that rises within the radius */
    int32_t gap_mm;   /* the widest gap that is stepped across */
    int32_t reach_mm; /* how far the floor's very edge can be from a polygon */
    const struct ledge *ledges;
    const uint32_t *ledges_before; /* each facet of the tree, and then in all */
    struct point2 origin;
    int32_t columns, rows;
    const uint32_t *tile_numbers; /* in rows along x; 0, an empty tile, where there is no floor */
    uint32_t tile_count;
    uint32_t main_island; /* of the level's own; `island_count` if all are solid */
    /* What a world changes: */
    const struct navmesh *level; /* the level's own; NULL in that */
    struct demolitions demolitions;
    const bool *is_locked; /* by door, from 1; NULL if none is */
    VEC(struct doorway) locked;
    struct navtile *tiles;
    uint32_t polygon_count, portal_count, island_count;
    uint32_t *island_numbers; /* by polygon number */
    struct island *islands;
    struct island_share *shares; /* island by island */
};

/* NULL for any other kind of level. */
const struct navmesh *level_navmesh(const struct level *level);
/* As it is now. NULL on any other kind of level, and for ever once memory has run out. */
const struct navmesh *world_navmesh(const struct world *world);

/* For walkers of one size. Those of other sizes can have their own, over the same tree. */
void navmesh_build(struct pool *pool, const struct mesh *mesh, const struct facet_tree *tree,
                   struct walker_size walker, struct navmesh *navmesh);

/* The steps of that, which a world repeats. None frees what it replaces. */
struct tile_builder *tile_builder_create(struct pool *pool);
void tile_builder_destroy(struct tile_builder *builder);
void navtile_find_polygons(struct tile_builder *builder, const struct navmesh *navmesh,
                           struct navtile *tile);
void navtile_find_portals(struct pool *pool, struct navmesh *navmesh, uint32_t tile);
void navmesh_find_islands(struct pool *pool, struct navmesh *navmesh);
/* For a level alone: settles for good what is solid, and finds the main island. */
void navmesh_judge_islands(struct navmesh *navmesh);
_Noreturn void navmesh_fail_as_too_large(struct pool *pool);

/* The columns and rows of the tiles within a distance of a point along both axes. */
struct rectangle navmesh_tiles_near(const struct navmesh *navmesh, struct point at,
                                    int64_t distance_mm);

/* The height of a polygon's floor at a point in it. */
int32_t navpoly_height(const struct navmesh *navmesh, struct navpoly_id id, struct point2 at);
/* The middle and the area of the triangle between a polygon's centre and one of its edges. */
struct navpoly_sample {
    struct point at;
    uint32_t area_mm2;
};

struct navpoly_sample navpoly_sample(const struct navmesh *navmesh, struct navpoly_id id,
                                     size_t edge);
/* The surface that is the floor at a point, for a polygon that is not flat. */
const struct surface *navpoly_surface(const struct navtile *tile, const struct navpoly *polygon,
                                      struct point2 at);

static inline uint32_t navmesh_tile_at(const struct navmesh *navmesh, int32_t column, int32_t row) {
    return navmesh->tile_numbers[(ptrdiff_t)row * navmesh->columns + column];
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

static inline uint32_t navpoly_island(const struct navmesh *navmesh, struct navpoly_id id) {
    return navmesh->island_numbers[navpoly_number(navmesh, id)];
}

static inline bool navpoly_is_solid(const struct navmesh *navmesh, struct navpoly_id id) {
    return navmesh->islands[navpoly_island(navmesh, id)].is_solid;
}

/* Seen from above, edges included. */
static inline bool navpoly_holds(const struct navmesh *navmesh, struct navpoly_id id,
                                 struct point2 at) {
    const struct point2 *corners = navpoly_corners(navmesh, id);
    size_t count = navpoly_of(navmesh, id)->corner_count;
    for (size_t i = 0, before = count - 1; i < count; before = i++)
        if (point2_side(corners[before], corners[i], at) < 0)
            return false;
    return true;
}

/* The first portal of a polygon, or of the one after it. */
static inline const struct portal *navpoly_portals(const struct navmesh *navmesh,
                                                   struct navpoly_id id, uint32_t after) {
    const struct navtile *tile = &navmesh->tiles[id.tile];
    return tile->portals + tile->portals_before[id.index + after];
}

/* NOLINTBEGIN(bugprone-macro-parentheses): declarations */
#define PORTAL_EACH(portal, navmesh, id)                                                           \
    for (const struct portal *portal = navpoly_portals(navmesh, id, 0),                            \
                             *portal##_end = navpoly_portals(navmesh, id, 1);                      \
         (portal) != portal##_end; (portal)++)
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
