/* Finds the nearest point of a mesh that a walker can reach. Distances are 3D. */
#include "nav/grid/reachable.h"
#include "nav/mesh/planner.h"

static bool find_nearest(const struct mesh_planner *planner, struct point centre, int64_t radius_mm,
                         struct point *at) {
    const struct navmesh *navmesh = planner->navmesh;
    struct rectangle tiles = navmesh_tiles_near(navmesh, centre, radius_mm);
    /* The least square whose root rounds to more than the radius. */
    uint64_t too_far = (uint64_t)radius_mm * (uint64_t)(radius_mm + 1) + 1;
    uint64_t least = too_far;
    AREA_EACH (column, row, tiles) {
        struct navpoly_id id = {navmesh_tile_at(navmesh, column, row), 0};
        for (; id.index < navmesh->tiles[id.tile].polygon_count; id.index++) {
            if (navpoly_is_solid(navmesh, id))
                continue;
            struct point near = navpoint_nearest(navmesh, id, centre).at;
            if (point_distance_squared(near, centre) < least &&
                path_end_way_to(navmesh, &planner->ends[0], id)) {
                least = point_distance_squared(near, centre);
                *at = near;
            }
        }
    }
    return least < too_far;
}

bool mesh_nearest_reachable(struct mesh_planner *planner, struct point from, struct point to,
                            int64_t within_mm, struct point *at) {
    if (!mesh_planner_start_at(planner, from))
        return false;
    struct point centre = *at = mesh_floor_below(planner, to);
    if (mesh_planner_aim_at(planner, centre))
        return true;
    /* Widen the search gradually, so that its cost follows the distance found, not the limit. */
    int64_t limit_mm = fixed_min(fixed_clamp(within_mm, 0, REACHABLE_ANY_MM),
                                 point_distance(planner->ends[0].ways[0].at, centre) + 1);
    for (int64_t radius_mm = planner->navmesh->reach_mm;; radius_mm *= 4) {
        radius_mm = fixed_min(radius_mm, limit_mm);
        if (find_nearest(planner, centre, radius_mm, at))
            return true;
        if (radius_mm == limit_mm)
            return false;
    }
}
