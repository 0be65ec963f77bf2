/* The geometry of a grid level. Column c, row r covers x from c and z from r cells; the floor is at
 * y = 0, and walls reach the ceiling. */
#ifndef TROUPE_WORLD_GRID_GRID_H
#define TROUPE_WORLD_GRID_GRID_H

#include "world/grid/obstacles.h"
#include "world/level.h"

enum {
    GRID_SIDE_LIMIT = 1 << 15,
    GRID_CELL_LIMIT = 1 << 24,
    GRID_LEAST_CELL_MM = 10,
    GRID_GREATEST_CELL_MM = 100000,
};

/* Recordings hold these numbers. */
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
    uint8_t *terrain; /* in reading order */
    /* Derived by grid_prepare: */
    struct obstacles to_walkers, to_sound;
    uint32_t *floor_before; /* plain floor cells above each row, and then in all */
    uint32_t *doors;        /* for each cell, 0 or its door, from 1 in reading order; or NULL */
    uint32_t door_count;
};

/* NULL for open ground. */
const struct grid *level_grid(const struct level *level);

/* Fills in all that is not derived, or leaves the pool with an error. */
void grid_parse(struct pool *pool, const struct grid_source *source, struct grid *grid);
/* Whether a grid of this size is within the limits. */
bool grid_fits(int64_t columns, int64_t rows, int64_t cell_mm, int64_t height_mm);
void grid_prepare(struct pool *pool, struct grid *grid);

static inline size_t grid_cell_count(const struct grid *grid) {
    return (size_t)grid->columns * (size_t)grid->rows;
}

/* The door that a cell is part of, or 0; the cell may be anywhere. */
static inline uint32_t grid_door_at(const struct grid *grid, int32_t column, int32_t row) {
    bool inside = column >= 0 && column < grid->columns && row >= 0 && row < grid->rows;
    return grid->doors && inside ? grid->doors[row * grid->columns + column] : 0;
}

/* Where a walker, or a sound, that is at this point counts as being. False if it cannot be there.
 */
bool grid_find_floor(const struct grid *grid, struct point at, struct spot *spot);
bool grid_find_air(const struct grid *grid, struct point at, struct spot *spot);

/* The point of a cell that is nearest to `at` and `margin_mm` inside it. It keeps the height. */
struct point grid_nearest_in_cell(const struct grid *grid, struct cell cell, struct point at,
                                  int64_t margin_mm);
struct point grid_random_in_cell(const struct grid *grid, struct cell cell, struct random *random);
bool grid_random_floor(const struct grid *grid, struct random *random, struct point *at);

#endif
