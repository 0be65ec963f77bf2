/* A grid of the places that entities are about to pass through, to find the pairs that may come
 * within a distance. Each swath is at most a cell wide, and is listed in the cell of its least X
 * and Z. */
#pragma once

#include "sim/invariants/forecast.h"

struct swath {
    struct hull hull; /* from when it was made until the end of the leg */
    struct link in_cell;
    struct swath_cell *cell; /* NULL while it is in no grid */
    struct leg leg;
};

/* Set `pool` and `within_mm`; the rest starts as zero. Remove every swath before swaths_release. */
struct swaths {
    struct pool *pool;
    int64_t within_mm;
    struct map cells;
};

/* Returns a swath that starts now, and is in no grid. */
struct swath swath_make(const struct swaths *grid, const struct sim *sim,
                        const struct locus *locus);
void swaths_add(struct swaths *grid, struct swath *swath);
/* Does nothing to a swath that is in no grid. */
void swaths_remove(struct swaths *grid, struct swath *swath);
/* Calls `visit` for each swath that may be within the distance of `hull`, until it returns true.
 * Returns that swath or NULL. The next search tries that one last. */
struct swath *swaths_find(struct swaths *grid, const struct hull *hull,
                          bool (*visit)(void *context, struct swath *swath), void *context);
void swaths_release(struct swaths *grid);
