/* The open set of an A* or Dijkstra search: a binary heap of 64-bit words, ordered by (cost, node).
 *
 * The heap takes most of a search's time, so unlike base/heap.h it does not track where each node
 * is. A node is pushed again when its cost falls, and the search skips the stale entry. */
#pragma once

#include "base/pool.h"

#include <stdint.h>

/* An entry is cost << FRONTIER_NODE_BITS | node. */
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

/* Removes and returns the cheapest node. The frontier must not be empty. The hole is moved to the
 * bottom before the last entry is sifted up, which avoids an unpredictable branch. */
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
