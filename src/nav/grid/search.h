/* The optimal grid path between two cells: A* on the subgoal graph, guided by landmarks. */
#ifndef TROUPE_NAV_GRID_SEARCH_H
#define TROUPE_NAV_GRID_SEARCH_H

#include "base/frontier.h"
#include "nav/grid/landmarks.h"

/* A grid path that goes from each of its cells diagonally, and then straight, to the next. */
struct grid_path {
    struct cell *items;
    size_t count, capacity;
};

struct search {
    struct pool *pool;
    struct graph graph;
    struct landmark_costs *landmarks; /* or NULL */
    struct visit *visits;             /* by node */
    /* Of one question: */
    uint32_t question;
    struct cell goal;
    struct landmark_costs goal_costs;
    struct graph_links entries, exits;
    struct frontier frontier;
    VEC(uint32_t) ties; /* open nodes whose estimate is `estimate` */
    int64_t estimate;   /* the least of any open node */
    int64_t best;       /* the cost of the best whole path so far */
    uint32_t last;      /* that path's last node */
};

void search_prepare(struct pool *pool, const struct obstacles *obstacles, struct search *search);
/* The cells must be on one island. */
void search_path(struct search *search, struct cell start, struct cell goal,
                 struct grid_path *path);

#endif
