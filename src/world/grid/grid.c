/* Derives a grid's obstacle bitmaps and door numbers from its terrain, and finds points in it. */
#include "world/grid.h"

bool grid_fits(int64_t columns, int64_t rows, int64_t cell_mm, int64_t height_mm) {
    int64_t side = fixed_max(columns, rows);
    return columns > 0 && rows > 0 && side <= GRID_SIDE_LIMIT &&
           columns * rows <= GRID_CELL_LIMIT && cell_mm >= GRID_LEAST_CELL_MM &&
           cell_mm <= GRID_GREATEST_CELL_MM && side * cell_mm <= POINT_LIMIT_MM && height_mm > 0 &&
           height_mm <= POINT_LIMIT_MM;
}

static bool is_door(uint8_t terrain) {
    return terrain == TERRAIN_CLOSED_DOOR || terrain == TERRAIN_OPEN_DOOR;
}

/* Flood-fills the next door number over door cells that touch, even only at a corner. */
static void number_door(struct pool *pool, struct grid *grid, int32_t first) {
    VEC(int32_t) waiting = {0};
    grid->doors[first] = ++grid->door_count;
    VEC_PUSH(pool, &waiting, first);
    while (waiting.count) {
        int32_t cell = waiting.items[--waiting.count];
        for (int32_t i = 0; i < 9; i++) {
            int32_t column = cell % grid->columns + i % 3 - 1;
            int32_t row = cell / grid->columns + i / 3 - 1;
            int32_t next = row * grid->columns + column;
            if (column < 0 || column >= grid->columns || row < 0 || row >= grid->rows ||
                !is_door(grid->terrain[next]) || grid->doors[next])
                continue;
            grid->doors[next] = grid->door_count;
            VEC_PUSH(pool, &waiting, next);
        }
    }
    pool_free(pool, waiting.items);
}

void grid_prepare(struct pool *pool, struct grid *grid) {
    grid->to_walkers = obstacles_create(pool, grid->columns, grid->rows, grid->cell_mm);
    grid->to_sound = obstacles_create(pool, grid->columns, grid->rows, grid->cell_mm);
    grid->floor_before = pool_alloc(pool, (size_t)grid->rows + 1, sizeof(uint32_t));
    for (int32_t row = 0, cell = 0; row < grid->rows; row++) {
        grid->floor_before[row + 1] = grid->floor_before[row];
        for (int32_t column = 0; column < grid->columns; column++, cell++) {
            uint8_t terrain = grid->terrain[cell];
            grid->floor_before[row + 1] += terrain == TERRAIN_FLOOR;
            if (terrain == TERRAIN_WALL)
                obstacles_block(&grid->to_sound, column, row);
            if (terrain == TERRAIN_WALL || terrain == TERRAIN_GAP)
                obstacles_block(&grid->to_walkers, column, row);
            if (is_door(terrain) && !grid->doors)
                grid->doors = pool_alloc(pool, grid_cell_count(grid), sizeof(uint32_t));
            if (is_door(terrain) && !grid->doors[cell])
                number_door(pool, grid, cell);
        }
    }
}

bool grid_find_floor(const struct grid *grid, struct point at, struct grid_point *spot) {
    return fixed_abs(at.y) <= OBSTACLES_TOLERANCE_MM &&
           obstacles_snap(&grid->to_walkers, (struct point){at.x, 0, at.z}, spot);
}

bool grid_find_air(const struct grid *grid, struct point at, struct grid_point *spot) {
    return at.y >= -OBSTACLES_TOLERANCE_MM && at.y <= grid->height_mm + OBSTACLES_TOLERANCE_MM &&
           obstacles_snap(&grid->to_sound, at, spot);
}

struct point grid_nearest_in_cell(const struct grid *grid, struct cell cell, struct point at,
                                  int64_t margin_mm) {
    int64_t size = grid->cell_mm;
    int64_t x = cell.column * size;
    int64_t z = cell.row * size;
    return point_make(fixed_clamp(at.x, x + margin_mm, x + size - margin_mm), at.y,
                      fixed_clamp(at.z, z + margin_mm, z + size - margin_mm));
}

struct point grid_random_in_cell(const struct grid *grid, struct cell cell, struct random *random) {
    int64_t size = grid->cell_mm;
    int64_t x = cell.column * size + random_between(random, 1, size - 1);
    int64_t z = cell.row * size + random_between(random, 1, size - 1);
    return point_make(x, 0, z);
}

bool grid_random_floor(const struct grid *grid, struct random *random, struct point *at) {
    if (!grid->floor_before[grid->rows])
        return false;
    uint64_t chosen = random_below(random, grid->floor_before[grid->rows]);
    struct cell cell = {0, 0};
    for (int32_t step = GRID_SIDE_LIMIT / 2; step; step /= 2)
        if (cell.row + step < grid->rows && grid->floor_before[cell.row + step] <= chosen)
            cell.row += step;
    const uint8_t *terrain = grid->terrain + (size_t)cell.row * (size_t)grid->columns;
    for (uint64_t passed = grid->floor_before[cell.row];; cell.column++) {
        passed += terrain[cell.column] == TERRAIN_FLOOR;
        if (passed > chosen)
            break;
    }
    *at = grid_random_in_cell(grid, cell, random);
    return true;
}
