/* Plans a path on a grid or on open ground. The cell planner finds the way among the walls, the
 * funnel pulls it taut, rounding moves it out by the radius, and detours take it round solids. */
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
        .wide = grid ? wide_planner_create(world) : NULL,
        .radius_mm = level_walker_radius_mm(world_level(world)),
        .funnel = {.pool = pool, .obstacles = walls},
        .rounding = {.pool = pool, .walls = walls},
        .spots = {.pool = pool, .scene = &planner->scene},
        .end_spots = {.pool = pool, .scene = &planner->scene},
        .scene = {world, walls, .height_mm = level_walker_height_mm(world_level(world))},
    };
    detours_init(&planner->detours, pool, &planner->scene);
    if (grid && (!planner->cells || !planner->wide))
        return error_no_memory(error);
    return flat_planner_refresh(planner, error);
}

void flat_planner_release(struct flat_planner *planner) {
    cell_planner_destroy(planner->cells);
    wide_planner_destroy(planner->wide);
}

static bool find_floor(const struct flat_planner *planner, struct point at,
                       struct grid_point *spot) {
    if (planner->grid)
        return grid_find_floor(planner->grid, at, spot);
    *spot = (struct grid_point){.at = {at.x, 0, at.z}};
    return world_on_floor(planner->world, at);
}

bool flat_begin(struct flat_planner *planner, struct point from) {
    struct scene *scene = &planner->scene;
    struct grid_point floor;
    struct error error;
    if (flat_planner_refresh(planner, &error))
        pool_fail_with(planner->pool, &error);
    scene->has_solids = world_has_solids(planner->world, BLOCKS_WALKERS);
    scene->radius_mm =
        (int32_t)fixed_max(planner->radius_mm, scene->has_solids ? SCENE_LEAST_RADIUS_MM : 0);
    detours_begin(&planner->detours);
    planner->cell_path.count = 0;
    world_way_out(planner->world, from, &from);
    if (!find_floor(planner, from, &floor))
        return false;
    end_begin(&planner->start, &planner->end_spots, floor, true);
    return true;
}

/* ---- The way among the walls alone */

static bool is_same_cell(struct cell a, struct cell b) {
    return a.column == b.column && a.row == b.row;
}

static void find_cell_path(struct flat_planner *planner, struct cell from, struct cell to) {
    struct grid_path *path = &planner->cell_path;
    struct error error;
    if (path->count && is_same_cell(path->items[0], from) &&
        is_same_cell(path->items[path->count - 1], to))
        return;
    if (cell_planner_path(planner->cells, from, to, path, &error))
        pool_fail_with(planner->pool, &error);
}

static struct cell cell_under(const struct flat_planner *planner, const struct trail_end *end,
                              struct point2 at) {
    int32_t size = planner->grid->cell_mm;
    return point2_equal(point2_of(end->floor.at), at) ? end->floor.cell
                                                      : (struct cell){at.x / size, at.z / size};
}

static struct points follow_cells(struct flat_planner *planner, struct point2 a, struct point2 b) {
    struct grid_funnel *funnel = &planner->funnel;
    find_cell_path(planner, cell_under(planner, &planner->start, a),
                   cell_under(planner, &planner->goal, b));
    grid_funnel_pull(funnel, &planner->cell_path, point2_at(a, 0), point2_at(b, 0));
    return (struct points){funnel->points.items, funnel->points.count};
}

/* Sets the trail to a way between two footholds. Returns false if the walls leave none. */
static bool pass_walls(struct flat_planner *planner, struct point2 a, struct point2 b) {
    const struct scene *scene = &planner->scene;
    const struct point line[] = {point2_at(a, 0), point2_at(b, 0)};
    struct points guide = {line, COUNT_OF(line)};
    struct error error;
    if (scene_fits_one_cell(scene))
        guide = follow_cells(planner, a, b);
    else if (scene->walls &&
             wide_planner_guide(planner->wide,
                                (struct wide_query){scene->radius_mm, line[0], line[1]}, &guide,
                                &error))
        pool_fail_with(planner->pool, &error);
    planner->trail.count = 0;
    if (guide.count && scene->walls && scene->radius_mm)
        rounding_apply(&planner->rounding, guide, scene->radius_mm, &planner->trail);
    else
        for (size_t i = 0; i < guide.count; i++)
            trail_add(planner->pool, &planner->trail, point2_of(guide.items[i]));
    return guide.count;
}

/* ---- The way among solids too */

static bool join_footholds(struct flat_planner *planner, struct point2 a, struct point2 b,
                           unsigned options) {
    const struct scene *scene = &planner->scene;
    if (scene->walls && !scene_fits_one_cell(scene))
        options |= DETOUR_CHECKS_WALLS;
    if (detours_are_parted(&planner->detours, a, b) || !pass_walls(planner, a, b))
        return false;
    bool is_clear = !scene->has_solids && !(options & DETOUR_CHECKS_WALLS);
    return is_clear || detours_mend(&planner->detours, &planner->trail, options);
}

/* Tries the nearest footholds first. The others are listed only if those fail. */
static bool join_ends(struct flat_planner *planner, unsigned options) {
    const struct trail *starts = &planner->start.footholds;
    const struct trail *goals = &planner->goal.footholds;
    for (size_t i = 0; i < starts->count && goals->count; i++) {
        for (size_t k = 0; k < goals->count; k++) {
            if (join_footholds(planner, starts->items[i], goals->items[k], options))
                return true;
            end_complete(&planner->goal, &planner->end_spots);
        }
        end_complete(&planner->start, &planner->end_spots);
    }
    return false;
}

/* A body that has no foothold can still stay where it is, or shuffle a little. */
static bool shuffles(struct flat_planner *planner) {
    struct point2 from = point2_of(planner->start.floor.at);
    struct point2 to = point2_of(planner->goal.floor.at);
    planner->trail.count = 0;
    if (point2_equal(from, to))
        return scene_clearance_mm(&planner->scene, to) >= 0;
    return !planner->start.footholds.count &&
           point2_distance(from, to) <= INT64_C(2) * planner->scene.radius_mm &&
           end_joins_directly(&planner->scene, from, to);
}

static bool find_goal(struct flat_planner *planner, struct point to) {
    struct grid_point floor;
    if (!find_floor(planner, to, &floor) ||
        (planner->grid &&
         !cell_planner_connects(planner->cells, planner->start.floor.cell, floor.cell)))
        return false;
    end_begin(&planner->goal, &planner->end_spots, floor, false);
    return true;
}

bool flat_reaches(struct flat_planner *planner, struct point to) {
    const struct scene *scene = &planner->scene;
    bool is_plain = !scene->has_solids && (!scene->walls || scene_fits_one_cell(scene));
    return find_goal(planner, to) &&
           (is_plain || shuffles(planner) || join_ends(planner, DETOUR_ANY_LENGTH));
}

/* ---- Whole paths */

/* A tiny body is made larger among solids, but keeps its own way if that passes none. */
static bool keeps_own_way(struct flat_planner *planner) {
    struct scene *scene = &planner->scene;
    if (planner->radius_mm == scene->radius_mm || !scene->walls)
        return false;
    const struct scene larger = *scene;
    const struct trail *trail = &planner->trail;
    scene->radius_mm = planner->radius_mm;
    pass_walls(planner, rounding_room_in_cell(scene->walls, planner->start.floor, scene->radius_mm),
               rounding_room_in_cell(scene->walls, planner->goal.floor, scene->radius_mm));
    for (size_t i = 0; i < trail->count; i++) {
        if (!scene_misses_solids(&larger, trail->items[i ? i - 1 : 0], trail->items[i])) {
            *scene = larger;
            return false;
        }
    }
    return true;
}

/* Returns whether the path can do without a foothold. If not, this may move it along the path. */
static bool skips_foothold(const struct scene *scene, struct point2 end, struct point2 *foothold,
                           struct point2 next, bool next_has_room) {
    if (point2_equal(*foothold, end) || end_joins_directly(scene, end, next))
        return true;
    if (next_has_room)
        *foothold = end_junction(scene, end, *foothold, next);
    return false;
}

/* Writes the trail between the ends. */
static void write_points(struct flat_planner *planner) {
    const struct scene *scene = &planner->scene;
    const struct point2 from = point2_of(planner->start.floor.at);
    const struct point2 to = point2_of(planner->goal.floor.at);
    struct point2 *trail = planner->trail.items;
    size_t first = 0;
    size_t end = planner->trail.count;
    if (end && end <= 2 && !point2_equal(trail[0], from) && !point2_equal(trail[end - 1], to) &&
        point2_distance(from, to) <= INT64_C(2) * scene->radius_mm &&
        end_joins_directly(scene, from, to))
        end = 0;
    if (end)
        first += skips_foothold(scene, from, trail, end > 1 ? trail[1] : to, end > 1);
    if (end > first) {
        bool is_alone = end == first + 1;
        end -= skips_foothold(scene, to, &trail[end - 1], is_alone ? from : trail[end - 2],
                              !is_alone || point2_equal(trail[0], from));
    }
    VEC_PUSH(planner->pool, &planner->points, point2_at(from, 0));
    for (size_t i = first; i < end; i++)
        VEC_PUSH(planner->pool, &planner->points, point2_at(trail[i], 0));
    VEC_PUSH(planner->pool, &planner->points, point2_at(to, 0));
}

struct path_query {
    struct flat_planner *planner;
    struct point from, to;
    struct nav_path *path;
};

static void plan(void *context) {
    const struct path_query *query = context;
    struct flat_planner *planner = query->planner;
    struct nav_path *path = query->path;
    struct point exit;
    if (!flat_begin(planner, query->from) || !find_goal(planner, query->to) ||
        !(shuffles(planner) || keeps_own_way(planner) || join_ends(planner, 0)))
        return;
    planner->points.count = 0;
    if (world_way_out(planner->world, query->from, &exit))
        VEC_PUSH(planner->pool, &planner->points, query->from);
    write_points(planner);
    planner->points.items[0] = query->from;
    planner->points.items[planner->points.count - 1] = query->to;
    path->points = (struct points){planner->points.items, planner->points.count};
    path->grid_length_mm = path->length_mm = points_length(path->points);
    if (planner->grid) {
        find_cell_path(planner, planner->start.floor.cell, planner->goal.floor.cell);
        path->grid_length_mm = grid_path_length_mm(&planner->cell_path, planner->grid->cell_mm);
    }
    path->found = true;
}

enum status flat_planner_plan(struct flat_planner *planner, struct point from, struct point to,
                              struct nav_path *path, struct error *error) {
    return pool_run(planner->pool, plan, &(struct path_query){planner, from, to, path}, error);
}
