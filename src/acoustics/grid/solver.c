/* Answers a query on a grid. Distance rules out most checks, a ray settles most others, and one
 * search does the rest. */
#include "acoustics/grid/solver.h"

#include "world/grid.h"

/* Spreads the difference in height evenly along the 2D path, and lists the path's doors. */
static void finish_trace(const struct grid_solver *solver, struct hearing_trace *trace) {
    struct point *points = trace->points.items;
    size_t count = trace->points.count;
    int64_t first_y = points[0].y;
    int64_t rise = points[count - 1].y - first_y;
    for (size_t i = 0; i < count; i++)
        points[i].y = 0;
    doors_trace(solver->pool, solver->world, trace);
    int64_t whole = fixed_max(points_length((struct points){points, count}), 1);
    int64_t left = 0;
    for (size_t i = count - 1; i > 0; i--) {
        int64_t step = point_distance(points[i - 1], points[i]);
        points[i].y = (int32_t)(first_y + rise - fixed_scale(rise, left, whole));
        left += step;
    }
    points[0].y = (int32_t)first_y;
}

static void try_line(struct grid_solver *solver, const struct hearing_query *query,
                     struct point source, struct hearing_check *check) {
    const struct world *world = solver->world;
    const struct grid *grid = world_grid(world);
    struct grid_point ear;
    if (check->direct_mm > check->range_mm || !grid_find_air(grid, check->ear, &ear))
        return;
    if (obstacles_clear(&grid->to_sound, source, ear.at)) {
        int64_t gain = query->ignores_doors
                           ? FULL_GAIN
                           : doors_gain_along(world, source, ear.at, doors_gain_at(world, source));
        query_offer_line(solver->pool, query, check, source, ear.at, gain);
        if (!doors_leave_open(query, check))
            return;
    }
    VEC_PUSH(solver->pool, &solver->unsettled, (struct grid_listener){check, ear.at});
}

void grid_solver_answer(struct grid_solver *solver, const struct hearing_query *query) {
    struct grid_point source;
    if (!grid_find_air(world_grid(solver->world), query->source, &source))
        return;
    solver->unsettled.count = 0;
    for (size_t i = 0; i < query->count; i++)
        try_line(solver, query, source.at, &query->checks[i]);
    if (solver->unsettled.count)
        corner_search_run(solver->search, query, source.at, solver->unsettled.items,
                          solver->unsettled.count);
    for (size_t i = 0; i < query->count && query->traces; i++)
        if (query->checks[i].heard)
            finish_trace(solver, &query->traces[i]);
}

struct grid_solver *grid_solver_create(struct pool *pool, const struct world *world) {
    struct grid_solver *solver = POOL_NEW(pool, struct grid_solver);
    *solver = (struct grid_solver){
        .pool = pool, .world = world, .corners = {.arena.pool = pool, .world = world}};
    solver->search = corner_search_create(&solver->corners);
    return solver;
}
