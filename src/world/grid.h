/* The geometry of a grid level, for code that needs its cells. The cell at column c and row r
 * starts at x = c * cell_mm and z = r * cell_mm. The floor is at y = 0, and walls reach the
 * ceiling. */
#pragma once

#include "world/grid/obstacles.h"
#include "world/level.h"

enum {
    GRID_SIDE_LIMIT = 1 << 15,
    GRID_CELL_LIMIT = 1 << 24,
    GRID_LEAST_CELL_MM = 10,
    GRID_GREATEST_CELL_MM = 100000,
};

/* Logs store these numbers: never renumber them. */
enum terrain {
    TERRAIN_WALL,
    TERRAIN_FLOOR,
    TERRAIN_GAP, /* stops walkers but not sound */
    TERRAIN_CLOSED_DOOR,
    TERRAIN_OPEN_DOOR,
    TERRAIN_COUNT,
};

struct grid {
    int32_t columns, rows, cell_mm, height_mm;
    uint8_t *terrain; /* an enum terrain for each cell, row by row */
    /* Derived by grid_prepare: */
    struct obstacles to_walkers, to_sound;
    /* [r] counts the TERRAIN_FLOOR cells in rows before r; rows + 1 entries */
    uint32_t *floor_before;
    uint32_t *doors; /* each cell's door number (from 1, in row order) or 0; NULL if no doors */
    uint32_t door_count;
};

/* Returns the level's grid, or NULL if it is not a grid level. */
const struct grid *level_grid(const struct level *level);

/* Parses the text into the members that are not derived. Bad text fails the pool. */
void grid_parse(struct pool *pool, const struct grid_source *source, struct grid *grid);
/* Returns whether a grid of this size is within the limits. */
bool grid_fits(int64_t columns, int64_t rows, int64_t cell_mm, int64_t height_mm);
void grid_prepare(struct pool *pool, struct grid *grid);

static inline size_t grid_cell_count(const struct grid *grid) {
    return (size_t)grid->columns * (size_t)grid->rows;
}

/* Returns the number of the cell's door, or 0. The cell may be outside the grid. */
static inline uint32_t grid_door_at(const struct grid *grid, int32_t column, int32_t row) {
    bool inside = column >= 0 && column < grid->columns && row >= 0 && row < grid->rows;
    return grid->doors && inside ? grid->doors[row * grid->columns + column] : 0;
}

/* These snap a point to where a walker (floor) or a sound (air) can be. They return false if there
 * is no such place within the tolerance. */
bool grid_find_floor(const struct grid *grid, struct point at, struct grid_point *spot);
bool grid_find_air(const struct grid *grid, struct point at, struct grid_point *spot);

/* Returns the point nearest to `at` that is at least `margin_mm` inside the cell, at the same y. */
struct point grid_nearest_in_cell(const struct grid *grid, struct cell cell, struct point at,
                                  int64_t margin_mm);
struct point grid_random_in_cell(const struct grid *grid, struct cell cell, struct random *random);
bool grid_random_floor(const struct grid *grid, struct random *random, struct point *at);
