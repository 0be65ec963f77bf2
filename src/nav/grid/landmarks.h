/* The ALT heuristic for A*. Each node stores its cost from a few far-apart "landmark" nodes of its
 * island. By the triangle inequality, these give a lower bound on the cost between any two cells
 * that is far tighter than the straight-line distance.
 *
 * The bound does not need exact costs. It needs only that the costs at the two ends of a link
 * differ by no more than the link's. A new wall keeps that true. A short cut breaks it, until the
 * lower costs have been spread from there, which may take as long as measuring them did. So they
 * are spread a little at a time, cheapest first, and meanwhile every cost counts as at most the
 * `ceiling` that this has reached. */
#pragma once

#include "nav/grid/graph.h"

enum { LANDMARK_COUNT = 16 };

/* Costs saturate at INT32_MAX, which keeps the heuristic consistent. */
struct landmark_costs {
    int32_t to[LANDMARK_COUNT];
};

struct landmarks {
    struct graph *graph;
    struct landmark_costs *costs; /* by node; NULL if they have not been measured */
    bool *is_unchecked;           /* by node */
    size_t capacity;
    /* Every link that breaks the rule has an end in one of these: */
    VEC(uint32_t) unchecked;
    struct frontier lowered[LANDMARK_COUNT];
    struct landmark_costs ceiling;
    bool has_ceiling;
};

/* Chooses the landmarks and measures every node's costs, unless the graph is so large that it would
 * take too long. */
void landmarks_measure(struct landmarks *landmarks);
/* Returns the costs of a cell, given its links into the graph. */
struct landmark_costs landmarks_through(const struct landmarks *landmarks,
                                        const struct graph_link *first,
                                        const struct graph_link *end);

/* ---- Following edits, in landmark_repair.c. Work is counted in nodes visited. */

/* Takes note of the graph's latest edit. Call landmarks_repair before the next use. */
void landmarks_note_edit(struct landmarks *landmarks);
/* Does about this much of the repair that is due, and updates the ceiling. */
void landmarks_repair(struct landmarks *landmarks, int64_t work);

static inline struct landmark_costs landmarks_lesser(const struct landmark_costs *a,
                                                     const struct landmark_costs *b) {
    struct landmark_costs lesser;
    for (size_t slot = 0; slot < LANDMARK_COUNT; slot++)
        lesser.to[slot] = a->to[slot] < b->to[slot] ? a->to[slot] : b->to[slot];
    return lesser;
}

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
