/* A block is one convex obstacle in the ground plane: a solid's footprint, or a rectangle of a
 * grid's blocked cells. */
#pragma once

#include "nav/flat/unit.h"
#include "world/solid.h"

enum { BLOCK_CORNERS = 4 };

struct block {
    struct point2 corners[BLOCK_CORNERS]; /* the inside is left of each edge */
    const struct solid *solid;            /* or NULL */
};

struct blocks {
    struct block *items;
    size_t count, capacity;
};

static inline struct point2 block_corner_after(const struct block *block, size_t corner) {
    return block->corners[(corner + 1) % BLOCK_CORNERS];
}

/* Returns the outward normal of the edge that starts at a corner. */
static inline struct unit block_normal(const struct block *block, size_t corner) {
    return unit_right(
        unit_from_to(block->corners[corner % BLOCK_CORNERS], block_corner_after(block, corner)));
}

/* Returns whether a point is nearer than `limit_mm` to the segment from a to b. */
bool segment_is_near(struct point2 a, struct point2 b, struct point2 at, int64_t limit_mm);
/* Returns whether a segment meets a block, or comes nearer to it than `limit_mm`. */
bool block_is_near(const struct point2 corners[BLOCK_CORNERS], struct point2 a, struct point2 b,
                   int64_t limit_mm);
/* Returns the point of a block, inside included, that is nearest to `to`. */
struct point2 block_nearest(const struct block *block, struct point2 to);

struct gap {
    struct point2 a, b;
};

/* Returns the shortest segment from one block to another. */
struct gap block_gap(const struct block *a, const struct block *b);
