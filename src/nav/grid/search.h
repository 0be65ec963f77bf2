/* Path planning on a grid. search.c finds the optimal cell path, by A* on the subgoal graph with
 * landmarks. funnel.c then pulls that path taut. */
#pragma once

#include "nav/grid/graph.h"

/* A cell path. From each cell to the next it moves diagonally, and then straight. */
struct grid_path {
    struct cell *items;
    size_t count, capacity;
};

struct grid_search {
    struct pool *pool;
    struct graph graph;
    struct landmark_costs *landmarks; /* or NULL */
    struct node_state *visits;        /* by node */
    /* The current query: */
    uint32_t query;
    struct cell goal;
    struct landmark_costs goal_costs;
    struct graph_links entries, exits;
    struct frontier frontier;
    VEC(uint32_t) ties; /* open nodes whose estimate equals `estimate` */
    int64_t estimate;   /* the lowest estimate of any open node */
    int64_t best;       /* the cost of the best complete path so far */
    uint32_t last;      /* that path's last node */
};

void search_prepare(struct pool *pool, const struct obstacles *obstacles,
                    struct grid_search *search);
/* Replaces `path` with an optimal one. The two cells must be on the same island. */
void search_path(struct grid_search *search, struct cell start, struct cell goal,
                 struct grid_path *path);

/* ---- String pulling: shortening a cell path to straight legs between the corners of obstacles. */

/* Initialise `pool` and `obstacles`; the other members start as zero. */
struct grid_funnel {
    struct pool *pool;
    const struct obstacles *obstacles;
    VEC(struct row_gate) gates;
    struct grid_path trace;
    VEC(struct point) points; /* the result */
};

/* Fills in `points`. The path must be optimal, with `from` in its first cell and `to` in its
 * last. */
void grid_funnel_pull(struct grid_funnel *funnel, const struct grid_path *path, struct point from,
                      struct point to);
