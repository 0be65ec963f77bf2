/* A path on a mesh: a corridor is pulled taut, seen from above, and then laid on the floor. */
#include "nav/mesh/mesh_nav.h"

#include <string.h>

void mesh_nav_init(struct mesh_nav *nav, struct pool *pool, const struct world *world) {
    *nav = (struct mesh_nav){.pool = pool,
                             .world = world,
                             .corridor.pool = pool,
                             .funnel.pool = pool,
                             .drape.pool = pool};
}

static void lay_corners(struct mesh_nav *nav) {
    const struct funnel_corner *corners = nav->funnel.corners.items;
    struct leg leg = {.first = nav->start.polygon};
    for (size_t i = 1; i < nav->funnel.corners.count; i++) {
        size_t passed = corners[i - 1].passed;
        if (leg.portal_count)
            leg.first = leg.portals[leg.portal_count - 1]->to;
        leg.from = corners[i - 1].at;
        leg.to = corners[i].at;
        leg.portal_count = corners[i].passed - passed;
        leg.portals = leg.portal_count ? &nav->corridor.portals.items[passed] : NULL;
        drape_leg(&nav->drape, nav->navmesh, &leg, &nav->points);
    }
}

/* Whether the middle one of three points can be left out. */
static bool is_needless(const struct navmesh *navmesh, const struct point points[3]) {
    int64_t before_mm = point_ground_distance(points[0], points[1]);
    int64_t whole_mm = before_mm + point_ground_distance(points[1], points[2]);
    return fixed_abs(point_between(points[0], points[2], before_mm, whole_mm).y - points[1].y) <=
               drape_sag_mm(navmesh) &&
           navmesh_can_walk(navmesh, points[0], points[2]);
}

/* An end on the fringe is joined to the way by a step to a polygon, which is often not needed. */
static void cut_across_fringes(struct mesh_nav *nav, bool at_start, bool at_goal) {
    struct point *points = nav->points.items;
    if (at_start && is_needless(nav->navmesh, points))
        memmove(points + 1, points + 2, (--nav->points.count - 1) * sizeof *points);
    size_t last = nav->points.count - 1;
    if (at_goal && last > 1 && is_needless(nav->navmesh, &points[last - 2])) {
        points[last - 1] = points[last];
        nav->points.count--;
    }
}

/* If the ends can be walked between, moves the stances to where that line meets the polygons. */
static void aim_across_fringes(struct mesh_nav *nav) {
    struct stance start;
    struct stance goal;
    if (navmesh_can_walk(nav->navmesh, nav->from, nav->to) &&
        stance_towards(nav->navmesh, nav->from, nav->to, &start) &&
        stance_towards(nav->navmesh, nav->to, nav->from, &goal) &&
        navpoly_island(nav->navmesh, start.polygon) == navpoly_island(nav->navmesh, goal.polygon)) {
        nav->start = start;
        nav->goal = goal;
    }
}

static void plan(void *context) {
    struct mesh_nav *nav = context;
    bool start_on_fringe = !stance_is_near(nav->start, nav->from);
    bool goal_on_fringe = !stance_is_near(nav->goal, nav->to);
    struct point from = start_on_fringe ? navmesh_floor_below(nav->navmesh, nav->from)
                                        : point2_at(point2_of(nav->from), nav->start.at.y);
    struct point to = goal_on_fringe ? navmesh_floor_below(nav->navmesh, nav->to)
                                     : point2_at(point2_of(nav->to), nav->goal.at.y);
    if (start_on_fringe || goal_on_fringe)
        aim_across_fringes(nav);
    nav->points.count = 0;
    VEC_PUSH(nav->pool, &nav->points, from);
    if (start_on_fringe)
        VEC_PUSH(nav->pool, &nav->points, nav->start.at);
    corridor_find(&nav->corridor, nav->navmesh, nav->start, nav->goal);
    funnel_pull(&nav->funnel, nav->navmesh, &nav->corridor.portals, nav->start, nav->goal);
    lay_corners(nav);
    nav->points.count -= !goal_on_fringe;
    VEC_PUSH(nav->pool, &nav->points, to);
    if (start_on_fringe && goal_on_fringe &&
        point_ground_distance(from, to) <= nav->navmesh->reach_mm &&
        navmesh_can_walk(nav->navmesh, from, to)) {
        nav->points.items[1] = to;
        nav->points.count = 2;
    } else if (start_on_fringe || goal_on_fringe) {
        cut_across_fringes(nav, start_on_fringe, goal_on_fringe);
    }
}

enum status mesh_nav_plan(struct mesh_nav *nav, struct point from, struct point to,
                          struct nav_path *path, struct error *error) {
    const struct navmesh *navmesh = nav->navmesh = world_navmesh(nav->world);
    if (!navmesh)
        return error_no_memory(error);
    if (!stance_find(navmesh, from, &nav->start) || !stance_find_goal(navmesh, to, &nav->goal) ||
        navpoly_island(navmesh, nav->start.polygon) != navpoly_island(navmesh, nav->goal.polygon))
        return STATUS_OK;
    nav->from = from;
    nav->to = to;
    if (pool_run(nav->pool, plan, nav, error) != STATUS_OK)
        return error->status;
    path->found = true;
    path->points = (struct points){nav->points.items, nav->points.count};
    path->grid_length_mm = path->length_mm = points_length(path->points);
    return STATUS_OK;
}
