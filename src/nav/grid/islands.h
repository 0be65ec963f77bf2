/* Islands: the connected components of a grid's floor. They turn "is it reachable?" into a
 * look-up. */
#pragma once

#include "world/grid.h"

/* A maximal run of free cells in a row. */
struct cell_run {
    uint16_t first, last;
    uint32_t island;
};

/* Islands are numbered from 0, in row order. */
struct islands {
    VEC(struct cell_run) runs; /* in row order */
    uint32_t *runs_before;     /* index of each row's first run, and then the total */
    VEC(struct cell_box) bounds;
};

void islands_find(struct pool *pool, const struct obstacles *obstacles, struct islands *islands);
/* Returns the first run of the cell's row that ends at or after the cell, or else the next row's
 * first. */
uint32_t islands_run_from(const struct islands *islands, struct cell cell);

/* Returns the island of a free cell. */
static inline uint32_t islands_at(const struct islands *islands, struct cell cell) {
    return islands->runs.items[islands_run_from(islands, cell)].island;
}

/* Returns the least box that holds an island. */
struct cell_box islands_bounds(const struct islands *islands, uint32_t island);

/* An iterator over an island's runs in a box, in row order and clipped to that box. */
struct run_scan {
    const struct islands *islands;
    uint32_t island;
    struct cell_box box;
    struct cell first; /* the first cell of the current run */
    int32_t length;
};

/* The box must be within the grid, or empty. */
static inline struct run_scan islands_scan(const struct islands *islands, uint32_t island,
                                           struct cell_box box) {
    return (struct run_scan){islands, island, box, box.low, 0};
}

/* Moves to the next run, at first to the first. Returns false if there is none. */
bool islands_scan_next(struct run_scan *scan);
