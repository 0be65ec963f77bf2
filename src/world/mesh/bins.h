/* A uniform spatial grid over rectangles, for finding those that may contain a point. */
#pragma once

#include "base/pool.h"
#include "world/plane.h"

struct bin_entry {
    struct rectangle bounds;
    uint32_t item;
};

/* The cells' lists are in a bin_numbers array, which many grids can share. From index `first`, that
 * array has the start of each cell's list, and then the end of the last list. */
struct bins {
    struct point2 origin;
    uint16_t columns, rows;
    uint8_t shift; /* a cell is 1 << shift millimetres wide */
    uint32_t first;
};

typedef VEC(uint32_t) bin_numbers;

struct bin_list {
    const uint32_t *next, *end;
};

/* Builds a grid that covers `bounds`, with about `density` cells for each entry. */
struct bins bins_make(struct pool *pool, bin_numbers *numbers, struct rectangle bounds,
                      const struct bin_entry *entries, size_t count, int64_t density);

/* Returns a column or row. A position outside the grid gets the nearest one. */
static inline int32_t bins_cell(int32_t offset_mm, uint8_t shift, int32_t count) {
    return offset_mm < 0 ? 0 : (int32_t)fixed_min(offset_mm >> shift, count - 1);
}

/* Returns the columns and rows that a rectangle touches. */
static inline struct rectangle bins_cells(const struct bins *bins, struct rectangle box) {
    return (struct rectangle){
        {bins_cell(box.x.least - bins->origin.x, bins->shift, bins->columns),
         bins_cell(box.x.greatest - bins->origin.x, bins->shift, bins->columns)},
        {bins_cell(box.z.least - bins->origin.z, bins->shift, bins->rows),
         bins_cell(box.z.greatest - bins->origin.z, bins->shift, bins->rows)}};
}

static inline struct bin_list bins_list(const struct bins *bins, const uint32_t *numbers,
                                        int32_t column, int32_t row) {
    const uint32_t *start = &numbers[bins->first + (uint32_t)(row * bins->columns + column)];
    return (struct bin_list){numbers + start[0], numbers + start[1]};
}

static inline struct bin_list bins_at(const struct bins *bins, const uint32_t *numbers,
                                      struct point2 at) {
    return bins_list(bins, numbers, bins_cell(at.x - bins->origin.x, bins->shift, bins->columns),
                     bins_cell(at.z - bins->origin.z, bins->shift, bins->rows));
}

/* NOLINTBEGIN(bugprone-macro-parentheses): declarations */
#define AREA_EACH(column, row, cells)                                                              \
    for (int32_t row = (cells).z.least; (row) <= (cells).z.greatest; (row)++)                      \
        for (int32_t column = (cells).x.least; (column) <= (cells).x.greatest; (column)++)
/* NOLINTEND(bugprone-macro-parentheses) */
