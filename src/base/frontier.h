/* The open nodes of a search: a heap of single words, ordered by (cost, node).
 *
 * It is most of a search's time, so unlike base/heap.h it keeps no places. A node is pushed again
 * when its cost falls, and the search skips the stale entry. */
#ifndef TROUPE_BASE_FRONTIER_H
#define TROUPE_BASE_FRONTIER_H

#include "base/pool.h"

#include <stdint.h>

/* A cost has the rest of the word. */
enum { FRONTIER_NODE_BITS = 24 };

struct frontier {
    uint64_t *items;
    size_t count, capacity;
};

static inline void frontier_raise(struct frontier *frontier, size_t place, uint64_t entry) {
    for (; place && frontier->items[(place - 1) / 2] > entry; place = (place - 1) / 2)
        frontier->items[place] = frontier->items[(place - 1) / 2];
    frontier->items[place] = entry;
}

static inline void frontier_push(struct pool *pool, struct frontier *frontier, int64_t cost,
                                 uint32_t node) {
    uint64_t entry = (uint64_t)cost << FRONTIER_NODE_BITS | node;
    VEC_PUSH(pool, frontier, entry);
    frontier_raise(frontier, frontier->count - 1, entry);
}

/* It must not be empty. The hole goes all the way down first, which needs no unpredictable jump. */
static inline uint32_t frontier_pop(struct frontier *frontier, int64_t *cost) {
    uint64_t *items = frontier->items;
    uint64_t least = items[0];
    size_t count = --frontier->count;
    size_t place = 0;
    for (size_t child = 1; child < count; place = child, child = 2 * child + 1) {
        child += items[child + 1] < items[child];
        items[place] = items[child];
    }
    frontier_raise(frontier, place, items[count]);
    *cost = (int64_t)(least >> FRONTIER_NODE_BITS);
    return (uint32_t)(least & ((1U << FRONTIER_NODE_BITS) - 1));
}

#endif
