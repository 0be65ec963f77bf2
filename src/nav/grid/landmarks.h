/* The ALT heuristic for A*. Each node stores its exact cost to a few far-apart "landmark" nodes of
 * its island. By the triangle inequality, these give a lower bound on the cost between any two
 * cells that is far tighter than the straight-line distance. */
#ifndef TROUPE_NAV_GRID_LANDMARKS_H
#define TROUPE_NAV_GRID_LANDMARKS_H

#include "nav/grid/graph.h"

enum { LANDMARK_COUNT = 16 };

/* Costs saturate at INT32_MAX, which keeps the heuristic consistent. */
struct landmark_costs {
    int32_t to[LANDMARK_COUNT];
};

/* Returns the costs of every node, or NULL if the graph is so large that they would take too
 * long. */
struct landmark_costs *landmarks_measure(struct pool *pool, const struct graph *graph);
/* Returns the costs of a cell, given its links into the graph. */
struct landmark_costs landmarks_through(const struct landmark_costs *costs,
                                        const struct graph_links *links);

/* Returns the lower bound. It uses vector types because compilers do not reliably vectorise it. No
 * vector is passed to a function, since 32-bit x86 has no agreed ABI for that. */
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
