/* Each node's exact cost to a few far-apart nodes of its island. By the triangle inequality these
 * bound the cost between any two places from below, far better than a straight line does. */
#ifndef TROUPE_NAV_LANDMARKS_H
#define TROUPE_NAV_LANDMARKS_H

#include "nav/graph.h"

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

static inline int32_t landmarks_bound(const struct landmark_costs *a,
                                      const struct landmark_costs *b) {
    int32_t bound = 0;
    for (size_t i = 0; i < LANDMARK_COUNT; i++) {
        int32_t difference = a->to[i] - b->to[i];
        difference = difference < 0 ? -difference : difference;
        bound = difference > bound ? difference : bound;
    }
    return bound;
}

#endif
