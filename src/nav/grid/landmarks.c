/* Choosing landmarks, each as far as can be from those before, and measuring the costs to them. */
#include "nav/grid/landmarks.h"

#include "base/frontier.h"

enum { LANDMARK_NODE_LIMIT = 1 << 20 };

struct survey {
    struct pool *pool;
    const struct graph *graph;
    struct frontier frontier;
    int64_t *cost;    /* from the latest origin; INT64_MAX where no flood has been */
    int64_t *nearest; /* the cost from any landmark so far */
    VEC(uint32_t) island;
};

/* Dijkstra's search, which lists the origin's island from near to far. */
static void flood(struct survey *survey, uint32_t origin) {
    const struct graph *graph = survey->graph;
    for (size_t i = 0; i < survey->island.count; i++)
        survey->cost[survey->island.items[i]] = INT64_MAX;
    survey->island.count = 0;
    survey->cost[origin] = 0;
    frontier_push(survey->pool, &survey->frontier, 0, origin);
    while (survey->frontier.count) {
        int64_t cost = 0;
        uint32_t node = frontier_pop(&survey->frontier, &cost);
        if (cost > survey->cost[node])
            continue;
        VEC_PUSH(survey->pool, &survey->island, node);
        for (uint32_t i = graph->nodes[node].first_link; i < graph->nodes[node + 1].first_link;
             i++) {
            struct graph_link link = graph->links.items[i];
            if (cost + link.cost < survey->cost[link.node]) {
                survey->cost[link.node] = cost + link.cost;
                frontier_push(survey->pool, &survey->frontier, cost + link.cost, link.node);
            }
        }
    }
}

static void survey_island(struct survey *survey, uint32_t first, struct landmark_costs *costs) {
    survey->island.count = 0;
    flood(survey, first);
    uint32_t landmark = survey->island.items[survey->island.count - 1];
    for (size_t slot = 0; slot < LANDMARK_COUNT; slot++) {
        flood(survey, landmark);
        int64_t farthest = 0;
        for (size_t i = 0; i < survey->island.count; i++) {
            uint32_t node = survey->island.items[i];
            int64_t cost = survey->cost[node];
            costs[node].to[slot] = (int32_t)fixed_min(cost, INT32_MAX);
            survey->nearest[node] = slot ? fixed_min(survey->nearest[node], cost) : cost;
            if (survey->nearest[node] > farthest) {
                farthest = survey->nearest[node];
                landmark = node;
            }
        }
    }
}

struct landmark_costs *landmarks_measure(struct pool *pool, const struct graph *graph) {
    if (graph->node_count > LANDMARK_NODE_LIMIT)
        return NULL;
    struct landmark_costs *costs = pool_alloc(pool, graph->node_count, sizeof *costs);
    struct survey survey = {.pool = pool, .graph = graph};
    survey.cost = pool_alloc(pool, graph->node_count, sizeof(int64_t));
    survey.nearest = pool_alloc(pool, graph->node_count, sizeof(int64_t));
    for (uint32_t node = 0; node < graph->node_count; node++)
        survey.cost[node] = INT64_MAX;
    for (uint32_t node = 0; node < graph->node_count; node++)
        if (survey.cost[node] == INT64_MAX)
            survey_island(&survey, node, costs);
    pool_free(pool, survey.cost);
    pool_free(pool, survey.nearest);
    pool_free(pool, survey.island.items);
    pool_free(pool, survey.frontier.items);
    return costs;
}

struct landmark_costs landmarks_through(const struct landmark_costs *costs,
                                        const struct graph_links *links) {
    /* No sum of a stored cost and a link's passes 32 unsigned bits. */
    uint32_t least[LANDMARK_COUNT];
    for (size_t slot = 0; slot < LANDMARK_COUNT; slot++)
        least[slot] = INT32_MAX;
    for (size_t i = 0; i < links->count; i++) {
        struct graph_link link = links->items[i];
        for (size_t slot = 0; slot < LANDMARK_COUNT; slot++) {
            uint32_t cost = (uint32_t)costs[link.node].to[slot] + link.cost;
            least[slot] = cost < least[slot] ? cost : least[slot];
        }
    }
    struct landmark_costs through;
    for (size_t slot = 0; slot < LANDMARK_COUNT; slot++)
        through.to[slot] = (int32_t)least[slot];
    return through;
}
