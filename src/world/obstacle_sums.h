/* A summed-area table of a grid's walls and doors. It tells in four reads whether a box is free of
 * both, so that sight needs no ray for a line inside that box. Demolition only removes walls, so a
 * box that is clear in the level stays clear. */
#pragma once

#include "world/grid.h"

struct obstacle_sums {
    const struct grid *grid; /* NULL for other kinds of level, where no box is known to be clear */
    uint32_t *before; /* for each cell corner, the number of obstacles above and to its left */
};

/* The cells that a point is in or nearly touches, as indexes of cell corners. */
struct corner_box {
    int32_t left, top, right, bottom;
    bool inside; /* whether the box is inside the level; if not, the other members mean nothing */
};

void obstacle_sums_build(struct pool *pool, const struct level *level, struct obstacle_sums *sums);
/* Returns the box around the vertical segment from `at` up to `rise_mm` above it. */
struct corner_box obstacle_sums_box(const struct obstacle_sums *sums, struct point at,
                                    int64_t rise_mm);

/* Returns whether the bounding box of a and b is free of walls and doors. */
static inline bool obstacle_sums_is_clear(const struct obstacle_sums *sums,
                                          const struct corner_box *a, const struct corner_box *b) {
    if (!a->inside || !b->inside)
        return false;
    ptrdiff_t width = sums->grid->columns + 1;
    const uint32_t *top = sums->before + (a->top < b->top ? a->top : b->top) * width;
    const uint32_t *bottom = sums->before + (a->bottom > b->bottom ? a->bottom : b->bottom) * width;
    int32_t left = a->left < b->left ? a->left : b->left;
    int32_t right = a->right > b->right ? a->right : b->right;
    return bottom[right] - bottom[left] == top[right] - top[left];
}
