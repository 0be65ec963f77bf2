/* Finds the optimal cell path, by A* on the subgoal graph with landmarks. Among equally short paths
 * it always chooses the same one, whatever the state of the landmarks and the numbers of nodes. */
#pragma once

#include "nav/grid/cells.h"
#include "nav/grid/landmarks.h"

struct grid_search {
    struct pool *pool;
    struct graph graph;
    struct landmarks landmarks;
    struct node_state *visits; /* by node */
    size_t visit_capacity;
    /* Landmarks are paid for by work, which is counted in nodes visited. */
    int64_t repair_due;     /* to be done before the next search */
    int64_t until_measured; /* searching to be done before they are measured afresh, if outdated */
    bool is_outdated;
    /* The current query: */
    uint32_t query;
    struct cell start, goal;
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
/* Measures the landmarks now. Otherwise that waits until searches have shown a need for them. */
void search_measure(struct grid_search *search);
/* Updates the search after obstacles have changed, all of them within the box. */
void search_edit(struct grid_search *search, struct cell_box changed);
/* Replaces `path` with an optimal one. The two cells must be on the same island. */
void search_path(struct grid_search *search, struct cell start, struct cell goal,
                 struct grid_path *path);
