/* Finding the sounds whose range covers a point, at no cost for those far away.
 *
 * Each is filed in the finest of several grids whose cells are at least twice its range across, so
 * a point need look in four cells of each grid that is in use. It runs inside pool_run. */
#ifndef TROUPE_AUDIO_EARSHOT_H
#define TROUPE_AUDIO_EARSHOT_H

#include "base/list.h"
#include "base/map.h"
#include "base/point.h"

enum { EARSHOT_GRIDS = 20 };

/* All zeroes is one that is not filed. */
struct earshot_entry {
    struct point at;
    int64_t range_mm;
    struct list *cell;
    struct link in_cell;
};

/* Set `pool`, and zero the rest. */
struct earshot {
    struct pool *pool;
    struct map cells;
    size_t counts[EARSHOT_GRIDS];
};

void earshot_put(struct earshot *earshot, struct earshot_entry *entry, struct point at,
                 int64_t range_mm);
void earshot_remove(struct earshot *earshot, struct earshot_entry *entry);
void earshot_visit(const struct earshot *earshot, struct point ear,
                   void (*visit)(void *context, struct earshot_entry *entry), void *context);

#endif
