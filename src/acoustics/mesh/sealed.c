/* Searches the graph breadth first from the ear. If that ends without meeting a label of the flood,
 * the flood cannot reach the ear. */

#include "acoustics/mesh/flood.h"

enum { MOST_WALKED = 4096 };

struct stop {
    struct graph_block *block;
    size_t waypoint;
};

struct ear_search {
    struct flood *flood;
    struct map seen;
    VEC(struct stop) stops;
    bool has_met_label;
};

static void visit(struct ear_search *search, struct graph_block *block, size_t waypoint) {
    struct pool *pool = search->flood->graph->pool;
    uint64_t key = (uintptr_t)&block->waypoints[waypoint];
    if (map_get(&search->seen, key))
        return;
    map_put(pool, &search->seen, key, block);
    VEC_PUSH(pool, &search->stops, (struct stop){block, waypoint});
    search->has_met_label |= block->flood == search->flood->number && block->labels[waypoint];
}

static void leave_ear(struct ear_search *search) {
    struct sound_graph *graph = search->flood->graph;
    struct point ear = search->flood->ear;
    for (int side = 0; side < CUBE_PARTS; side++) {
        struct cube cube = cube_beside(cube_of(ear, BLOCK_MM), side);
        struct graph_block *block =
            sound_graph_is_near(cube, ear) ? sound_graph_block(graph, cube) : NULL;
        for (size_t i = 0; block && i < block->count && !search->has_met_label; i++)
            if (waypoint_reaches(&block->waypoints[i], ear) &&
                sightline_between(&graph->lines, ear, block->waypoints[i].at) != SIGHTLINE_BLOCKED)
                visit(search, block, i);
    }
}

bool sealed_off(struct flood *flood) {
    struct sound_graph *graph = flood->graph;
    struct ear_search search = {.flood = flood};
    leave_ear(&search);
    size_t done = 0;
    for (; done < search.stops.count && search.stops.count < MOST_WALKED && !search.has_met_label;
         done++) {
        struct stop from = search.stops.items[done];
        const struct hops *hops = sound_graph_hops(graph, from.block, from.waypoint);
        struct point at = from.block->waypoints[from.waypoint].at;
        for (const struct hop *hop = hops->items; hop < hops->items + hops->count; hop++) {
            struct graph_block *block = sound_graph_beside(graph, from.block, hop->side);
            if (!hop->meets_door ||
                flood_loss(flood, at, block->waypoints[hop->waypoint].at) < LOSS_TOTAL)
                visit(&search, block, hop->waypoint);
        }
    }
    bool is_sealed = done == search.stops.count && !search.has_met_label;
    map_release(graph->pool, &search.seen);
    pool_free(graph->pool, search.stops.items);
    return is_sealed;
}
