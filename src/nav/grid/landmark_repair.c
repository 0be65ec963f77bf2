/* Lowers the landmarks' costs where edits have opened short cuts, as far as the work allowed goes.
 */
#include "nav/grid/landmarks.h"

/* Scanning this many lines for links takes about as long as visiting a node. */
enum { LINES_IN_A_VISIT = 4 };

void landmarks_note_edit(struct landmarks *landmarks) {
    const struct graph *graph = landmarks->graph;
    if (landmarks->capacity < graph->nodes.capacity) {
        landmarks->costs = graph_grow_array(graph, landmarks->costs, landmarks->capacity,
                                            sizeof *landmarks->costs);
        landmarks->is_unchecked =
            graph_grow_array(graph, landmarks->is_unchecked, landmarks->capacity, sizeof(bool));
        landmarks->capacity = graph->nodes.capacity;
    }
    for (size_t i = 0; i < graph->added.count; i++)
        for (size_t slot = 0; slot < LANDMARK_COUNT; slot++)
            landmarks->costs[graph->added.items[i]].to[slot] = INT32_MAX;
    for (size_t i = 0; i < graph->unlinked.count; i++) {
        uint32_t node = graph->unlinked.items[i].node;
        if (!landmarks->is_unchecked[node])
            VEC_PUSH(graph->pool, &landmarks->unchecked, node);
        landmarks->is_unchecked[node] = true;
    }
    landmarks->has_ceiling = true;
}

static void lower(struct landmarks *landmarks, uint32_t node, size_t slot, int64_t cost) {
    if (cost >= landmarks->costs[node].to[slot])
        return;
    landmarks->costs[node].to[slot] = (int32_t)cost;
    frontier_push(landmarks->graph->pool, &landmarks->lowered[slot], cost, node);
}

/* Lowers a node's costs to what its links give. A new link has both its ends checked. Returns the
 * work done. */
static int64_t check(struct landmarks *landmarks, uint32_t node) {
    const struct graph_link *end = NULL;
    const struct graph_link *first = graph_links_of(landmarks->graph, node, &end);
    struct landmark_costs through = landmarks_through(landmarks, first, end);
    for (size_t slot = 0; slot < LANDMARK_COUNT; slot++)
        lower(landmarks, node, slot, through.to[slot]);
    landmarks->is_unchecked[node] = false;
    return 1 + (end - first) / LINES_IN_A_VISIT;
}

/* Takes one step of Dijkstra's search. */
static void spread(struct landmarks *landmarks, size_t slot) {
    int64_t cost = 0;
    uint32_t node = frontier_pop(&landmarks->lowered[slot], &cost);
    if (cost != landmarks->costs[node].to[slot])
        return;
    const struct graph_link *end = NULL;
    for (const struct graph_link *link = graph_links_of(landmarks->graph, node, &end); link < end;
         link++)
        lower(landmarks, link->node, slot, cost + link->cost);
}

static void set_ceiling(struct landmarks *landmarks) {
    bool is_checked = !landmarks->unchecked.count;
    landmarks->has_ceiling = !is_checked;
    for (size_t slot = 0; slot < LANDMARK_COUNT; slot++) {
        const struct frontier *lowered = &landmarks->lowered[slot];
        int32_t reached =
            lowered->count ? (int32_t)(lowered->items[0] >> FRONTIER_NODE_BITS) : INT32_MAX;
        landmarks->ceiling.to[slot] = is_checked ? reached : 0;
        landmarks->has_ceiling |= lowered->count > 0;
    }
}

/* Landmarks take turns, with a share that doubles. So those that need little are whole again before
 * much is spent on one that needs a lot. */
static void spread_all(struct landmarks *landmarks, int64_t work) {
    enum { FIRST_SHARE = 16 };
    int64_t before = INT64_MAX;
    for (int64_t share = FIRST_SHARE; work > 0 && work < before; share *= 2) {
        before = work;
        for (size_t slot = 0; slot < LANDMARK_COUNT; slot++)
            for (int64_t i = 0; i < share && work > 0 && landmarks->lowered[slot].count;
                 i++, work--)
                spread(landmarks, slot);
    }
    /* Endless edits must not fill memory with repairs that nobody pays for. */
    for (size_t slot = 0; slot < LANDMARK_COUNT; slot++)
        if (landmarks->lowered[slot].count > landmarks->capacity)
            while (landmarks->lowered[slot].count)
                spread(landmarks, slot);
}

void landmarks_repair(struct landmarks *landmarks, int64_t work) {
    while (work > 0 && landmarks->unchecked.count) {
        int64_t scanned = landmarks->graph->lines_scanned;
        work -= check(landmarks, landmarks->unchecked.items[--landmarks->unchecked.count]);
        work -= (landmarks->graph->lines_scanned - scanned) / LINES_IN_A_VISIT;
    }
    spread_all(landmarks, work);
    set_ceiling(landmarks);
}
