/* Each node's exact cost to a few far-apart nodes of its island. By the triangle inequality these
 * bound the cost between any two places from below, far better than a straight line does. */
#ifndef TROUPE_NAV_GRID_LANDMARKS_H
#define TROUPE_NAV_GRID_LANDMARKS_H

#include "nav/grid/graph.h"

enum { LANDMARK_COUNT = 16 };

/* They stop at INT32_MAX, which keeps the bound consistent. */
struct landmark_costs {
    int32_t to[LANDMARK_COUNT];
};

/* One for each node, or NULL for a graph so large that they would take too long to work out. */
struct landmark_costs *landmarks_measure(struct pool *pool, const struct graph *graph);
/* The costs of the cell that has these links. */
struct landmark_costs landmarks_through(const struct landmark_costs *costs,
                                        const struct graph_links *links);

/* Written in vectors, since compilers do not reliably find them here. None is passed to a function,
 * which 32-bit x86 has no agreed way to do. */
static inline int64_t landmarks_bound(const struct landmark_costs *a,
                                      const struct landmark_costs *b) {
    typedef int32_t lanes __attribute__((vector_size(16)));
    lanes most = {0};
#pragma GCC unroll 4
    for (size_t i = 0; i < LANDMARK_COUNT; i += 4) {
        lanes gaps = (lanes){a->to[i], a->to[i + 1], a->to[i + 2], a->to[i + 3]} -
                     (lanes){b->to[i], b->to[i + 1], b->to[i + 2], b->to[i + 3]};
        gaps = (gaps ^ (gaps < 0)) - (gaps < 0);
        most ^= (most ^ gaps) & (gaps > most);
    }
    return fixed_max(fixed_max(most[0], most[1]), fixed_max(most[2], most[3]));
}

#endif
