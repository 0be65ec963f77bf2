/* Picks each landmark as far as possible from the earlier ones, and measures the costs to it. */
#include "nav/grid/landmarks.h"

enum { LANDMARK_NODE_LIMIT = 1 << 20 };

/* An island's costs start this many times its width below the greatest. So when an edit joins a
 * small island to a large one, the small one's costs are the higher, and only they are lowered. */
enum { HEADROOM_WIDTHS = 16 };

struct landmark_builder {
    struct pool *pool;
    struct graph *graph;
    struct frontier frontier;
    int64_t *cost;    /* from the latest origin; INT64_MAX where no search has been */
    int64_t *nearest; /* the cost from the nearest landmark so far */
    VEC(uint32_t) island;
};

/* Runs Dijkstra's search, and lists the origin's island from near to far. */
static void flood(struct landmark_builder *builder, uint32_t origin) {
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
        const struct graph_link *end = NULL;
        for (const struct graph_link *next = graph_links_of(builder->graph, node, &end); next < end;
             next++) {
            struct graph_link link = *next;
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
    int64_t base = fixed_max(0, INT32_MAX - HEADROOM_WIDTHS * builder->cost[landmark]);
    for (size_t slot = 0; slot < LANDMARK_COUNT; slot++) {
        flood(builder, landmark);
        int64_t farthest = 0;
        for (size_t i = 0; i < builder->island.count; i++) {
            uint32_t node = builder->island.items[i];
            int64_t cost = builder->cost[node];
            costs[node].to[slot] = (int32_t)fixed_min(base + cost, INT32_MAX);
            builder->nearest[node] = slot ? fixed_min(builder->nearest[node], cost) : cost;
            if (builder->nearest[node] > farthest) {
                farthest = builder->nearest[node];
                landmark = node;
            }
        }
    }
}

static void forget(struct landmarks *landmarks) {
    struct pool *pool = landmarks->graph->pool;
    pool_free(pool, landmarks->costs);
    pool_free(pool, landmarks->is_unchecked);
    pool_free(pool, landmarks->unchecked.items);
    for (size_t slot = 0; slot < LANDMARK_COUNT; slot++)
        pool_free(pool, landmarks->lowered[slot].items);
    *landmarks = (struct landmarks){.graph = landmarks->graph};
}

void landmarks_measure(struct landmarks *landmarks) {
    struct graph *graph = landmarks->graph;
    struct pool *pool = graph->pool;
    size_t count = graph->nodes.count;
    if (count > LANDMARK_NODE_LIMIT)
        return;
    forget(landmarks);
    landmarks->capacity = graph->nodes.capacity;
    landmarks->costs = pool_alloc(pool, landmarks->capacity, sizeof *landmarks->costs);
    landmarks->is_unchecked = pool_alloc(pool, landmarks->capacity, sizeof(bool));
    struct landmark_builder builder = {.pool = pool, .graph = graph};
    builder.cost = pool_alloc(pool, count, sizeof(int64_t));
    builder.nearest = pool_alloc(pool, count, sizeof(int64_t));
    /* Linking in order keeps the links of neighbours near each other in memory. */
    for (uint32_t node = 0; node < count; node++) {
        builder.cost[node] = INT64_MAX;
        if (!graph->nodes.items[node].is_linked)
            graph_link(graph, node);
    }
    for (uint32_t node = 0; node < count; node++)
        if (builder.cost[node] == INT64_MAX)
            measure_island(&builder, node, landmarks->costs);
    pool_free(pool, builder.cost);
    pool_free(pool, builder.nearest);
    pool_free(pool, builder.island.items);
    pool_free(pool, builder.frontier.items);
}

struct landmark_costs landmarks_through(const struct landmarks *landmarks,
                                        const struct graph_link *first,
                                        const struct graph_link *end) {
    /* A stored cost plus a link's cost always fits in 32 unsigned bits. */
    uint32_t least[LANDMARK_COUNT];
    for (size_t slot = 0; slot < LANDMARK_COUNT; slot++)
        least[slot] = INT32_MAX;
    for (const struct graph_link *next = first; next < end; next++) {
        struct graph_link link = *next;
        for (size_t slot = 0; slot < LANDMARK_COUNT; slot++) {
            uint32_t cost = (uint32_t)landmarks->costs[link.node].to[slot] + link.cost;
            least[slot] = cost < least[slot] ? cost : least[slot];
        }
    }
    struct landmark_costs through;
    for (size_t slot = 0; slot < LANDMARK_COUNT; slot++)
        through.to[slot] = (int32_t)least[slot];
    return through;
}
