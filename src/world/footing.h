/* The heights at which a walker can stand in each cell of a tile. */
#ifndef TROUPE_WORLD_FOOTING_H
#define TROUPE_WORLD_FOOTING_H

#include "world/floors.h"

/* A tile is worked on with a border of cells, from which edges are worn away. */
enum { FOOTING_BORDER_LIMIT = 9, FOOTING_SIDE = TILE_CELLS + 2 * FOOTING_BORDER_LIMIT };

struct footing {
    int32_t y, ceiling;
    uint8_t lost; /* 0 while it can be used */
    bool lowest;
};

/* Surfaces in one cell with no room for a walker between them. */
struct solid {
    int32_t low, high;
    int32_t floor; /* the highest that is not a wall; INT32_MIN if all are */
    uint32_t below;
};

struct tile_workspace {
    struct pool *pool;
    const struct floors *floors;
    struct area core, window; /* the tile's cells, and those with its border */
    VEC(struct demolition) holes;
    VEC(struct solid) solids; /* from 1 */
    uint32_t top_solids[FOOTING_SIDE * FOOTING_SIDE];
    VEC(struct footing) footings; /* cell by cell, from the top down */
    uint32_t footings_before[FOOTING_SIDE * FOOTING_SIDE + 1];
    VEC(struct patch) patches;
    struct footing *members[TILE_CELLS][TILE_CELLS]; /* of the patch that is growing, by z and x */
};

void footings_find(struct tile_workspace *work, const struct floors *floors, uint32_t tile);

static inline int32_t footing_cell(const struct tile_workspace *work, int32_t x, int32_t z) {
    return (z - work->window.low[AXIS_Z]) * area_side(work->window, AXIS_X) + x -
           work->window.low[AXIS_X];
}

/* The one in a cell that is within a climb of a height, lost or not; or NULL. */
static inline struct footing *footing_near(const struct tile_workspace *work, int32_t cell,
                                           int32_t y) {
    struct footing *footings = work->footings.items;
    int32_t climb = work->floors->climb_mm;
    uint32_t first = work->footings_before[cell];
    uint32_t end = work->footings_before[cell + 1];
    for (uint32_t count = end - first; count > 2; count -= count / 2)
        first += footings[first + count / 2].y > y + climb ? count / 2 : 0;
    while (first < end && footings[first].y > y + climb)
        first++;
    return first < end && footings[first].y >= y - climb ? &footings[first] : NULL;
}

#endif
