/* A 2D bitmap with one bit for each grid cell, scanned 64 bits at a time. A "line" is a row or a
 * column, and a "place" is a position along a line.
 *
 * Both indexes run from -1 to their count, inclusive. That border is always set, so every scan
 * ends. */
#ifndef TROUPE_WORLD_GRID_BITMAP_H
#define TROUPE_WORLD_GRID_BITMAP_H

#include "base/pool.h"

#include <stdint.h>

struct bitmap {
    uint64_t *words;
    size_t line_words;
    int32_t lines, places;
};

/* Returns a bitmap in which only the border is set. */
struct bitmap bitmap_create(struct pool *pool, int32_t lines, int32_t places);
struct bitmap bitmap_copy(struct pool *pool, const struct bitmap *bitmap);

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

#endif
