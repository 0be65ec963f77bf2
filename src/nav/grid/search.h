/* Finds the optimal cell path, by A* on the subgoal graph with landmarks. */
#pragma once

#include "nav/grid/cells.h"
#include "nav/grid/graph.h"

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
