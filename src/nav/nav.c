/* Passes queries on to the grid or mesh planner. On a grid, the islands tell whether there is a
 * path, the search finds it, and the funnel pulls it taut. */
#include "nav/nav.h"

#include "nav/grid/islands.h"
#include "nav/grid/search.h"
#include "nav/mesh/planner.h"

#include <stdlib.h>
#include <string.h>

#define BILLION INT64_C(1000000000)
#define ROOT_TWO_IN_BILLIONTHS INT64_C(1414213562)

struct nav {
    struct pool pool;
    const struct world *world;
    const struct grid *grid; /* NULL on open ground, which needs only `line` */
    uint64_t changes;        /* the world's change count when the grid's structures were built */
    int32_t radius_mm;
    struct islands islands;
    struct grid_search search;
    struct grid_funnel funnel;
    struct mesh_planner mesh; /* its `world` is NULL unless the level is a mesh */
    /* The latest query: */
    struct grid_point from, to;
    bool leaves_door; /* it starts in a locked door, and `from` is that door's exit */
    struct grid_path grid_path;
    struct point line[2];
};

static uint64_t changes_of(const struct world *world) {
    return world_lock_changes(world) + world_wall_changes(world);
}

/* Rebuilds everything, so that no answer depends on the history of the world's changes. */
static void prepare(void *context) {
    struct nav *nav = context;
    nav->islands = (struct islands){0};
    nav->search = (struct grid_search){0};
    nav->grid_path = (struct grid_path){0};
    const struct obstacles *obstacles = &nav->grid->to_walkers;
    islands_find(&nav->pool, obstacles, &nav->islands);
    search_prepare(&nav->pool, obstacles, &nav->search);
    nav->funnel = (struct grid_funnel){.pool = &nav->pool, .obstacles = obstacles};
    nav->changes = changes_of(nav->world);
}

enum status nav_refresh(struct nav *nav, struct error *error) {
    if (nav->mesh.world && !world_navmesh(nav->world))
        return error_no_memory(error);
    if (!nav->grid || nav->changes == changes_of(nav->world))
        return STATUS_OK;
    pool_release(&nav->pool);
    return pool_run(&nav->pool, prepare, nav, error);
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
    if (!made->grid || pool_run(&made->pool, prepare, made, error) == STATUS_OK)
        return STATUS_OK;
    nav_destroy(made);
    *nav = NULL;
    return error->status;
}

void nav_set_radius(struct nav *nav, int32_t radius_mm) {
    nav->radius_mm = radius_mm;
}

void nav_destroy(struct nav *nav) {
    if (nav)
        pool_release(&nav->pool);
    free(nav);
}

/* Counts straight and diagonal moves, because the search's costs only approximate sqrt(2). */
static int64_t grid_length_mm(const struct grid_path *path, int64_t cell_mm) {
    int64_t moves = 0;
    int64_t diagonals = 0;
    for (size_t i = 1; i < path->count; i++) {
        int64_t columns = fixed_abs(path->items[i].column - path->items[i - 1].column);
        int64_t rows = fixed_abs(path->items[i].row - path->items[i - 1].row);
        moves += fixed_max(columns, rows);
        diagonals += fixed_min(columns, rows);
    }
    return (moves - diagonals) * cell_mm +
           fixed_scale(diagonals * cell_mm, ROOT_TWO_IN_BILLIONTHS, BILLION);
}

static bool find_start(struct nav *nav, struct point from) {
    nav->leaves_door = world_way_out(nav->world, from, &from);
    return grid_find_floor(nav->grid, from, &nav->from);
}

static void plan_on_grid(void *context) {
    struct nav *nav = context;
    search_path(&nav->search, nav->from.cell, nav->to.cell, &nav->grid_path);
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
            islands_at(&nav->islands, nav->from.cell) != islands_at(&nav->islands, nav->to.cell))
            return STATUS_OK;
        if (pool_run(&nav->pool, plan_on_grid, nav, error) != STATUS_OK)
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
        nav->grid ? grid_length_mm(&nav->grid_path, nav->grid->cell_mm) : path->length_mm;
    return STATUS_OK;
}

static bool find_area(struct nav *nav, struct point from, struct point centre, int64_t radius_mm,
                      struct reachable *area) {
    struct error error;
    if (nav_refresh(nav, &error) != STATUS_OK || !find_start(nav, from))
        return false;
    *area = (struct reachable){nav->grid,
                               &nav->islands,
                               islands_at(&nav->islands, nav->from.cell),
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
             islands_at(&nav->islands, spot.cell) == area.island) ||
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
