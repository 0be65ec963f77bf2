/* Keeps the islands and the search of a grid up to date with the world's edits.
 *
 * They work on a copy of the obstacles, which takes in one edit's area at a time. So they see a
 * series of small changes, however many edits the world has had since the last query. */
#include "nav/grid/cells.h"

#include "nav/grid/clearance.h"
#include "nav/grid/search.h"
#include "world/edit.h"

#include <stdlib.h>
#include <string.h>

#define BILLION INT64_C(1000000000)
#define ROOT_TWO_IN_BILLIONTHS INT64_C(1414213562)

struct cell_planner {
    struct pool pool;
    const struct world *world;
    int64_t width_squared; /* 0 unless it is for a wide walker */
    bool is_built;
    uint64_t last_edit;
    struct clearance clearance;
    uint64_t *line; /* room for a row of sites */
    struct obstacles obstacles;
    struct islands islands;
    struct grid_search search;
    /* The latest query: */
    struct cell start, goal;
    struct grid_path path;
};

struct cell_planner *cell_planner_create_wide(const struct world *world, int64_t width_squared) {
    struct cell_planner *planner = calloc(1, sizeof *planner);
    if (planner)
        *planner = (struct cell_planner){.world = world, .width_squared = width_squared};
    return planner;
}

struct cell_planner *cell_planner_create(const struct world *world) {
    return cell_planner_create_wide(world, 0);
}

void cell_planner_destroy(struct cell_planner *planner) {
    if (planner)
        pool_release(&planner->pool);
    free(planner);
}

/* Returns a row as it should now be. Only the box's columns are sure to be right. */
static const uint64_t *present_row(struct cell_planner *planner, struct cell_box box, int32_t row) {
    if (!planner->width_squared)
        return bitmap_line(&world_grid(planner->world)->to_walkers.rows, row);
    memset(planner->line, 0xff, planner->obstacles.rows.line_words * sizeof(uint64_t));
    clearance_find_row(&planner->clearance, row, box.low.column, box.high.column, planner->line);
    return planner->line;
}

/* Brings a box of the obstacles up to date, and returns the bounds of those that changed. */
static struct cell_box take_in(struct cell_planner *planner, struct cell_box box) {
    struct cell_box changed = CELL_BOX_EMPTY;
    for (int32_t row = box.low.row; row <= box.high.row; row++) {
        const uint64_t *present = present_row(planner, box, row);
        uint64_t *own = bitmap_line(&planner->obstacles.rows, row);
        for (int32_t word = (box.low.column + 1) / 64; word <= (box.high.column + 1) / 64; word++) {
            uint64_t flips =
                (own[word] ^ present[word]) & bitmap_mask(word, box.low.column, box.high.column);
            if (!flips)
                continue;
            own[word] ^= flips;
            changed = cell_box_union(
                changed, (struct cell_box){{word * 64 - 1 + __builtin_ctzll(flips), row},
                                           {word * 64 + 62 - __builtin_clzll(flips), row}});
            for (; flips; flips &= flips - 1)
                bitmap_flip(&planner->obstacles.columns, word * 64 - 1 + __builtin_ctzll(flips),
                            row);
        }
    }
    return changed;
}

static void find_sites(struct cell_planner *planner, const struct grid *grid) {
    struct pool *pool = &planner->pool;
    planner->clearance = clearance_make(pool, &grid->to_walkers, planner->width_squared);
    planner->obstacles = obstacles_create(pool, 2 * grid->columns, 2 * grid->rows, SITE_SIZE);
    planner->line = pool_alloc(pool, planner->obstacles.rows.line_words, sizeof(uint64_t));
    take_in(planner, obstacles_box(&planner->obstacles));
}

static void build(struct cell_planner *planner) {
    const struct grid *grid = world_grid(planner->world);
    pool_release(&planner->pool);
    planner->path = (struct grid_path){0};
    if (planner->width_squared)
        find_sites(planner, grid);
    else
        planner->obstacles = obstacles_copy(&planner->pool, &grid->to_walkers);
    islands_find(&planner->pool, &planner->obstacles, &planner->islands);
    search_prepare(&planner->pool, &planner->obstacles, &planner->search);
    /* A wide walker's planner is made in the middle of a session, so it must start quickly. */
    if (!planner->width_squared)
        search_measure(&planner->search);
}

/* Returns whether the edit changed anything for this walker. */
static bool heed(struct cell_planner *planner, const struct world_edit *edit) {
    if (edit_is_of_solid(edit))
        return false;
    int32_t size = world_grid(planner->world)->cell_mm;
    struct cell_box box = {
        {edit->area.x.least / size, edit->area.z.least / size},
        {(edit->area.x.greatest - 1) / size, (edit->area.z.greatest - 1) / size}};
    if (planner->width_squared)
        box = clearance_sites_near(&planner->clearance, box);
    struct cell_box changed = take_in(planner, obstacles_box_around(&planner->obstacles, box, 0));
    if (changed.high.row < changed.low.row)
        return false;
    islands_edit(&planner->islands, changed);
    search_edit(&planner->search, changed);
    return true;
}

static void catch_up(void *context) {
    struct cell_planner *planner = context;
    if (!planner->is_built || !world_edit(planner->world, planner->last_edit + 1)) {
        build(planner);
        return;
    }
    bool changed = false;
    for (uint64_t id = planner->last_edit + 1; id <= world_last_edit(planner->world); id++)
        changed |= heed(planner, world_edit(planner->world, id));
    if (changed)
        islands_join(&planner->islands);
}

/* A failure may leave anything half done, so the next refresh starts again. */
static enum status run(struct cell_planner *planner, void (*work)(void *), struct error *error) {
    enum status status = pool_run(&planner->pool, work, planner, error);
    planner->is_built = status == STATUS_OK;
    return status;
}

enum status cell_planner_refresh(struct cell_planner *planner, struct error *error) {
    if (planner->is_built && planner->last_edit == world_last_edit(planner->world))
        return STATUS_OK;
    enum status status = run(planner, catch_up, error);
    planner->last_edit = world_last_edit(planner->world);
    return status;
}

size_t cell_planner_bytes(const struct cell_planner *planner) {
    return planner->pool.live_bytes;
}

const struct obstacles *cell_planner_obstacles(const struct cell_planner *planner) {
    return &planner->obstacles;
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
    enum status status = run(planner, find_path, error);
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
