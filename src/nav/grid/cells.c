/* Keeps the islands and the search of a grid up to date with the world's edits. */
#include "nav/grid/cells.h"

#include "nav/grid/search.h"
#include "world/edit.h"

#include <stdlib.h>

#define BILLION INT64_C(1000000000)
#define ROOT_TWO_IN_BILLIONTHS INT64_C(1414213562)

struct cell_planner {
    struct pool pool;
    const struct world *world;
    bool is_built;
    uint64_t last_edit;
    struct islands islands;
    struct grid_search search;
    /* The latest query: */
    struct cell start, goal;
    struct grid_path path;
};

struct cell_planner *cell_planner_create(const struct world *world) {
    struct cell_planner *planner = calloc(1, sizeof *planner);
    if (planner)
        planner->world = world;
    return planner;
}

void cell_planner_destroy(struct cell_planner *planner) {
    if (planner)
        pool_release(&planner->pool);
    free(planner);
}

static void build(void *context) {
    struct cell_planner *planner = context;
    pool_release(&planner->pool);
    *planner = (struct cell_planner){.pool = planner->pool, .world = planner->world};
    const struct obstacles *obstacles = &world_grid(planner->world)->to_walkers;
    islands_find(&planner->pool, obstacles, &planner->islands);
    search_prepare(&planner->pool, obstacles, &planner->search);
    planner->last_edit = world_last_edit(planner->world);
    planner->is_built = true;
}

enum status cell_planner_refresh(struct cell_planner *planner, struct error *error) {
    while (planner->is_built && planner->last_edit < world_last_edit(planner->world)) {
        const struct world_edit *edit = world_edit(planner->world, ++planner->last_edit);
        planner->is_built = edit && edit_is_of_solid(edit);
    }
    return planner->is_built ? STATUS_OK : pool_run(&planner->pool, build, planner, error);
}

const struct islands *cell_planner_islands(const struct cell_planner *planner) {
    return &planner->islands;
}

bool cell_planner_connects(const struct cell_planner *planner, struct cell a, struct cell b) {
    return islands_at(&planner->islands, a) == islands_at(&planner->islands, b);
}

static void find_path(void *context) {
    struct cell_planner *planner = context;
    search_path(&planner->search, planner->start, planner->goal, &planner->path);
}

enum status cell_planner_path(struct cell_planner *planner, struct cell start, struct cell goal,
                              struct grid_path *path, struct error *error) {
    planner->start = start;
    planner->goal = goal;
    enum status status = pool_run(&planner->pool, find_path, planner, error);
    *path = planner->path;
    return status;
}

/* Counts straight and diagonal moves, because the search's costs only approximate sqrt(2). */
int64_t grid_path_length_mm(const struct grid_path *path, int64_t cell_mm) {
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
