/* A* on the subgoal graph.
 *
 * The heuristic is consistent, so a node's cost is final when the node is expanded. A link is
 * pruned only if every path that takes it from there could be made strictly shorter, so ties are
 * harmless. A node's state is stamped with the query's number, so no query affects another. */
#include "nav/grid/search.h"

#include <string.h>

#define NO_NODE UINT32_MAX

struct node_state {
    int64_t cost;
    uint32_t remaining; /* a lower bound */
    uint32_t query;
    uint32_t parent;
    uint8_t moves; /* of the link from the parent */
    bool is_exit, expanded;
};

void search_prepare(struct pool *pool, const struct obstacles *obstacles,
                    struct grid_search *search) {
    *search = (struct grid_search){.pool = pool};
    graph_build(pool, obstacles, &search->graph);
    search->landmarks = landmarks_measure(pool, &search->graph);
    search->visits = pool_alloc(pool, search->graph.node_count, sizeof(struct node_state));
}

static uint32_t remaining_from(const struct grid_search *search, uint32_t node) {
    int64_t open = graph_open_cost(graph_cell(&search->graph, node), search->goal);
    if (!search->landmarks)
        return (uint32_t)open;
    return (uint32_t)fixed_max(open,
                               landmarks_bound(&search->landmarks[node], &search->goal_costs));
}

static inline struct node_state *visit_of(struct grid_search *search, uint32_t node) {
    struct node_state *visit = &search->visits[node];
    if (visit->query != search->query)
        *visit = (struct node_state){
            .cost = INT64_MAX, .remaining = remaining_from(search, node), .query = search->query};
    return visit;
}

static inline void follow(struct grid_search *search, uint32_t parent, int64_t parent_cost,
                          struct graph_link link) {
    struct node_state *visit = visit_of(search, link.node);
    int64_t cost = parent_cost + link.cost;
    if (cost >= visit->cost)
        return;
    visit->cost = cost;
    visit->parent = parent;
    visit->moves = link.moves;
    int64_t estimate = cost + visit->remaining;
    if (estimate == search->estimate)
        VEC_PUSH(search->pool, &search->ties, link.node);
    else
        frontier_push(search->pool, &search->frontier, estimate, link.node);
}

/* Rotates every direction of a set by `eighths` * 45 degrees. */
static unsigned turned(unsigned directions, unsigned eighths) {
    return (directions << eighths | directions >> (DIRECTION_COUNT - eighths)) & ALL_DIRECTIONS;
}

/* Returns the moves that may follow a link. A link's moves can come in any order, so each must be
 * compatible with every move of the link before. An optimal path turns by at most 45 degrees, or by
 * 90 between two straight moves around a corner. */
static unsigned onward_moves(unsigned arrival, unsigned corners) {
    const unsigned straight_directions = 0x55;
    unsigned straight = arrival & straight_directions;
    unsigned diagonal = arrival & ~straight_directions;
    unsigned after_straight = straight | turned(straight, 1) | turned(straight, 7) |
                              turned(turned(straight, 3) & corners, 7) |
                              turned(turned(straight, 5) & corners, 1);
    unsigned after_diagonal = diagonal | turned(diagonal, 1) | turned(diagonal, 7);
    return (straight ? after_straight : ALL_DIRECTIONS) &
           (diagonal ? after_diagonal : ALL_DIRECTIONS);
}

static void expand(struct grid_search *search, uint32_t node) {
    struct node_state *visit = &search->visits[node];
    if (visit->expanded)
        return;
    visit->expanded = true;
    const struct graph *graph = &search->graph;
    int64_t cost = visit->cost;
    if (visit->is_exit) {
        int64_t whole = cost + graph_open_cost(graph_cell(graph, node), search->goal);
        if (whole < search->best) {
            search->best = whole;
            search->last = node;
        }
    }
    unsigned barred = ~onward_moves(visit->moves, graph->nodes[node].corners);
    const struct graph_link *links = graph->links.items; /* NULL if no node has any */
    for (uint32_t i = graph->nodes[node].first_link, end = graph->nodes[node + 1].first_link;
         i < end; i++)
        if (!(links[i].moves & barred))
            follow(search, node, cost, links[i]);
}

static void begin(struct grid_search *search, struct cell start, struct cell goal) {
    if (++search->query == 0) {
        memset(search->visits, 0, search->graph.node_count * sizeof(struct node_state));
        search->query = 1;
    }
    search->goal = goal;
    search->frontier.count = search->ties.count = 0;
    search->estimate = 0;
    search->best = INT64_MAX;
    graph_enter(search->pool, &search->graph, start, &search->entries);
    graph_enter(search->pool, &search->graph, goal, &search->exits);
    if (search->landmarks)
        search->goal_costs = landmarks_through(search->landmarks, &search->exits);
    for (size_t i = 0; i < search->exits.count; i++)
        visit_of(search, search->exits.items[i].node)->is_exit = true;
    for (size_t i = 0; i < search->entries.count; i++)
        follow(search, NO_NODE, 0, search->entries.items[i]);
}

static void append_nodes(const struct grid_search *search, struct grid_path *path) {
    size_t first = path->count;
    for (uint32_t node = search->last; node != NO_NODE; node = search->visits[node].parent)
        VEC_PUSH(search->pool, path, graph_cell(&search->graph, node));
    for (size_t last = path->count - 1; first < last; first++, last--) {
        struct cell cell = path->items[first];
        path->items[first] = path->items[last];
        path->items[last] = cell;
    }
}

void search_path(struct grid_search *search, struct cell start, struct cell goal,
                 struct grid_path *path) {
    path->count = 0;
    VEC_PUSH(search->pool, path, start);
    if (!graph_direct(&search->graph, start, goal)) {
        begin(search, start, goal);
        while (search->estimate < search->best && (search->ties.count || search->frontier.count))
            expand(search, search->ties.count ? search->ties.items[--search->ties.count]
                                              : frontier_pop(&search->frontier, &search->estimate));
        ENSURE(search->best < INT64_MAX);
        append_nodes(search, path);
    }
    VEC_PUSH(search->pool, path, goal);
}
