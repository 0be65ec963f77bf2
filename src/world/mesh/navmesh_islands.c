/* Finds a navigation mesh's islands, decides which are inside solids, and picks the main one. */
#include "world/mesh/navmesh_query.h"

#include <string.h>

static void number_all(struct pool *pool, struct navmesh *navmesh) {
    navmesh->polygon_count = navmesh->portal_count = 0;
    for (uint32_t i = 0; i < navmesh->tile_count; i++) {
        struct navtile *tile = &navmesh->tiles[i];
        tile->first_polygon = navmesh->polygon_count;
        tile->first_portal = navmesh->portal_count;
        navmesh->polygon_count += tile->polygon_count;
        navmesh->portal_count +=
            tile->polygon_count ? tile->portals_before[tile->polygon_count] : 0;
        if (navmesh->portal_count >= NAVMESH_PORTAL_LIMIT)
            navmesh_fail_as_too_large(pool);
    }
}

/* Lists an island breadth first. An island is wholly in air or wholly in a solid, so the majority
 * of its area decides. Thus a hut with no inner faces is air, like the ground outside its door. */
static struct island flood(struct navmesh *navmesh, struct navpoly_id first, uint32_t first_share) {
    struct island island = {.first_share = first_share};
    struct island_share *shares = navmesh->shares + first_share;
    uint64_t solid_mm2 = 0;
    navmesh->island_numbers[navpoly_number(navmesh, first)] = navmesh->island_count;
    shares[island.share_count++].polygon = first;
    for (uint32_t next = 0; next < island.share_count; next++) {
        const struct navpoly *polygon = navpoly_of(navmesh, shares[next].polygon);
        shares[next].area_so_far_mm2 = island.area_mm2 += polygon->area_mm2;
        solid_mm2 += polygon->looks_solid ? polygon->area_mm2 : 0;
        PORTAL_EACH (portal, navmesh, shares[next].polygon) {
            if (navpoly_island(navmesh, portal->to) == UINT32_MAX) {
                navmesh->island_numbers[navpoly_number(navmesh, portal->to)] =
                    navmesh->island_count;
                shares[island.share_count++].polygon = portal->to;
            }
        }
    }
    island.is_solid = 2 * solid_mm2 > island.area_mm2;
    return island;
}

void navmesh_find_islands(struct pool *pool, struct navmesh *navmesh) {
    number_all(pool, navmesh);
    size_t count = navmesh->polygon_count;
    navmesh->island_numbers = pool_alloc(pool, count, sizeof *navmesh->island_numbers);
    navmesh->shares = pool_alloc(pool, count, sizeof *navmesh->shares);
    memset(navmesh->island_numbers, 0xff, count * sizeof *navmesh->island_numbers);
    VEC(struct island) islands = {0};
    navmesh->island_count = 0;
    for (uint32_t tile = 0, listed = 0; tile < navmesh->tile_count; tile++) {
        for (struct navpoly_id id = {tile, 0}; id.index < navmesh->tiles[tile].polygon_count;
             id.index++) {
            if (navpoly_island(navmesh, id) != UINT32_MAX)
                continue;
            VEC_PUSH(pool, &islands, flood(navmesh, id, listed));
            listed += islands.items[navmesh->island_count++].share_count;
        }
    }
    navmesh->islands = islands.items;
}

/* Returns whether a point is above a lower polygon of its tile, or above that polygon's fringe.
 * Solid polygons count only if `or_solid`. */
static bool is_over_floor(const struct navmesh *navmesh, uint32_t number, struct point at,
                          bool or_solid) {
    const struct navtile *tile = &navmesh->tiles[number];
    struct point2 ground = point2_of(at);
    struct rectangle cells =
        bins_cells(&tile->bins, rectangle_grown(rectangle_around(&ground, 1), navmesh->reach_mm));
    int32_t below = at.y - navmesh->walker.height_mm;
    AREA_EACH (column, row, cells) {
        struct bin_list list = bins_list(&tile->bins, tile->bin_numbers, column, row);
        for (; list.next < list.end; list.next++) {
            struct navpoly_id other = {number, *list.next};
            const struct navpoly *polygon = navpoly_of(navmesh, other);
            if ((polygon->is_flat && polygon->centre.y > below) ||
                (!or_solid && navpoly_is_solid(navmesh, other)))
                continue;
            struct point near = navpoint_nearest(navmesh, other, at).at;
            if (near.y <= below && point_ground_distance(near, at) <= navmesh->reach_mm)
                return true;
        }
    }
    return false;
}

static uint64_t lowest_area_mm2(const struct navmesh *navmesh, const struct island *island,
                                bool or_solid) {
    uint64_t area_mm2 = 0;
    for (uint32_t i = 0; i < island->share_count; i++) {
        struct navpoly_id id = navmesh->shares[island->first_share + i].polygon;
        const struct navpoly *polygon = navpoly_of(navmesh, id);
        for (size_t j = 0; j < polygon->corner_count && (polygon->faces_up || !island->is_solid);
             j++) {
            struct navpoly_sample sample = navpoly_sample(navmesh, id, j);
            area_mm2 += is_over_floor(navmesh, id.tile, sample.at, or_solid) ? 0 : sample.area_mm2;
        }
    }
    return area_mm2;
}

/* A sealed room whose walls and ceiling face outwards looks like a solid box with no bottom. Treats
 * it as a room if there is almost no ground outside it. */
static void detect_sealed_room(struct navmesh *navmesh) {
    enum { OUTSIDE_PARTS = 20 };
    struct island *largest = NULL;
    uint64_t inside_mm2 = 0;
    uint64_t outside_mm2 = 0;
    for (uint32_t i = 0; i < navmesh->island_count; i++) {
        struct island *island = &navmesh->islands[i];
        uint64_t area_mm2 = island->is_solid && island->area_mm2 > inside_mm2
                                ? lowest_area_mm2(navmesh, island, true)
                                : 0;
        if (area_mm2 > inside_mm2) {
            inside_mm2 = area_mm2;
            largest = island;
        }
    }
    for (uint32_t i = 0; i < navmesh->island_count && outside_mm2 < inside_mm2 / OUTSIDE_PARTS; i++)
        if (!navmesh->islands[i].is_solid)
            outside_mm2 += lowest_area_mm2(navmesh, &navmesh->islands[i], true);
    if (largest && outside_mm2 < inside_mm2 / OUTSIDE_PARTS)
        largest->is_solid = false;
}

void navmesh_judge_islands(struct navmesh *navmesh) {
    detect_sealed_room(navmesh);
    for (uint32_t i = 0; i < navmesh->polygon_count; i++) {
        struct navpoly_id id = navmesh->shares[i].polygon;
        navmesh->tiles[id.tile].polygons[id.index].looks_solid =
            navmesh->islands[navpoly_island(navmesh, id)].is_solid;
    }
    navmesh->main_island = navmesh->island_count;
    uint64_t most_mm2 = 0;
    for (uint32_t i = 0; i < navmesh->island_count; i++) {
        struct island *island = &navmesh->islands[i];
        island->lowest_area_mm2 = island->is_solid ? 0 : lowest_area_mm2(navmesh, island, false);
        if (island->lowest_area_mm2 > most_mm2) {
            most_mm2 = island->lowest_area_mm2;
            navmesh->main_island = i;
        }
    }
}
