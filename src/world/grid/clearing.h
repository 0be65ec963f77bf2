/* Which boxes of a grid level have neither wall nor door in them, each answered in four reads. A
 * line within such a box needs no ray. Demolition only takes walls away, so a yes holds for good.
 */
#ifndef TROUPE_WORLD_GRID_CLEARING_H
#define TROUPE_WORLD_GRID_CLEARING_H

#include "base/pool.h"
#include "world/grid/grid.h"

struct clearing {
    const struct grid *grid; /* NULL on any other level, where no box is known to be clear */
    uint32_t *before;        /* for each corner of a cell, the obstacles above and to its left */
};

/* The corners of the cells that a point is in or all but touches. */
struct clearing_box {
    int32_t left, top, right, bottom;
    bool inside; /* the level; if not, the rest means nothing */
};

void clearing_prepare(struct pool *pool, const struct level *level, struct clearing *clearing);
/* For all the points from `at` up to `rise_mm` above it. */
struct clearing_box clearing_around(const struct clearing *clearing, struct point at,
                                    int64_t rise_mm);

/* Whether the least box that holds both is clear. */
static inline bool clearing_spans(const struct clearing *clearing, const struct clearing_box *a,
                                  const struct clearing_box *b) {
    if (!a->inside || !b->inside)
        return false;
    ptrdiff_t width = clearing->grid->columns + 1;
    const uint32_t *top = clearing->before + (a->top < b->top ? a->top : b->top) * width;
    const uint32_t *bottom =
        clearing->before + (a->bottom > b->bottom ? a->bottom : b->bottom) * width;
    int32_t left = a->left < b->left ? a->left : b->left;
    int32_t right = a->right > b->right ? a->right : b->right;
    return bottom[right] - bottom[left] == top[right] - top[left];
}

#endif
