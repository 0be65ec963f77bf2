/* Runs the three stages of a mesh path, and joins ends that are on the fringe. */
#include "nav/mesh/planner.h"

#include <string.h>

void mesh_planner_init(struct mesh_planner *planner, struct pool *pool, const struct world *world) {
    *planner = (struct mesh_planner){.pool = pool,
                                     .world = world,
                                     .corridor.pool = pool,
                                     .funnel.pool = pool,
                                     .drape.pool = pool};
}

static void lay_corners(struct mesh_planner *planner) {
    const struct funnel_corner *corners = planner->funnel.corners.items;
    struct path_leg leg = {.first = planner->start.polygon};
    for (size_t i = 1; i < planner->funnel.corners.count; i++) {
        size_t passed = corners[i - 1].passed;
        if (leg.portal_count)
            leg.first = leg.portals[leg.portal_count - 1]->to;
        leg.from = corners[i - 1].at;
        leg.to = corners[i].at;
        leg.portal_count = corners[i].passed - passed;
        leg.portals = leg.portal_count ? &planner->corridor.portals.items[passed] : NULL;
        drape_leg(&planner->drape, planner->navmesh, &leg, &planner->points);
    }
}

/* Returns whether the middle one of three points can be left out. */
static bool is_needless(const struct navmesh *navmesh, const struct point points[3]) {
    int64_t before_mm = point_ground_distance(points[0], points[1]);
    int64_t whole_mm = before_mm + point_ground_distance(points[1], points[2]);
    return fixed_abs(point_between(points[0], points[2], before_mm, whole_mm).y - points[1].y) <=
               drape_sag_mm(navmesh) &&
           navmesh_can_walk(navmesh, points[0], points[2]);
}

/* An end on the fringe is joined to the path by a step onto a polygon. Removes that step if
 * possible. */
static void cut_across_fringes(struct mesh_planner *planner, bool at_start, bool at_goal) {
    struct point *points = planner->points.items;
    if (at_start && is_needless(planner->navmesh, points))
        memmove(points + 1, points + 2, (--planner->points.count - 1) * sizeof *points);
    size_t last = planner->points.count - 1;
    if (at_goal && last > 1 && is_needless(planner->navmesh, &points[last - 2])) {
        points[last - 1] = points[last];
        planner->points.count--;
    }
}

/* If the ends can be walked between directly, moves `start` and `goal` to where that line meets the
 * polygons. */
static void aim_across_fringes(struct mesh_planner *planner) {
    struct navpoint start;
    struct navpoint goal;
    if (navmesh_can_walk(planner->navmesh, planner->from, planner->to) &&
        navpoint_towards(planner->navmesh, planner->from, planner->to, &start) &&
        navpoint_towards(planner->navmesh, planner->to, planner->from, &goal) &&
        navpoly_island(planner->navmesh, start.polygon) ==
            navpoly_island(planner->navmesh, goal.polygon)) {
        planner->start = start;
        planner->goal = goal;
    }
}

static void plan(void *context) {
    struct mesh_planner *planner = context;
    bool start_on_fringe = !navpoint_is_near(planner->start, planner->from);
    bool goal_on_fringe = !navpoint_is_near(planner->goal, planner->to);
    struct point from = start_on_fringe ? navmesh_floor_below(planner->navmesh, planner->from)
                                        : point2_at(point2_of(planner->from), planner->start.at.y);
    struct point to = goal_on_fringe ? navmesh_floor_below(planner->navmesh, planner->to)
                                     : point2_at(point2_of(planner->to), planner->goal.at.y);
    if (start_on_fringe || goal_on_fringe)
        aim_across_fringes(planner);
    planner->points.count = 0;
    VEC_PUSH(planner->pool, &planner->points, from);
    if (start_on_fringe)
        VEC_PUSH(planner->pool, &planner->points, planner->start.at);
    corridor_find(&planner->corridor, planner->navmesh, planner->start, planner->goal);
    funnel_pull(&planner->funnel, planner->navmesh, &planner->corridor.portals, planner->start,
                planner->goal);
    lay_corners(planner);
    planner->points.count -= !goal_on_fringe;
    VEC_PUSH(planner->pool, &planner->points, to);
    if (start_on_fringe && goal_on_fringe &&
        point_ground_distance(from, to) <= planner->navmesh->reach_mm &&
        navmesh_can_walk(planner->navmesh, from, to)) {
        planner->points.items[1] = to;
        planner->points.count = 2;
    } else if (start_on_fringe || goal_on_fringe) {
        cut_across_fringes(planner, start_on_fringe, goal_on_fringe);
    }
}

enum status mesh_planner_plan(struct mesh_planner *planner, struct point from, struct point to,
                              struct nav_path *path, struct error *error) {
    const struct navmesh *navmesh = planner->navmesh = world_navmesh(planner->world);
    if (!navmesh)
        return error_no_memory(error);
    if (!navpoint_find(navmesh, from, &planner->start) ||
        !navpoint_find_goal(navmesh, to, &planner->goal) ||
        navpoly_island(navmesh, planner->start.polygon) !=
            navpoly_island(navmesh, planner->goal.polygon))
        return STATUS_OK;
    planner->from = from;
    planner->to = to;
    if (pool_run(planner->pool, plan, planner, error) != STATUS_OK)
        return error->status;
    path->found = true;
    path->points = (struct points){planner->points.items, planner->points.count};
    path->grid_length_mm = path->length_mm = points_length(path->points);
    return STATUS_OK;
}
