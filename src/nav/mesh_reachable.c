/* Choosing a point on a walker's own island of a mesh. Distances count height. */
#include "nav/mesh_nav.h"
#include "nav/reachable.h"

enum { FAR_TRIES = 16, NEAR_TRIES = 64 };

/* The part of an island that is within a sphere. */
struct region {
    const struct floors *floors;
    uint32_t island;
    struct point centre;
    int64_t radius_mm;
};

static bool is_within(const struct region *region, struct point at) {
    return point_distance(region->centre, at) <= region->radius_mm;
}

static bool find_nearest(const struct region *region, struct point *at) {
    const struct floors *floors = region->floors;
    struct area tiles = floors_tiles_near(floors, region->centre, region->radius_mm);
    uint64_t least = UINT64_MAX;
    AREA_EACH (x, z, tiles) {
        struct patch_id id = {floors_tile_at(floors, x, z), 0};
        for (; id.index < floors->tiles[id.tile].patch_count; id.index++) {
            if (floors_island(floors, id) != region->island)
                continue;
            struct point near = stance_nearest(floors, id, region->centre).at;
            if (point_distance_squared(near, region->centre) < least) {
                least = point_distance_squared(near, region->centre);
                *at = near;
            }
        }
    }
    return least < UINT64_MAX && is_within(region, *at);
}

bool mesh_nearest_reachable(const struct floors *floors, struct point from, struct point to,
                            int64_t within_mm, struct point *at) {
    struct stance stance;
    if (!floors || !stance_find(floors, from, &stance))
        return false;
    *at = floors_below(floors, to);
    struct region region = {floors, floors_island(floors, stance.patch), *at, floors->reach_mm};
    if (stance_find_goal(floors, *at, &stance) &&
        floors_island(floors, stance.patch) == region.island)
        return true;
    /* Ever wider, so that the work follows the distance found and not the one allowed. */
    for (int64_t limit = fixed_clamp(within_mm, 0, REACHABLE_ANY_MM);; region.radius_mm *= 4) {
        region.radius_mm = fixed_min(region.radius_mm, limit);
        if (find_nearest(&region, at)) {
            *at = floors_below(floors, *at);
            return true;
        }
        if (region.radius_mm == limit)
            return false;
    }
}

/* The cells of a patch in the square round the region; none if it is a flat one out of range. */
static uint64_t cells_within(const struct region *region, struct patch_id id, struct area *cells) {
    const struct floors *floors = region->floors;
    const struct patch *patch = floors_patch(floors, id);
    if (floors_island(floors, id) != region->island ||
        (!patch->rises && fixed_abs(patch->y - region->centre.y) > region->radius_mm))
        return 0;
    uint64_t count = 1;
    for (size_t axis = 0; axis < 2; axis++) {
        int64_t middle = point_along(region->centre, axis);
        cells->low[axis] = (int32_t)fixed_max(
            patch->cells.low[axis], floors_cell(floors, axis, middle - region->radius_mm));
        cells->high[axis] = (int32_t)fixed_min(
            patch->cells.high[axis], floors_cell(floors, axis, middle + region->radius_mm) + 1);
        count *= (uint64_t)fixed_max(area_side(*cells, axis), 0);
    }
    return count;
}

/* Counts such cells, up to the patch that has the one with this number. */
static uint64_t count_cells(const struct region *region, uint64_t number, struct patch_id *id,
                            struct area *cells) {
    const struct floors *floors = region->floors;
    struct area tiles = floors_tiles_near(floors, region->centre, region->radius_mm);
    uint64_t count = 0;
    AREA_EACH (x, z, tiles) {
        *id = (struct patch_id){floors_tile_at(floors, x, z), 0};
        for (; id->index < floors->tiles[id->tile].patch_count; id->index++) {
            count += cells_within(region, *id, cells);
            if (count > number)
                return count;
        }
    }
    return count;
}

/* Drawing from the whole island is quick where the region is much of it, and counting the region's
 * cells is quick where it is little. Both are even. */
bool mesh_random_reachable(const struct floors *floors, struct point from, int64_t within_mm,
                           struct random *random, struct point *at) {
    struct stance stance;
    if (!floors || !stance_find(floors, from, &stance))
        return false;
    struct region region = {floors, floors_island(floors, stance.patch), floors_below(floors, from),
                            within_mm ? fixed_clamp(within_mm, 0, REACHABLE_ANY_MM)
                                      : REACHABLE_ANY_MM};
    for (size_t i = 0; i < FAR_TRIES; i++) {
        *at = stance_random_on_island(floors, region.island, random).at;
        if (is_within(&region, *at) && is_within(&region, *at = floors_below(floors, *at)))
            return true;
    }
    struct patch_id id = {0};
    struct area cells = {0};
    uint64_t count = count_cells(&region, UINT64_MAX, &id, &cells);
    for (size_t i = 0; count && i < NEAR_TRIES; i++) {
        count_cells(&region, random_below(random, count), &id, &cells);
        *at = floors_below(floors, stance_random(floors, id, cells, random).at);
        if (is_within(&region, *at))
            return true;
    }
    *at = floors_in_locked_door(floors, region.centre) ? floors_below(floors, stance.at)
                                                       : region.centre;
    return true;
}
