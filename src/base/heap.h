/* An intrusive priority queue, ordered by (key, tie). Callers keep that pair unique, which makes
 * the order total. All zeroes is an empty heap, or a node that is in none. */
#ifndef TROUPE_BASE_HEAP_H
#define TROUPE_BASE_HEAP_H

#include "base/pool.h"

#include <stdint.h>

struct heap_node {
    size_t place; /* index + 1 */
};

struct heap_entry {
    int64_t key, tie;
    struct heap_node *node;
};

struct heap {
    VEC(struct heap_entry) entries;
};

/* Inserts the node, or moves it if it is already there. */
void heap_set(struct pool *pool, struct heap *heap, struct heap_node *node, int64_t key,
              int64_t tie);
/* Does nothing to a node that is in no heap. */
void heap_remove(struct heap *heap, struct heap_node *node);
/* Removes and returns the least node, unless its key is above `limit`. */
struct heap_node *heap_pop(struct heap *heap, int64_t limit);

/* INT64_MAX when empty. */
static inline int64_t heap_least_key(const struct heap *heap) {
    return heap->entries.count ? heap->entries.items[0].key : INT64_MAX;
}

#endif
