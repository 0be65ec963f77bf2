/* Picks each landmark as far as possible from the earlier ones, and measures the costs to it. */
#include "nav/grid/graph.h"

enum { LANDMARK_NODE_LIMIT = 1 << 20 };

struct landmark_builder {
    struct pool *pool;
    const struct graph *graph;
    struct frontier frontier;
    int64_t *cost;    /* from the latest origin; INT64_MAX where no search has been */
    int64_t *nearest; /* the cost from the nearest landmark so far */
    VEC(uint32_t) island;
};

/* Runs Dijkstra's search, and lists the origin's island from near to far. */
static void flood(struct landmark_builder *builder, uint32_t origin) {
    const struct graph *graph = builder->graph;
    for (size_t i = 0; i < builder->island.count; i++)
        builder->cost[builder->island.items[i]] = INT64_MAX;
    builder->island.count = 0;
    builder->cost[origin] = 0;
    frontier_push(builder->pool, &builder->frontier, 0, origin);
    while (builder->frontier.count) {
        int64_t cost = 0;
        uint32_t node = frontier_pop(&builder->frontier, &cost);
        if (cost > builder->cost[node])
            continue;
        VEC_PUSH(builder->pool, &builder->island, node);
        for (uint32_t i = graph->nodes[node].first_link; i < graph->nodes[node + 1].first_link;
             i++) {
            struct graph_link link = graph->links.items[i];
            if (cost + link.cost < builder->cost[link.node]) {
                builder->cost[link.node] = cost + link.cost;
                frontier_push(builder->pool, &builder->frontier, cost + link.cost, link.node);
            }
        }
    }
}

static void measure_island(struct landmark_builder *builder, uint32_t first,
                           struct landmark_costs *costs) {
    builder->island.count = 0;
    flood(builder, first);
    uint32_t landmark = builder->island.items[builder->island.count - 1];
    for (size_t slot = 0; slot < LANDMARK_COUNT; slot++) {
        flood(builder, landmark);
        int64_t farthest = 0;
        for (size_t i = 0; i < builder->island.count; i++) {
            uint32_t node = builder->island.items[i];
            int64_t cost = builder->cost[node];
            costs[node].to[slot] = (int32_t)fixed_min(cost, INT32_MAX);
            builder->nearest[node] = slot ? fixed_min(builder->nearest[node], cost) : cost;
            if (builder->nearest[node] > farthest) {
                farthest = builder->nearest[node];
                landmark = node;
            }
        }
    }
}

struct landmark_costs *landmarks_measure(struct pool *pool, const struct graph *graph) {
    if (graph->node_count > LANDMARK_NODE_LIMIT)
        return NULL;
    struct landmark_costs *costs = pool_alloc(pool, graph->node_count, sizeof *costs);
    struct landmark_builder builder = {.pool = pool, .graph = graph};
    builder.cost = pool_alloc(pool, graph->node_count, sizeof(int64_t));
    builder.nearest = pool_alloc(pool, graph->node_count, sizeof(int64_t));
    for (uint32_t node = 0; node < graph->node_count; node++)
        builder.cost[node] = INT64_MAX;
    for (uint32_t node = 0; node < graph->node_count; node++)
        if (builder.cost[node] == INT64_MAX)
            measure_island(&builder, node, costs);
    pool_free(pool, builder.cost);
    pool_free(pool, builder.nearest);
    pool_free(pool, builder.island.items);
    pool_free(pool, builder.frontier.items);
    return costs;
}

struct landmark_costs landmarks_through(const struct landmark_costs *costs,
                                        const struct graph_links *links) {
    /* A stored cost plus a link's cost always fits in 32 unsigned bits. */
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
