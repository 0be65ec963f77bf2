/* A set of blocked grid cells, with exact tests of points and segments against it. A grid has one
 * set for walkers and one for sound.
 *
 * Free space is the free cells, including their edges and corners, in the ground plane. A "pinch"
 * is a point where two blocked cells touch only by their corners. It belongs only to the free cell
 * in the later row, so nothing gets through it, either in one straight line or in two. */
#ifndef TROUPE_WORLD_GRID_OBSTACLES_H
#define TROUPE_WORLD_GRID_OBSTACLES_H

#include "base/point.h"
#include "world/grid/bitmap.h"

/* Positions are rounded to millimetres, so a point this near to free space counts as in it. */
enum { OBSTACLES_TOLERANCE_MM = 2 };

struct cell {
    int32_t column, row;
};

/* A rectangle of cells, including both corners. */
struct cell_box {
    struct cell low, high;
};

/* The same bits by rows and by columns, so that both axes scan quickly. Everything outside the grid
 * is blocked. */
struct obstacles {
    struct bitmap rows, columns;
    int32_t cell_mm;
};

struct obstacles obstacles_create(struct pool *pool, int32_t columns, int32_t rows,
                                  int32_t cell_mm);
struct obstacles obstacles_copy(struct pool *pool, const struct obstacles *obstacles);
void obstacles_put(struct obstacles *obstacles, struct cell cell, bool blocked);

static inline void obstacles_block(struct obstacles *obstacles, int32_t column, int32_t row) {
    bitmap_set(&obstacles->rows, row, column);
    bitmap_set(&obstacles->columns, column, row);
}

/* Returns whether a cell is blocked. It may be at most one cell outside the grid. */
static inline bool obstacles_at(const struct obstacles *obstacles, int32_t column, int32_t row) {
    return bitmap_get(&obstacles->rows, row, column);
}

/* A point in free space, and the free cell that it belongs to. */
struct grid_point {
    struct point at;
    struct cell cell;
};

/* Finds the point of free space nearest to `at`, at the same y. Returns false if there is none
 * within the tolerance. */
bool obstacles_snap(const struct obstacles *obstacles, struct point at, struct grid_point *spot);
/* Returns whether the segment between two points of free space stays in free space. */
bool obstacles_clear(const struct obstacles *obstacles, struct point a, struct point b);

#endif
