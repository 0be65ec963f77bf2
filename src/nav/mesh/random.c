/* Picks a random point on a walker's own island of a mesh. Distances are 3D. */
#include "nav/grid/reachable.h"
#include "nav/mesh/planner.h"
#include "world/mesh/polygon.h"

enum {
    FAR_TRIES = 16,
    POCKET_MM2 = 4000000,
    NEAR_TRIES = 64,
    /* An island of less than this is measured rather than sampled. */
    SMALL_ISLAND_MM2 = 200000000,
    /* What a tile may gain by edits or a thinner walker, before sampling starts to slight it. */
    SPARE_MM2 = 16000000,
};

/* The part of an island that is within a sphere. */
struct region {
    const struct navmesh *navmesh;
    struct navpoly_id home; /* a polygon of the island */
    struct point centre;
    int64_t radius_mm;
    struct rectangle tiles; /* the columns and rows that contain it */
};

/* One triangle of the fan from a polygon's first corner, clipped to a region. */
struct fan_piece {
    struct navpoly_id polygon;
    struct polygon outline;
};

static bool is_within(const struct region *region, struct point at) {
    return point_distance(region->centre, at) <= region->radius_mm;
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
    if (polygon->looks_solid ||
        (polygon->is_flat && fixed_abs(polygon->centre.y - region->centre.y) > region->radius_mm) ||
        !rectangle_meets(square, rectangle_around(corners, polygon->corner_count)) ||
        !navpoly_connects(navmesh, region->home, piece->polygon))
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
    uint64_t area = 0;
    AREA_EACH (column, row, region->tiles) {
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

/* Returns the weight of the level's tiles up to and including one. */
static uint64_t weight_so_far(const struct navmesh *level, uint32_t tile) {
    return level->tiles[tile].area_so_far_mm2 / 4 * 5 + (uint64_t)tile * SPARE_MM2;
}

/* Returns the numbers of the region's tiles in one row, which are consecutive. */
static struct extent tiles_in_row(const struct region *region, int32_t row) {
    struct extent columns = region->tiles.x;
    const struct navmesh *navmesh = region->navmesh;
    while (columns.least < columns.greatest && !navmesh_tile_number(navmesh, columns.least, row))
        columns.least++;
    while (columns.least < columns.greatest && !navmesh_tile_number(navmesh, columns.greatest, row))
        columns.greatest--;
    return (struct extent){(int32_t)navmesh_tile_number(navmesh, columns.least, row),
                           (int32_t)navmesh_tile_number(navmesh, columns.greatest, row)};
}

/* Adds up the weights of the region's tiles, stopping once the sum exceeds `most`. Returns the sum,
 * and sets `tile` to the one that took it past `most`. */
static uint64_t weigh_tiles(const struct region *region, uint64_t most, uint32_t *tile) {
    const struct navmesh *level = region->navmesh->level;
    uint64_t sum = 0;
    for (int32_t row = region->tiles.z.least; row <= region->tiles.z.greatest; row++) {
        struct extent numbers = tiles_in_row(region, row);
        if (!numbers.least)
            continue;
        uint64_t before = weight_so_far(level, (uint32_t)numbers.least - 1);
        uint64_t weight = weight_so_far(level, (uint32_t)numbers.greatest) - before;
        if (sum + weight > most) {
            for (*tile = (uint32_t)numbers.least;
                 sum + weight_so_far(level, *tile) - before <= most;)
                ++*tile;
            break;
        }
        sum += weight;
    }
    return sum;
}

/* A variant has no list of an island's polygons. So this picks a tile by its area in the level,
 * and a point in proportion to the area that it has now. It may miss the floor, or the island. */
static bool sample_tiles(const struct region *region, struct random *random, struct point *at) {
    const struct navmesh *navmesh = region->navmesh;
    struct navpoly_id id = {0};
    uint64_t whole = weigh_tiles(region, UINT64_MAX, &id.tile);
    if (!whole)
        return false;
    weigh_tiles(region, random_below(random, whole), &id.tile);
    if (!navmesh_prepare(navmesh, id.tile, NAVTILE_BUILT))
        return false;
    const struct navtile *tile = &navmesh->tiles[id.tile];
    uint64_t area_mm2 = 0;
    for (uint32_t i = 0; i < tile->polygon_count; i++)
        area_mm2 += tile->polygons[i].area_mm2;
    uint64_t weight =
        weight_so_far(navmesh->level, id.tile) - weight_so_far(navmesh->level, id.tile - 1);
    uint64_t left_mm2 = random_below(random, area_mm2 > weight ? area_mm2 : weight);
    if (left_mm2 >= area_mm2)
        return false;
    for (; left_mm2 >= tile->polygons[id.index].area_mm2; id.index++)
        left_mm2 -= tile->polygons[id.index].area_mm2;
    *at = navpoint_random(navmesh, id, navpoly_corners(navmesh, id),
                          tile->polygons[id.index].corner_count, random)
              .at;
    return is_within(region, *at) && !navpoly_is_solid(navmesh, id) &&
           navpoly_connects(navmesh, region->home, id);
}

static bool sample_widely(struct region *region, struct random *random, struct point *at) {
    const struct navmesh *navmesh = region->navmesh;
    struct rectangle island;
    if (navmesh->variant &&
        navpoly_island_is_below(navmesh, region->home, SMALL_ISLAND_MM2, &island)) {
        region->tiles = (struct rectangle){extent_common(region->tiles.x, island.x),
                                           extent_common(region->tiles.z, island.z)};
        return false;
    }
    for (size_t i = 0; navmesh->variant && i < NEAR_TRIES; i++)
        if (sample_tiles(region, random, at))
            return true;
    for (size_t i = 0; !navmesh->variant && i < FAR_TRIES; i++) {
        *at = navpoint_random_on_island(navmesh, navpoly_island(navmesh, region->home), random).at;
        if (is_within(region, *at))
            return true;
    }
    return false;
}

static bool sample_closely(const struct region *region, struct random *random, struct point *at) {
    struct fan_piece piece = {0};
    uint64_t area = measure_region(region, UINT64_MAX, &piece);
    for (size_t i = 0; area && i < NEAR_TRIES; i++) {
        uint64_t most = random_below(random, area);
        if (measure_region(region, most, &piece) <= most)
            return false; /* memory has run out */
        struct point2 corners[POLYGON_CORNER_LIMIT];
        for (size_t j = 0; j < piece.outline.count; j++)
            corners[j] = point2_of(piece.outline.corners[j]);
        *at = navpoint_random(region->navmesh, piece.polygon, corners, piece.outline.count, random)
                  .at;
        if (is_within(region, *at))
            return true;
    }
    return false;
}

/* Returns the nearest way from the start that leads to more than a pocket, as behind a sofa. */
static struct navpoint roomy_way(struct mesh_planner *planner) {
    struct path_end *start = &planner->ends[0];
    for (size_t i = 0; i < start->count && (start->count > 1 || !start->is_complete); i++) {
        if (!navpoly_island_is_below(planner->navmesh, start->ways[i].polygon, POCKET_MM2, NULL))
            return start->ways[i];
        path_end_complete(planner, start);
    }
    return start->ways[0];
}

/* Sampling widely is quick if the region is a large part of the island. Measuring the region is
 * quick if it is a small part. Both are uniform. */
bool mesh_random_reachable(struct mesh_planner *planner, struct point from, int64_t within_mm,
                           struct random *random, struct point *at) {
    if (!mesh_planner_start_at(planner, from))
        return false;
    const struct navmesh *navmesh = planner->navmesh;
    const struct path_end *start = &planner->ends[0];
    struct navpoint way = roomy_way(planner);
    struct region region = {navmesh, way.polygon, mesh_floor_below(planner, from),
                            .radius_mm = within_mm ? fixed_clamp(within_mm, 0, REACHABLE_ANY_MM)
                                                   : REACHABLE_ANY_MM};
    region.tiles = navmesh_tiles_near(navmesh, region.centre, region.radius_mm);
    if (!sample_widely(&region, random, at) && !sample_closely(&region, random, at))
        *at = start->is_in_solid || navmesh_in_locked_door(navmesh, region.centre) ? way.at
                                                                                   : region.centre;
    return true;
}
