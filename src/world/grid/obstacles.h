/* A set of blocked grid cells, with exact tests of points and segments against it. A grid has one
 * set for walkers and one for sound.
 *
 * Free space is the free cells, including their edges and corners, in the ground plane. A "pinch"
 * is a point where two blocked cells touch only by their corners. It belongs only to the free cell
 * in the later row, so nothing gets through it, either in one straight line or in two. */
#pragma once

#include "base/point.h"
#include "base/pool.h"

#include <stdint.h>

/* ---- A 2D bitmap with one bit for each grid cell, scanned 64 bits at a time. A "line" is a row or
 * a column, and a "place" is a position along a line.
 *
 * Both indexes run from -1 to their count, inclusive. That border is always set, so every scan
 * ends. */

struct bitmap {
    uint64_t *words;
    size_t line_words;
    int32_t lines, places;
};

/* Returns a bitmap in which only the border is set. */
struct bitmap bitmap_create(struct pool *pool, int32_t lines, int32_t places);

/* Returns a line's words. Place p is bit p + 1. */
static inline uint64_t *bitmap_line(const struct bitmap *bitmap, int32_t line) {
    return bitmap->words + (size_t)(line + 1) * bitmap->line_words;
}

static inline bool bitmap_get(const struct bitmap *bitmap, int32_t line, int32_t place) {
    uint32_t bit = (uint32_t)(place + 1);
    return bitmap_line(bitmap, line)[bit / 64] >> bit % 64 & 1;
}

static inline void bitmap_set(struct bitmap *bitmap, int32_t line, int32_t place) {
    uint32_t bit = (uint32_t)(place + 1);
    bitmap_line(bitmap, line)[bit / 64] |= UINT64_C(1) << bit % 64;
}

static inline void bitmap_flip(struct bitmap *bitmap, int32_t line, int32_t place) {
    uint32_t bit = (uint32_t)(place + 1);
    bitmap_line(bitmap, line)[bit / 64] ^= UINT64_C(1) << bit % 64;
}

/* Returns the first set place at or after `place`. */
static inline int32_t bitmap_next(const struct bitmap *bitmap, int32_t line, int32_t place) {
    const uint64_t *words = bitmap_line(bitmap, line);
    uint32_t bit = (uint32_t)(place + 1);
    uint32_t at = bit / 64;
    uint64_t word = words[at] & UINT64_MAX << bit % 64;
    while (!word)
        word = words[++at];
    return (int32_t)at * 64 + __builtin_ctzll(word) - 1;
}

/* Returns the first clear place from `place` to `last`, or else a place beyond `last`. */
static inline int32_t bitmap_next_clear(const struct bitmap *bitmap, int32_t line, int32_t place,
                                        int32_t last) {
    const uint64_t *words = bitmap_line(bitmap, line);
    for (; place <= last; place = (place + 1) | 63) {
        uint64_t clear = ~words[(place + 1) / 64] >> (place + 1) % 64;
        if (clear)
            return place + __builtin_ctzll(clear);
    }
    return place;
}

/* Returns the bits of a line's word for the places in [first, last]. It must have one of them. */
static inline uint64_t bitmap_mask(int32_t word, int32_t first, int32_t last) {
    return UINT64_MAX << fixed_max(first + 1 - word * 64, 0) &
           UINT64_MAX >> fixed_max(word * 64 + 62 - last, 0);
}

/* Returns the last set place at or before `place`. */
static inline int32_t bitmap_previous(const struct bitmap *bitmap, int32_t line, int32_t place) {
    const uint64_t *words = bitmap_line(bitmap, line);
    uint32_t bit = (uint32_t)(place + 1);
    uint32_t at = bit / 64;
    uint64_t word = words[at] & UINT64_MAX >> (63 - bit % 64);
    while (!word)
        word = words[--at];
    return (int32_t)at * 64 + 62 - __builtin_clzll(word);
}

/* Returns whether any place in [first, last] is set. Requires first <= last. */
static inline bool bitmap_any(const struct bitmap *bitmap, int32_t line, int32_t first,
                              int32_t last) {
    const uint64_t *words = bitmap_line(bitmap, line);
    uint32_t low = (uint32_t)(first + 1);
    uint32_t high = (uint32_t)(last + 1);
    uint32_t at = low / 64;
    uint64_t word = words[at] & UINT64_MAX << low % 64;
    for (; at < high / 64; word = words[++at])
        if (word)
            return true;
    return word << (63 - high % 64);
}

/* Positions are rounded to millimetres, so a point this near to free space counts as in it. */
enum { OBSTACLES_TOLERANCE_MM = 2 };

struct cell {
    int32_t column, row;
};

/* A rectangle of cells, including both corners. */
struct cell_box {
    struct cell low, high;
};

static inline struct cell_box cell_box_union(struct cell_box a, struct cell_box b) {
    return (struct cell_box){
        {(int32_t)fixed_min(a.low.column, b.low.column), (int32_t)fixed_min(a.low.row, b.low.row)},
        {(int32_t)fixed_max(a.high.column, b.high.column),
         (int32_t)fixed_max(a.high.row, b.high.row)}};
}

/* A box whose union with any other is that other. */
#define CELL_BOX_EMPTY ((struct cell_box){{INT32_MAX, INT32_MAX}, {-1, -1}})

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

/* Returns the box of all cells. */
static inline struct cell_box obstacles_box(const struct obstacles *obstacles) {
    return (struct cell_box){{0, 0}, {obstacles->rows.places - 1, obstacles->rows.lines - 1}};
}

/* Returns the cells of the grid that are within `margin` cells of a box, along each axis. */
struct cell_box obstacles_box_around(const struct obstacles *obstacles, struct cell_box box,
                                     int32_t margin);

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
