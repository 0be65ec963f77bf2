/* Passes queries on to the grid or mesh planner. On a grid, the islands tell whether there is a
 * path, the search finds it, and the funnel pulls it taut. */
#include "nav/nav.h"

#include "nav/grid/funnel.h"
#include "nav/grid/reachable.h"
#include "nav/mesh/planner.h"

#include <stdlib.h>
#include <string.h>

struct nav {
    struct pool pool;
    const struct world *world;
    const struct grid *grid; /* NULL on open ground, which needs only `line` */
    int32_t radius_mm;
    struct cell_planner *cells;
    struct grid_funnel funnel;
    struct mesh_planner mesh; /* its `world` is NULL unless the level is a mesh */
    /* The latest query: */
    struct grid_point from, to;
    bool leaves_door; /* it starts in a locked door, and `from` is that door's exit */
    struct grid_path grid_path;
    struct point line[2];
};

enum status nav_refresh(struct nav *nav, struct error *error) {
    if (nav->mesh.world && !world_navmesh(nav->world))
        return error_no_memory(error);
    return nav->grid ? cell_planner_refresh(nav->cells, error) : STATUS_OK;
}

enum status nav_create(const struct world *world, struct nav **nav, struct error *error) {
    struct nav *made = *nav = calloc(1, sizeof *made);
    if (!made)
        return error_no_memory(error);
    made->world = world;
    made->grid = world_grid(world);
    made->radius_mm = level_walker_radius_mm(world_level(world));
    if (level_mesh(world_level(world)))
        mesh_planner_init(&made->mesh, &made->pool, world);
    if (!made->grid)
        return STATUS_OK;
    made->funnel = (struct grid_funnel){.pool = &made->pool, .obstacles = &made->grid->to_walkers};
    made->cells = cell_planner_create(world);
    if ((made->cells ? nav_refresh(made, error) : error_no_memory(error)) == STATUS_OK)
        return STATUS_OK;
    nav_destroy(made);
    *nav = NULL;
    return error->status;
}

void nav_set_radius(struct nav *nav, int32_t radius_mm) {
    nav->radius_mm = radius_mm;
}

void nav_destroy(struct nav *nav) {
    if (!nav)
        return;
    cell_planner_destroy(nav->cells);
    pool_release(&nav->pool);
    free(nav);
}

static bool find_start(struct nav *nav, struct point from) {
    nav->leaves_door = world_way_out(nav->world, from, &from);
    return grid_find_floor(nav->grid, from, &nav->from);
}

static void plan_on_grid(void *context) {
    struct nav *nav = context;
    grid_funnel_pull(&nav->funnel, &nav->grid_path, nav->from.at, nav->to.at);
    if (nav->leaves_door) {
        VEC_PUSH(&nav->pool, &nav->funnel.points, nav->to.at);
        struct point *points = nav->funnel.points.items;
        memmove(points + 1, points, (nav->funnel.points.count - 1) * sizeof *points);
    }
}

enum status nav_plan(struct nav *nav, struct point from, struct point to, struct nav_path *path,
                     struct error *error) {
    *path = (struct nav_path){0};
    if (nav->mesh.world)
        return mesh_planner_plan(&nav->mesh, from, to, path, error);
    struct point *points = nav->line;
    size_t count = COUNT_OF(nav->line);
    if (nav->grid) {
        if (nav_refresh(nav, error) != STATUS_OK)
            return error->status;
        if (!find_start(nav, from) || !grid_find_floor(nav->grid, to, &nav->to) ||
            !cell_planner_connects(nav->cells, nav->from.cell, nav->to.cell))
            return STATUS_OK;
        if (cell_planner_path(nav->cells, nav->from.cell, nav->to.cell, &nav->grid_path, error) !=
                STATUS_OK ||
            pool_run(&nav->pool, plan_on_grid, nav, error) != STATUS_OK)
            return error->status;
        points = nav->funnel.points.items;
        count = nav->funnel.points.count;
    } else if (!world_can_walk(nav->world, from, to)) {
        return STATUS_OK;
    }
    points[0] = from;
    points[count - 1] = to;
    path->found = true;
    path->points = (struct points){points, count};
    path->length_mm = points_length(path->points);
    path->grid_length_mm =
        nav->grid ? grid_path_length_mm(&nav->grid_path, nav->grid->cell_mm) : path->length_mm;
    return STATUS_OK;
}

static bool find_area(struct nav *nav, struct point from, struct point centre, int64_t radius_mm,
                      struct reachable *area) {
    struct error error;
    if (nav_refresh(nav, &error) != STATUS_OK || !find_start(nav, from))
        return false;
    *area = (struct reachable){nav->grid,
                               cell_planner_islands(nav->cells),
                               islands_at(cell_planner_islands(nav->cells), nav->from.cell),
                               {centre.x, 0, centre.z},
                               fixed_clamp(radius_mm, 0, REACHABLE_ANY_MM)};
    return true;
}

bool nav_nearest_reachable(struct nav *nav, struct point from, struct point to, int64_t within_mm,
                           struct point *at) {
    if (nav->mesh.world)
        return mesh_nearest_reachable(world_navmesh(nav->world), from, to, within_mm, at);
    *at = world_on_floor(nav->world, to) ? to : (struct point){to.x, 0, to.z};
    if (!nav->grid)
        return world_on_floor(nav->world, from);
    struct reachable area;
    struct grid_point spot;
    return find_area(nav, from, to, within_mm, &area) &&
           ((grid_find_floor(nav->grid, *at, &spot) &&
             islands_at(cell_planner_islands(nav->cells), spot.cell) == area.island) ||
            reachable_nearest(&area, at));
}

bool nav_random_reachable(struct nav *nav, struct point from, int64_t within_mm,
                          struct random *random, struct point *at) {
    if (nav->mesh.world)
        return mesh_random_reachable(world_navmesh(nav->world), from, within_mm, random, at);
    if (!nav->grid) {
        *at = level_random_around(from, within_mm ? within_mm : LEVEL_OPEN_GROUND_REACH_MM, random);
        return world_on_floor(nav->world, from);
    }
    struct reachable area;
    world_way_out(nav->world, from, &from);
    if (!find_area(nav, from, from, within_mm ? within_mm : REACHABLE_ANY_MM, &area))
        return false;
    *at = reachable_random(&area, random);
    return true;
}
