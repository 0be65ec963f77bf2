/* The cells of a grid that stop something, and exact tests of points and lines against them.
 *
 * Free space is the free cells with their edges and corners, seen from above. Where two blocked
 * cells touch only at a corner (a pinch), that point belongs to the free cell in the later row
 * alone: nothing gets through, in one straight line or in two. */
#ifndef TROUPE_WORLD_GRID_OBSTACLES_H
#define TROUPE_WORLD_GRID_OBSTACLES_H

#include "base/point.h"
#include "world/grid/bitmap.h"

/* Positions are rounded to millimetres, so a point this near to free space counts as in it. */
enum { OBSTACLES_TOLERANCE_MM = 2 };

struct cell {
    int32_t column, row;
};

/* Both corners included. */
struct cell_box {
    struct cell low, high;
};

/* The same bits twice, so that both axes are quick to search. Outside the grid is blocked. */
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

/* At most one cell outside the grid. */
static inline bool obstacles_at(const struct obstacles *obstacles, int32_t column, int32_t row) {
    return bitmap_get(&obstacles->rows, row, column);
}

/* A point in free space, and the free cell that it belongs to. */
struct spot {
    struct point at;
    struct cell cell;
};

/* The nearest spot to any point, if there is one within the tolerance. It keeps the height. */
bool obstacles_snap(const struct obstacles *obstacles, struct point at, struct spot *spot);
/* Whether the line between two points of free space stays in it. */
bool obstacles_clear(const struct obstacles *obstacles, struct point a, struct point b);

#endif
