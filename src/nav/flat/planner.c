/* Plans a path on a grid or on open ground. The cell planner finds the way among the walls, the
 * funnel pulls it taut, and rounding moves it out by the radius. */
#include "nav/flat/planner.h"

enum status flat_planner_refresh(struct flat_planner *planner, struct error *error) {
    return planner->cells ? cell_planner_refresh(planner->cells, error) : STATUS_OK;
}

enum status flat_planner_init(struct flat_planner *planner, struct pool *pool,
                              const struct world *world, struct error *error) {
    const struct grid *grid = world_grid(world);
    const struct obstacles *walls = grid ? &grid->to_walkers : NULL;
    *planner = (struct flat_planner){
        .pool = pool,
        .world = world,
        .grid = grid,
        .cells = grid ? cell_planner_create(world) : NULL,
        .radius_mm = level_walker_radius_mm(world_level(world)),
        .funnel = {.pool = pool, .obstacles = walls},
        .rounding = {.pool = pool, .walls = walls},
        .scene = {world, walls, .height_mm = level_walker_height_mm(world_level(world))},
    };
    return grid && !planner->cells ? error_no_memory(error) : flat_planner_refresh(planner, error);
}

void flat_planner_release(struct flat_planner *planner) {
    cell_planner_destroy(planner->cells);
}

static bool find_floor(const struct flat_planner *planner, struct point at,
                       struct grid_point *spot) {
    if (planner->grid)
        return grid_find_floor(planner->grid, at, spot);
    *spot = (struct grid_point){.at = {at.x, 0, at.z}};
    return world_on_floor(planner->world, at);
}

bool flat_begin(struct flat_planner *planner, struct point from, struct grid_point *start) {
    struct error error;
    if (flat_planner_refresh(planner, &error))
        pool_fail_with(planner->pool, &error);
    planner->scene.radius_mm = planner->radius_mm;
    if (planner->grid)
        planner->scene.radius_mm =
            (int32_t)fixed_min(planner->radius_mm, planner->grid->cell_mm / 2);
    world_way_out(planner->world, from, &from);
    return find_floor(planner, from, start);
}

static void add_point(struct flat_planner *planner, struct point2 at) {
    struct trail *trail = &planner->trail;
    if (!trail->count || !point2_equal(trail->items[trail->count - 1], at))
        VEC_PUSH(planner->pool, trail, at);
}

/* Returns whether an end that is too near to something can join the path at `next` in one leg. It
 * must get no nearer than it is, and have room within two radii. */
static bool joins_directly(const struct scene *scene, struct point2 end, struct point2 next) {
    struct scene narrow = *scene;
    narrow.radius_mm = scene_clearance_mm(scene, end);
    int64_t length_mm = point2_distance(end, next);
    if (length_mm <= 2 * scene->radius_mm) {
        narrow.radius_mm = (int32_t)fixed_min(narrow.radius_mm, scene_clearance_mm(scene, next));
        return narrow.radius_mm >= 0 && scene_is_clear(&narrow, end, next);
    }
    struct point2 out = point2_of(point_between(point2_at(end, 0), point2_at(next, 0),
                                                INT64_C(2) * scene->radius_mm, length_mm));
    return narrow.radius_mm >= 0 && scene_has_room(scene, out) && scene_has_room(scene, next) &&
           scene_is_clear(&narrow, end, out) && scene_is_clear(scene, out, next);
}

/* The trail runs between the points with room that are nearest to the ends. Adds the ends. */
static void write_points(struct flat_planner *planner, struct point2 from, struct point2 to) {
    const struct scene *scene = &planner->scene;
    const struct point2 *trail = planner->trail.items;
    size_t first = 0;
    size_t end = planner->trail.count;
    if (end && end <= 2 && !point2_equal(trail[0], from) && !point2_equal(trail[end - 1], to) &&
        point2_distance(from, to) <= 2 * scene->radius_mm && joins_directly(scene, from, to))
        end = 0;
    if (end &&
        (point2_equal(trail[0], from) || joins_directly(scene, from, end > 1 ? trail[1] : to)))
        first++;
    if (end > first && (point2_equal(trail[end - 1], to) ||
                        joins_directly(scene, to, end > first + 1 ? trail[end - 2] : from)))
        end--;
    VEC_PUSH(planner->pool, &planner->points, point2_at(from, 0));
    for (size_t i = first; i < end; i++)
        VEC_PUSH(planner->pool, &planner->points, point2_at(trail[i], 0));
    VEC_PUSH(planner->pool, &planner->points, point2_at(to, 0));
}

/* Sets the trail to the way among the walls alone, for a body that is no wider than a cell. */
static void follow_cells(struct flat_planner *planner, struct grid_point from, struct grid_point to,
                         int32_t radius_mm) {
    const struct obstacles *walls = planner->scene.walls;
    struct grid_funnel *funnel = &planner->funnel;
    grid_funnel_pull(funnel, &planner->cell_path,
                     point2_at(rounding_room_in_cell(walls, from, radius_mm), 0),
                     point2_at(rounding_room_in_cell(walls, to, radius_mm), 0));
    struct points guide = {funnel->points.items, funnel->points.count};
    if (radius_mm)
        rounding_apply(&planner->rounding, guide, radius_mm, &planner->trail);
    for (size_t i = 0; !radius_mm && i < guide.count; i++)
        add_point(planner, point2_of(guide.items[i]));
}

struct path_query {
    struct flat_planner *planner;
    struct point from, to;
    struct nav_path *path;
};

static void plan(void *context) {
    const struct path_query *query = context;
    struct flat_planner *planner = query->planner;
    struct grid_point from;
    struct grid_point to;
    struct point exit;
    struct error error;
    if (!flat_begin(planner, query->from, &from) || !find_floor(planner, query->to, &to) ||
        (planner->grid && !cell_planner_connects(planner->cells, from.cell, to.cell)))
        return;
    planner->trail.count = planner->points.count = 0;
    if (planner->grid) {
        if (cell_planner_path(planner->cells, from.cell, to.cell, &planner->cell_path, &error))
            pool_fail_with(planner->pool, &error);
        query->path->grid_length_mm =
            grid_path_length_mm(&planner->cell_path, planner->grid->cell_mm);
        follow_cells(planner, from, to, planner->scene.radius_mm);
    }
    if (world_way_out(planner->world, query->from, &exit))
        VEC_PUSH(planner->pool, &planner->points, query->from);
    write_points(planner, point2_of(from.at), point2_of(to.at));
    planner->points.items[0] = query->from;
    planner->points.items[planner->points.count - 1] = query->to;
    query->path->found = true;
    query->path->points = (struct points){planner->points.items, planner->points.count};
    query->path->length_mm = points_length(query->path->points);
    if (!planner->grid)
        query->path->grid_length_mm = query->path->length_mm;
}

enum status flat_planner_plan(struct flat_planner *planner, struct point from, struct point to,
                              struct nav_path *path, struct error *error) {
    return pool_run(planner->pool, plan, &(struct path_query){planner, from, to, path}, error);
}
