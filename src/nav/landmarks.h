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

/* Written out in vectors, since compilers do not reliably find them here. */
typedef int32_t landmark_lanes __attribute__((vector_size(16)));

static inline landmark_lanes landmarks_greater(landmark_lanes a, landmark_lanes b) {
    return a ^ ((a ^ b) & (b > a));
}

static inline landmark_lanes landmarks_gaps(const int32_t *a, const int32_t *b) {
    landmark_lanes gaps =
        (landmark_lanes){a[0], a[1], a[2], a[3]} - (landmark_lanes){b[0], b[1], b[2], b[3]};
    return (gaps ^ (gaps < 0)) - (gaps < 0);
}

static inline int64_t landmarks_bound(const struct landmark_costs *a,
                                      const struct landmark_costs *b) {
    _Static_assert(LANDMARK_COUNT == 16, "four vectors of four");
    landmark_lanes most = landmarks_greater(
        landmarks_greater(landmarks_gaps(a->to, b->to), landmarks_gaps(a->to + 4, b->to + 4)),
        landmarks_greater(landmarks_gaps(a->to + 8, b->to + 8),
                          landmarks_gaps(a->to + 12, b->to + 12)));
    most = landmarks_greater(most, (landmark_lanes){most[2], most[3], most[0], most[1]});
    return fixed_max(most[0], most[1]);
}

#endif
