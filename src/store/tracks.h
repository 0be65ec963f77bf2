/* Tracks: values over time, kept in a spool and found by binary search. A track has a name, items
 * in order of time, and child tracks in order of name. It is drafted in memory, and once written it
 * never changes. */
#pragma once

#include "base/arena.h"
#include "base/map.h"
#include "store/spool.h"

/* Consecutive things in the spool. */
struct spooled {
    uint64_t offset, count;
};

struct track_item {
    int64_t from_us, to_us; /* both included */
    int64_t reach_us;       /* the latest `to_us` of this item and those before it */
    struct spooled value;
};

/* All zeroes is an empty track. */
struct track {
    struct spooled name, items, children;
};

/* ---- Writing, inside the pool's pool_run. Initialise the root with zeroes. */

struct track_draft {
    const char *name;
    VEC(struct track_item) items;
    VEC(struct track_draft *) children;
    struct map children_by_name;
};

/* Returns the child of that name, adding it if it is new. */
struct track_draft *track_draft_child(struct pool *pool, struct track_draft *parent,
                                      const char *name);
/* Items may come in any order. Those of one time keep theirs. */
void track_draft_add(struct pool *pool, struct spool *spool, struct track_draft *draft,
                     int64_t from_us, int64_t to_us, struct span value);
/* Frees all that the draft holds, and leaves it empty. */
struct track track_write(struct pool *pool, struct spool *spool, struct track_draft *draft);

/* ---- Reading. Those that take an arena need its pool's pool_run. */

struct track track_child(struct spool *spool, struct track parent, uint64_t index);
/* Returns whether there is a child of that name. */
bool track_find(struct spool *spool, struct track parent, const char *name, struct track *child);
const char *track_name(struct spool *spool, struct track track, struct arena *arena);

/* Returns how many of the items begin at or before a time. */
uint64_t track_count_begun(struct spool *spool, struct track track, int64_t at_us);
struct track_item track_item(struct spool *spool, struct track track, uint64_t index);
struct span track_value(struct spool *spool, struct track_item item, struct arena *arena);
