/* Runs the three stages of a mesh path, and joins ends that are on the fringe. */
#include "nav/mesh/planner.h"

#include <string.h>

void mesh_planner_init(struct mesh_planner *planner, struct pool *pool, const struct world *world) {
    *planner = (struct mesh_planner){.pool = pool,
                                     .world = world,
                                     .radius_mm = level_walker_radius_mm(world_level(world)),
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
        navpoly_connects(planner->navmesh, start.polygon, goal.polygon)) {
        planner->start = start;
        planner->goal = goal;
    }
}

/* Returns an end of the path, at the height of its floor. */
static struct point settled(const struct navmesh *navmesh, struct point at, struct navpoint way) {
    if (navpoint_is_near(way, at))
        at.y = way.at.y;
    else
        navmesh_settle_on_top(navmesh, &at);
    return at;
}

static void join_ends(struct mesh_planner *planner) {
    bool start_on_fringe = !navpoint_is_near(planner->start, planner->from);
    bool goal_on_fringe = !navpoint_is_near(planner->goal, planner->to);
    struct point from = settled(planner->navmesh, planner->from, planner->start);
    struct point to = settled(planner->navmesh, planner->to, planner->goal);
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

/* Fills `leaving` with the way out of the solid that the walker starts in, but for its last point.
 * That way is a path of the mesh without solids, so that it follows slopes and stairs. */
static void leave_solid(struct mesh_planner *planner) {
    const struct navmesh *carved = planner->navmesh;
    const struct navmesh *floor = world_navmesh_for(planner->world, planner->radius_mm);
    struct navpoint way = planner->start;
    struct navpoint goal = planner->goal;
    struct point to = planner->to;
    planner->navmesh = floor;
    planner->to = way.at;
    if (navmesh_can_walk(floor, planner->from, way.at) &&
        navpoint_find(floor, planner->from, &planner->start) &&
        navpoint_find(floor, way.at, &planner->goal)) {
        join_ends(planner);
        for (size_t i = 0; i + 1 < planner->points.count; i++)
            VEC_PUSH(planner->pool, &planner->leaving, planner->points.items[i]);
    } else {
        VEC_PUSH(planner->pool, &planner->leaving, settled(carved, planner->from, way));
    }
    planner->navmesh = carved;
    planner->from = way.at;
    planner->start = way;
    planner->to = to;
    planner->goal = goal;
}

static void plan(void *context) {
    struct mesh_planner *planner = context;
    planner->leaving.count = 0;
    if (planner->ends[0].is_in_solid)
        leave_solid(planner);
    join_ends(planner);
    size_t first = point_equal(planner->points.items[0], planner->points.items[1]);
    for (size_t i = first; planner->leaving.count && i < planner->points.count; i++)
        VEC_PUSH(planner->pool, &planner->leaving, planner->points.items[i]);
}

bool mesh_planner_start_at(struct mesh_planner *planner, struct point from) {
    planner->navmesh = world_carved_navmesh(planner->world, planner->radius_mm);
    planner->from = from;
    if (!planner->navmesh)
        return false;
    path_end_find(planner->navmesh, from, false, &planner->ends[0]);
    if (!planner->ends[0].count)
        path_end_complete(planner, &planner->ends[0]);
    return planner->ends[0].count && !planner->failed;
}

static bool choose_ways(struct mesh_planner *planner) {
    for (size_t i = 0; i < planner->ends[1].count; i++) {
        planner->goal = planner->ends[1].ways[i];
        const struct navpoint *way =
            path_end_way_to(planner->navmesh, &planner->ends[0], planner->goal.polygon);
        if (way) {
            planner->start = *way;
            return true;
        }
    }
    return false;
}

bool mesh_planner_aim_at(struct mesh_planner *planner, struct point to) {
    planner->to = to;
    path_end_find(planner->navmesh, to, true, &planner->ends[1]);
    if (choose_ways(planner))
        return true;
    path_end_complete(planner, &planner->ends[0]);
    path_end_complete(planner, &planner->ends[1]);
    return choose_ways(planner) && !planner->failed;
}

struct point mesh_floor_below(const struct mesh_planner *planner, struct point at) {
    int32_t usual_mm = level_walker_radius_mm(world_level(planner->world));
    return navmesh_floor_below(
        world_navmesh_for(planner->world, (int32_t)fixed_min(planner->radius_mm, usual_mm)), at);
}

enum status mesh_planner_refresh(const struct mesh_planner *planner, struct error *error) {
    return planner->failed || !world_navmesh(planner->world) ? error_no_memory(error) : STATUS_OK;
}

enum status mesh_planner_plan(struct mesh_planner *planner, struct point from, struct point to,
                              struct nav_path *path, struct error *error) {
    if (!mesh_planner_start_at(planner, from) || !mesh_planner_aim_at(planner, to))
        return mesh_planner_refresh(planner, error);
    if (pool_run(planner->pool, plan, planner, error) != STATUS_OK ||
        (planner->navmesh->variant && mesh_planner_refresh(planner, error) != STATUS_OK))
        return error->status;
    const point_list *points = planner->leaving.count ? &planner->leaving : &planner->points;
    path->found = true;
    path->points = (struct points){points->items, points->count};
    path->grid_length_mm = path->length_mm = points_length(path->points);
    return STATUS_OK;
}

/* A variant does not number its islands, so all of its floor has one label. */
uint32_t mesh_planner_island(struct mesh_planner *planner, struct point at) {
    if (!mesh_planner_start_at(planner, at))
        return 0;
    const struct navmesh *navmesh = planner->navmesh;
    return navmesh->variant ? 1 : navpoly_island(navmesh, planner->ends[0].ways[0].polygon) + 1;
}
