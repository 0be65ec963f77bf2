/* The subgoal graph of a grid (Uras, Koenig and Hernandez, 2013).
 *
 * A node is a free cell diagonally next to a convex corner. Two cells are linked if every path
 * between them that would be shortest on an empty grid is free and meets no other node. Between any
 * two connected cells, some optimal path is then either such a direct path or a chain of links. */
#pragma once

#include "base/frontier.h"
#include "world/grid/obstacles.h"

/* The ratio of the costs is within 2e-9 of sqrt(2), so it takes millions of diagonal moves to
 * prefer a path that is 0.01 cell longer. A path's cost and a node's number share 64 bits. */
enum { STRAIGHT_COST = 13860, DIAGONAL_COST = 19601, NODE_BITS = FRONTIER_NODE_BITS };

/* Directions are numbered in steps of 45 degrees; the even ones are straight. A set of directions
 * is a bit mask. */
enum { DIRECTION_COUNT = 8, ALL_DIRECTIONS = 0xff };

struct graph_link {
    uint32_t node : NODE_BITS;
    uint32_t moves : DIRECTION_COUNT; /* the one or two directions that the link is made of */
    uint32_t cost;
};

struct graph_node {
    uint16_t column, row;
    uint32_t first_link;
    uint8_t corners; /* the diagonal directions in which the next cell is blocked */
};

struct graph_links {
    struct graph_link *items;
    size_t count, capacity;
};

struct graph {
    const struct obstacles *obstacles;
    struct obstacles stops;   /* obstacles and nodes */
    uint32_t *nodes_before;   /* for each word of stops.rows, the number of nodes before it */
    struct graph_node *nodes; /* in row order, plus a sentinel that ends the last node's links */
    uint32_t node_count;
    struct graph_links links;
};

void graph_build(struct pool *pool, const struct obstacles *obstacles, struct graph *graph);
/* Replaces `links` with the links from a free cell into the graph. A cell that is itself a node
 * gets one link, with no moves. */
void graph_enter(struct pool *pool, const struct graph *graph, struct cell cell,
                 struct graph_links *links);
/* Returns whether b can be reached from a by moving diagonally and then straight. */
bool graph_direct(const struct graph *graph, struct cell a, struct cell b);

static inline struct cell graph_cell(const struct graph *graph, uint32_t node) {
    return (struct cell){graph->nodes[node].column, graph->nodes[node].row};
}

/* Returns the octile distance: the cost between two cells on an empty grid. */
static inline int64_t graph_open_cost(struct cell a, struct cell b) {
    int64_t columns = fixed_abs(a.column - b.column);
    int64_t rows = fixed_abs(a.row - b.row);
    return fixed_max(columns, rows) * STRAIGHT_COST +
           fixed_min(columns, rows) * (DIAGONAL_COST - STRAIGHT_COST);
}

/* ---- The ALT heuristic for A*. Each node stores its exact cost to a few far-apart "landmark"
 * nodes of its island. By the triangle inequality, these give a lower bound on the cost between any
 * two cells that is far tighter than the straight-line distance. */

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
