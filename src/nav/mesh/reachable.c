/* Picks the nearest or a random point on a walker's own island of a mesh. Distances are 3D. */
#include "nav/grid/reachable.h"
#include "nav/mesh/planner.h"
#include "world/mesh/polygon.h"

enum { FAR_TRIES = 16, NEAR_TRIES = 64 };

/* The part of an island that is within a sphere. */
struct region {
    const struct navmesh *navmesh;
    uint32_t island;
    struct point centre;
    int64_t radius_mm;
};

/* One triangle of the fan from a polygon's first corner, clipped to a region. */
struct fan_piece {
    struct navpoly_id polygon;
    struct polygon outline;
};

static bool is_within(const struct region *region, struct point at) {
    return point_distance(region->centre, at) <= region->radius_mm;
}

static bool find_nearest(const struct region *region, struct point *at) {
    const struct navmesh *navmesh = region->navmesh;
    struct rectangle tiles = navmesh_tiles_near(navmesh, region->centre, region->radius_mm);
    uint64_t least = UINT64_MAX;
    AREA_EACH (column, row, tiles) {
        struct navpoly_id id = {navmesh_tile_at(navmesh, column, row), 0};
        for (; id.index < navmesh->tiles[id.tile].polygon_count; id.index++) {
            if (navpoly_island(navmesh, id) != region->island)
                continue;
            struct point near = navpoint_nearest(navmesh, id, region->centre).at;
            if (point_distance_squared(near, region->centre) < least) {
                least = point_distance_squared(near, region->centre);
                *at = near;
            }
        }
    }
    return least < UINT64_MAX && is_within(region, *at);
}

bool mesh_nearest_reachable(const struct navmesh *navmesh, struct point from, struct point to,
                            int64_t within_mm, struct point *at) {
    struct navpoint location;
    if (!navmesh || !navpoint_find(navmesh, from, &location))
        return false;
    *at = navmesh_floor_below(navmesh, to);
    struct region region = {navmesh, navpoly_island(navmesh, location.polygon), *at,
                            navmesh->reach_mm};
    if (navpoint_find_goal(navmesh, *at, &location) &&
        navpoly_island(navmesh, location.polygon) == region.island)
        return true;
    /* Widen the search gradually, so that its cost follows the distance found, not the limit. */
    for (int64_t limit = fixed_clamp(within_mm, 0, REACHABLE_ANY_MM);; region.radius_mm *= 4) {
        region.radius_mm = fixed_min(region.radius_mm, limit);
        if (find_nearest(&region, at))
            return true;
        if (region.radius_mm == limit)
            return false;
    }
}

/* Adds to `area` the part of a polygon inside the region's bounding square, stopping once the sum
 * exceeds `most`. Returns the sum. */
static uint64_t measure_polygon(const struct region *region, uint64_t area, uint64_t most,
                                struct fan_piece *piece) {
    const struct navmesh *navmesh = region->navmesh;
    const struct navpoly *polygon = navpoly_of(navmesh, piece->polygon);
    const struct point2 *corners = navpoly_corners(navmesh, piece->polygon);
    struct point2 centre = point2_of(region->centre);
    struct rectangle square = rectangle_grown(
        rectangle_around(&centre, 1), (int32_t)fixed_min(region->radius_mm, MESH_WIDTH_LIMIT_MM));
    if (navpoly_island(navmesh, piece->polygon) != region->island ||
        (polygon->is_flat && fixed_abs(polygon->centre.y - region->centre.y) > region->radius_mm) ||
        !rectangle_meets(square, rectangle_around(corners, polygon->corner_count)))
        return area;
    for (size_t i = 2; i < polygon->corner_count && area <= most; i++) {
        piece->outline = (struct polygon){
            {point2_at(corners[0], 0), point2_at(corners[i - 1], 0), point2_at(corners[i], 0)}, 3};
        if (polygon_clip(&piece->outline, square))
            area += (uint64_t)polygon_area(&piece->outline);
    }
    return area;
}

/* Does the same over all polygons. `piece` is left as the one that took the sum past `most`. */
static uint64_t measure_region(const struct region *region, uint64_t most,
                               struct fan_piece *piece) {
    const struct navmesh *navmesh = region->navmesh;
    struct rectangle tiles = navmesh_tiles_near(navmesh, region->centre, region->radius_mm);
    uint64_t area = 0;
    AREA_EACH (column, row, tiles) {
        struct navpoly_id *id = &piece->polygon;
        *id = (struct navpoly_id){navmesh_tile_at(navmesh, column, row), 0};
        for (; id->index < navmesh->tiles[id->tile].polygon_count; id->index++) {
            area = measure_polygon(region, area, most, piece);
            if (area > most)
                return area;
        }
    }
    return area;
}

/* Sampling the whole island is quick if the region is a large part of it. Measuring the region is
 * quick if it is a small part. Both are uniform. */
bool mesh_random_reachable(const struct navmesh *navmesh, struct point from, int64_t within_mm,
                           struct random *random, struct point *at) {
    struct navpoint location;
    if (!navmesh || !navpoint_find(navmesh, from, &location))
        return false;
    struct region region = {
        navmesh, navpoly_island(navmesh, location.polygon), navmesh_floor_below(navmesh, from),
        within_mm ? fixed_clamp(within_mm, 0, REACHABLE_ANY_MM) : REACHABLE_ANY_MM};
    for (size_t i = 0; i < FAR_TRIES; i++) {
        *at = navpoint_random_on_island(navmesh, region.island, random).at;
        if (is_within(&region, *at))
            return true;
    }
    struct fan_piece piece = {0};
    uint64_t area = measure_region(&region, UINT64_MAX, &piece);
    for (size_t i = 0; area && i < NEAR_TRIES; i++) {
        measure_region(&region, random_below(random, area), &piece);
        struct point2 corners[POLYGON_CORNER_LIMIT];
        for (size_t j = 0; j < piece.outline.count; j++)
            corners[j] = point2_of(piece.outline.corners[j]);
        *at = navpoint_random(navmesh, piece.polygon, corners, piece.outline.count, random).at;
        if (is_within(&region, *at))
            return true;
    }
    *at = navmesh_in_locked_door(navmesh, region.centre) ? location.at : region.centre;
    return true;
}
