/* The connected parts of a grid's floor, which make "unreachable" a look-up. */
#ifndef TROUPE_NAV_GRID_ISLANDS_H
#define TROUPE_NAV_GRID_ISLANDS_H

#include "world/grid/obstacles.h"

/* As many free cells as lie side by side in a row. */
struct run {
    uint16_t first, last;
    uint32_t island;
};

/* Islands are numbered from 0 in reading order. */
struct islands {
    VEC(struct run) runs;  /* in reading order */
    uint32_t *runs_before; /* each row, and then in all */
    VEC(struct cell_box) bounds;
};

void islands_find(struct pool *pool, const struct obstacles *obstacles, struct islands *islands);
/* The first run of the cell's row that ends at or after it; the next row's first if none does. */
uint32_t islands_run_from(const struct islands *islands, struct cell cell);

/* The cell must be free. */
static inline uint32_t islands_at(const struct islands *islands, struct cell cell) {
    return islands->runs.items[islands_run_from(islands, cell)].island;
}

#endif
