/* A* on the subgoal graph.
 *
 * The heuristic is consistent, so a node's cost is final when the node is expanded. A link is
 * pruned only if every path that takes it from there could be made strictly shorter, so ties are
 * harmless. A node's state is stamped with the query's number, so no query affects another.
 *
 * The search goes on until it has expanded every node of every optimal path. Each of those then has
 * been offered all its optimal parents, and has chosen one by their cells alone. */
#include "nav/grid/search.h"

#include <string.h>

enum {
    /* Enough to finish the repair after most edits that open no long short cut. */
    REPAIR_FOR_AN_EDIT = 2048,
    /* A search that expands more than this, plus a few times its path, was poorly guided. It pays
     * for repair in proportion, so repair never costs much more than going without it has. */
    EXPANSIONS_ALLOWED = 256,
    EXPANSIONS_FOR_A_PATH_NODE = 4,
    REPAIR_FOR_AN_EXPANSION = 2,
    /* Searching, in visits to every node, that pays for measuring at first and again. */
    FLOODS_BEFORE_MEASURING = LANDMARK_COUNT / 2,
    FLOODS_BEFORE_MEASURING_AGAIN = 8 * LANDMARK_COUNT,
};

enum { LINK_BATCH = 64 };

struct node_state {
    int64_t cost;
    uint32_t remaining; /* a lower bound */
    uint32_t query;
    uint32_t parent;
    uint8_t moves; /* of the link that first gave this cost */
    bool is_exit, expanded;
};

void search_prepare(struct pool *pool, const struct obstacles *obstacles,
                    struct grid_search *search) {
    *search = (struct grid_search){.pool = pool};
    graph_build(pool, obstacles, &search->graph);
    search->landmarks.graph = &search->graph;
    search->visit_capacity = search->graph.nodes.capacity;
    search->visits = pool_alloc(pool, search->visit_capacity, sizeof(struct node_state));
    search->until_measured = FLOODS_BEFORE_MEASURING * (int64_t)search->graph.nodes.count;
    search->is_outdated = true;
}

void search_measure(struct grid_search *search) {
    landmarks_measure(&search->landmarks);
    search->until_measured = FLOODS_BEFORE_MEASURING_AGAIN * (int64_t)search->graph.nodes.count;
    search->is_outdated = false;
}

void search_edit(struct grid_search *search, struct cell_box changed) {
    graph_edit(&search->graph, changed);
    if (search->visit_capacity < search->graph.nodes.capacity) {
        search->visits = graph_grow_array(&search->graph, search->visits, search->visit_capacity,
                                          sizeof(struct node_state));
        search->visit_capacity = search->graph.nodes.capacity;
    }
    if (search->landmarks.costs)
        landmarks_note_edit(&search->landmarks);
    search->repair_due += REPAIR_FOR_AN_EDIT;
    search->is_outdated = true;
}

static void tend_landmarks(struct grid_search *search) {
    if (search->is_outdated && search->until_measured < 0)
        search_measure(search);
    if (search->landmarks.has_ceiling && search->repair_due)
        landmarks_repair(&search->landmarks, search->repair_due);
    search->repair_due = 0;
}

static void count_work(struct grid_search *search, int64_t expansions, size_t path_nodes) {
    int64_t excess =
        expansions - EXPANSIONS_ALLOWED - EXPANSIONS_FOR_A_PATH_NODE * (int64_t)path_nodes;
    search->repair_due = REPAIR_FOR_AN_EXPANSION * fixed_max(excess, 0);
    if (search->is_outdated)
        search->until_measured -= expansions;
}

static uint32_t remaining_from(const struct grid_search *search, uint32_t node) {
    const struct landmarks *landmarks = &search->landmarks;
    int64_t open = graph_open_cost(graph_cell(&search->graph, node), search->goal);
    if (!landmarks->costs)
        return (uint32_t)open;
    const struct landmark_costs *costs = &landmarks->costs[node];
    struct landmark_costs capped;
    if (landmarks->has_ceiling) {
        capped = landmarks_lesser(costs, &landmarks->ceiling);
        costs = &capped;
    }
    return (uint32_t)fixed_max(open, landmarks_bound(costs, &search->goal_costs));
}

/* Orders the parents that give a node the same cost, least first: the start itself, and then the
 * nearest to the straight line from start to goal, which tends to pull tautest. */
static uint64_t rank_of(const struct grid_search *search, uint32_t node) {
    if (node == GRAPH_NO_NODE)
        return 0;
    struct cell cell = graph_cell(&search->graph, node);
    struct cell start = search->start;
    int64_t aside = (int64_t)(cell.column - start.column) * (search->goal.row - start.row) -
                    (int64_t)(cell.row - start.row) * (search->goal.column - start.column);
    return (uint64_t)(fixed_abs(aside) + 1) << 32 | (uint64_t)cell.row << 16 |
           (uint64_t)cell.column;
}

static inline struct node_state *visit_of(struct grid_search *search, uint32_t node) {
    struct node_state *visit = &search->visits[node];
    if (visit->query != search->query)
        *visit = (struct node_state){
            .cost = INT64_MAX, .remaining = remaining_from(search, node), .query = search->query};
    return visit;
}

static inline __attribute__((always_inline)) void
follow(struct grid_search *search, uint32_t parent, int64_t parent_cost, struct graph_link link) {
    struct node_state *visit = visit_of(search, link.node);
    int64_t cost = parent_cost + link.cost;
    if (cost >= visit->cost) {
        if (cost == visit->cost && rank_of(search, parent) < rank_of(search, visit->parent))
            visit->parent = parent;
        return;
    }
    visit->cost = cost;
    visit->parent = parent;
    visit->moves = link.moves;
    int64_t estimate = cost + visit->remaining;
    if (estimate == search->estimate)
        VEC_PUSH(search->pool, &search->ties, link.node);
    else if (estimate <= search->best)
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
    struct graph *graph = &search->graph;
    int64_t cost = visit->cost;
    if (visit->is_exit) {
        int64_t whole = cost + graph_open_cost(graph_cell(graph, node), search->goal);
        if (whole < search->best ||
            (whole == search->best && rank_of(search, node) < rank_of(search, search->last))) {
            search->best = whole;
            search->last = node;
        }
    }
    unsigned barred = ~onward_moves(visit->moves, graph->nodes.items[node].corners);
    const struct graph_link *end = NULL;
    for (const struct graph_link *link = graph_links_of(graph, node, &end); link < end;) {
        /* Most links are barred, unpredictably, so a batch is sifted without a branch. */
        struct graph_link allowed[LINK_BATCH];
        size_t count = 0;
        for (const struct graph_link *stop = link + fixed_min(end - link, LINK_BATCH); link < stop;
             link++) {
            allowed[count] = *link;
            count += !(link->moves & barred);
        }
        for (size_t i = 0; i < count; i++)
            follow(search, node, cost, allowed[i]);
    }
}

static void begin(struct grid_search *search, struct cell start, struct cell goal) {
    if (++search->query == 0) {
        memset(search->visits, 0, search->visit_capacity * sizeof(struct node_state));
        search->query = 1;
    }
    search->start = start;
    search->goal = goal;
    search->frontier.count = search->ties.count = 0;
    search->estimate = 0;
    search->best = INT64_MAX;
    graph_enter(&search->graph, start, &search->entries);
    graph_enter(&search->graph, goal, &search->exits);
    if (search->landmarks.costs)
        search->goal_costs = landmarks_through(&search->landmarks, search->exits.items,
                                               search->exits.items + search->exits.count);
    if (search->landmarks.has_ceiling)
        search->goal_costs = landmarks_lesser(&search->goal_costs, &search->landmarks.ceiling);
    for (size_t i = 0; i < search->exits.count; i++)
        visit_of(search, search->exits.items[i].node)->is_exit = true;
    for (size_t i = 0; i < search->entries.count; i++)
        follow(search, GRAPH_NO_NODE, 0, search->entries.items[i]);
}

/* Returns GRAPH_NO_NODE when no open node can be on an optimal path. */
static uint32_t next_open(struct grid_search *search) {
    if (search->ties.count)
        return search->ties.items[--search->ties.count];
    if (!search->frontier.count)
        return GRAPH_NO_NODE;
    uint32_t node = frontier_pop(&search->frontier, &search->estimate);
    return search->estimate <= search->best ? node : GRAPH_NO_NODE;
}

static void append_nodes(const struct grid_search *search, struct grid_path *path) {
    size_t first = path->count;
    for (uint32_t node = search->last; node != GRAPH_NO_NODE; node = search->visits[node].parent)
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
        tend_landmarks(search);
        begin(search, start, goal);
        int64_t expansions = 0;
        for (uint32_t node; (node = next_open(search)) != GRAPH_NO_NODE; expansions++)
            expand(search, node);
        ENSURE(search->best < INT64_MAX);
        append_nodes(search, path);
        count_work(search, expansions, path->count);
    }
    VEC_PUSH(search->pool, path, goal);
}
