/* An intrusive priority queue, ordered by (key, tie), in which any node can be moved or removed.
 * Callers keep that pair unique, so the order is deterministic. A zeroed heap is empty, and a
 * zeroed node is in no heap. */
#pragma once

#include "base/pool.h"

#include <stdint.h>

struct heap_node {
    size_t place; /* index in `entries` + 1, or 0 when in no heap */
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
/* Removes and returns the least node. Returns NULL if there is none with a key up to `limit`. */
struct heap_node *heap_pop(struct heap *heap, int64_t limit);

/* Returns INT64_MAX for an empty heap. */
static inline int64_t heap_least_key(const struct heap *heap) {
    return heap->entries.count ? heap->entries.items[0].key : INT64_MAX;
}
