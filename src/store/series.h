/* Series: values over time, kept in a spool and found by binary search. A series has a name, items
 * in order of time, and child series in order of name. It is drafted in memory, and once written it
 * never changes. */
#pragma once

#include "base/arena.h"
#include "base/map.h"
#include "store/spool.h"

/* Consecutive things in the spool. */
struct spooled {
    uint64_t offset, count;
};

struct series_item {
    int64_t from_us, to_us; /* both included */
    int64_t reach_us;       /* the latest `to_us` of this item and those before it */
    struct spooled value;
};

/* All zeroes is an empty series. */
struct series {
    struct spooled name, items, children;
};

/* ---- Writing, inside the pool's pool_run. Initialise the root with zeroes. */

struct series_draft {
    const char *name;
    VEC(struct series_item) items;
    VEC(struct series_draft *) children;
    struct map children_by_name;
};

/* Returns the child of that name, adding it if it is new. */
struct series_draft *series_draft_child(struct pool *pool, struct series_draft *parent,
                                        const char *name);
/* Items may come in any order. Those of one time keep theirs. */
void series_draft_add(struct pool *pool, struct spool *spool, struct series_draft *draft,
                      int64_t from_us, int64_t to_us, struct span value);
/* Frees all that the draft holds, and leaves it empty. */
struct series series_write(struct pool *pool, struct spool *spool, struct series_draft *draft);

/* ---- Reading. Those that take an arena need its pool's pool_run. */

struct series series_child(struct spool *spool, struct series parent, uint64_t index);
/* Returns whether there is a child of that name. */
bool series_find(struct spool *spool, struct series parent, const char *name, struct series *child);
const char *series_name(struct spool *spool, struct series series, struct arena *arena);

/* Returns how many of the items begin at or before a time. */
uint64_t series_count_begun(struct spool *spool, struct series series, int64_t at_us);
struct series_item series_item(struct spool *spool, struct series series, uint64_t index);
struct span series_value(struct spool *spool, struct series_item item, struct arena *arena);
