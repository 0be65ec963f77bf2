/* Finds a tile's portals: between its own polygons, and to those of the neighbouring tiles. */
#include "world/mesh/navmesh.h"

enum { LEAST_PORTAL_MM = 10 };

/* A polygon edge of a neighbouring tile that lies on the shared border. */
struct border_edge {
    struct point2 start, end;
    struct navpoly_id polygon;
};

struct tile_linker {
    struct pool *pool;
    const struct navmesh *navmesh;
    struct rectangle bounds;
    VEC(struct border_edge) borders[RECTANGLE_SIDES];
    VEC(struct portal) portals;
};

static void find_border_edges(struct tile_linker *linker, const struct navtile *own, int side) {
    const struct navmesh *navmesh = linker->navmesh;
    struct navpoly_id id = {navtile_neighbour(navmesh, own, side), 0};
    for (; id.index < navmesh->tiles[id.tile].polygon_count; id.index++) {
        const struct point2 *corners = navpoly_corners(navmesh, id);
        size_t count = navpoly_of(navmesh, id)->corner_count;
        for (size_t i = 0, before = count - 1; i < count; before = i++)
            if (rectangle_side(linker->bounds, corners[before], corners[i]) == side)
                VEC_PUSH(linker->pool, &linker->borders[side],
                         (struct border_edge){corners[before], corners[i], id});
    }
}

/* Adds a portal from a border edge to each neighbouring polygon that touches it at the same
 * height. */
static void link_border(struct tile_linker *linker, struct navpoly_id id, struct point2 right,
                        struct point2 left) {
    const struct navmesh *navmesh = linker->navmesh;
    int side = rectangle_side(linker->bounds, right, left);
    for (size_t i = 0; side < RECTANGLE_SIDES && i < linker->borders[side].count; i++) {
        struct border_edge other = linker->borders[side].items[i];
        struct portal portal = {point2_dot(left, right, other.start) > 0 ? other.start : left,
                                point2_dot(right, left, other.end) > 0 ? other.end : right,
                                other.polygon, false, 0};
        int64_t along = (portal.left.x - portal.right.x) + (portal.left.z - portal.right.z);
        if ((left.x + left.z > right.x + right.z ? along : -along) < LEAST_PORTAL_MM)
            continue;
        struct rectangle span = rectangle_around((struct point2[]){portal.left, portal.right}, 2);
        struct point2 middle = {extent_middle(span.x), extent_middle(span.z)};
        if (fixed_abs(navpoly_height(navmesh, id, middle) -
                      navpoly_height(navmesh, portal.to, middle)) <= navmesh->join_mm)
            VEC_PUSH(linker->pool, &linker->portals, portal);
    }
}

static uint32_t find_onward(const struct tile_linker *linker, const uint32_t *before,
                            struct navpoly_id from, struct navpoly_id to) {
    uint32_t onward = 0;
    if (to.tile != from.tile || navpoly_of(linker->navmesh, to)->way_out)
        return 0;
    for (uint32_t i = before[to.index]; i < before[to.index + 1]; i++) {
        const struct portal *portal = &linker->portals.items[i];
        if (portal->to_dead_end || navpoly_same(portal->to, from))
            continue;
        if (onward)
            return 0;
        onward = i + 1;
    }
    return onward;
}

void navtile_find_portals(struct pool *pool, struct navmesh *navmesh, uint32_t tile) {
    struct navtile *own = &navmesh->tiles[tile];
    own->portals = NULL;
    own->portals_before = NULL;
    if (!own->polygon_count)
        return;
    struct tile_linker linker = {.pool = pool, .navmesh = navmesh, navtile_bounds(navmesh, own)};
    for (int side = 0; side < RECTANGLE_SIDES; side++)
        find_border_edges(&linker, own, side);
    uint32_t *before = pool_alloc(pool, (size_t)own->polygon_count + 1, sizeof *before);
    for (struct navpoly_id id = {tile, 0}; id.index < own->polygon_count; id.index++) {
        const struct navpoly *polygon = &own->polygons[id.index];
        const struct point2 *corners = navpoly_corners(navmesh, id);
        for (size_t i = 0; i < polygon->corner_count; i++) {
            struct point2 left = corners[(i + 1) % polygon->corner_count];
            uint32_t beyond = own->beyond[polygon->first_corner + i];
            if (beyond)
                VEC_PUSH(pool, &linker.portals,
                         (struct portal){left,
                                         corners[i],
                                         {tile, beyond - 1},
                                         own->polygons[beyond - 1].way_out == id.index + 1,
                                         0});
            else
                link_border(&linker, id, corners[i], left);
        }
        before[id.index + 1] = (uint32_t)linker.portals.count;
    }
    for (struct navpoly_id id = {tile, 0}; id.index < own->polygon_count; id.index++)
        for (uint32_t i = before[id.index]; i < before[id.index + 1]; i++)
            linker.portals.items[i].onward =
                find_onward(&linker, before, id, linker.portals.items[i].to);
    own->portals =
        pool_copy(pool, linker.portals.items, linker.portals.count * sizeof(struct portal));
    own->portals_before = before;
    pool_free(pool, linker.portals.items);
    for (int side = 0; side < RECTANGLE_SIDES; side++)
        pool_free(pool, linker.borders[side].items);
}
