/* Islands: the connected components of a grid's floor. They turn "is it reachable?" into a
 * look-up.
 *
 * The grid is cut into square tiles, and each tile's floor into connected parts. An edit divides
 * only its own tiles again. The parts are then joined across the seams between tiles, which takes
 * time for each part, not for each cell. */
#pragma once

#include "world/grid.h"

struct islands {
    struct pool *pool;
    const struct obstacles *obstacles;
    struct island_tile *tiles; /* in row order */
    int32_t tile_columns, tile_rows;
    VEC(uint32_t) of_part;       /* the island of each part of each tile */
    VEC(struct cell_box) bounds; /* by island */
    struct tile_scratch *scratch;
};

void islands_find(struct pool *pool, const struct obstacles *obstacles, struct islands *islands);
/* Takes note that obstacles have changed within a box. Call islands_join before the next query. */
void islands_edit(struct islands *islands, struct cell_box changed);
void islands_join(struct islands *islands);

/* Returns the island of a free cell. Islands are numbered from 0, and anew after an edit. */
uint32_t islands_at(const struct islands *islands, struct cell cell);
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
