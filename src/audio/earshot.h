/* Earshot: a spatial index that finds the sounds whose range covers a point, at no
 * cost for those far away. Each sound is stored in the finest of several grids whose cells are at
 * least twice its range across. So a query looks in four cells of each grid in use. */
#pragma once

#include "base/map.h"
#include "base/point.h"

enum { EARSHOT_GRIDS = 20 };

/* All zeroes is an entry that is not in the index. */
struct earshot_entry {
    struct point at;
    int64_t range_mm;
    struct list *cell;
    struct link in_cell;
};

/* Initialise as (struct earshot){.pool = pool}. */
struct earshot {
    struct pool *pool;
    struct map cells;
    size_t counts[EARSHOT_GRIDS];
};

/* Adds an entry, or moves one that is in the index already. */
void earshot_put(struct earshot *earshot, struct earshot_entry *entry, struct point at,
                 int64_t range_mm);
void earshot_remove(struct earshot *earshot, struct earshot_entry *entry);
/* Calls `visit` for each entry whose range covers `ear`. */
void earshot_visit(const struct earshot *earshot, struct point ear,
                   void (*visit)(void *context, struct earshot_entry *entry), void *context);
