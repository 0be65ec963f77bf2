/* A* towards the bounding box of the ears, which each ear in turn continues. A waypoint keeps every
 * label that no other beats in both cost and loss. */
#include "acoustics/mesh/flood.h"

enum {
    HASH_BITS = 22,
    LONGEST_MM = 1 << 30,
    ENTRY_MARGIN_MM = 1000,
    AIR_MARGIN_MM = ENTRY_MARGIN_MM + AIR_CELL_MM,
    /* Pulling may shorten a route by at most SAVED_MM, and then by 1 / SAVED_PARTS. */
    SAVED_MM = 800,
    SAVED_PARTS = 16,
    MANY_LABELS = 10000, /* with this many labels, it pays to test whether the ear is sealed off */
};

static int64_t cost_of(struct point a, struct point b) {
    return flood_cost(point_distance(a, b) + HOP_EXTRA_MM);
}

int64_t flood_least_mm(const struct flood_arrival *arrival) {
    return fixed_div_ceil((flood_length_mm(arrival->cost) - SAVED_MM) * (SAVED_PARTS - 1),
                          SAVED_PARTS);
}

/* Returns the length of the longest route with this loss that could be heard. */
static int64_t limit_mm(const struct flood *flood, int64_t range_mm, int32_t loss) {
    int64_t gain = loss_most_gain(loss);
    if (!gain)
        return -1;
    int64_t allowed_mm = doors_allowance_mm(range_mm, flood->query->spread ? FULL_GAIN : gain);
    return fixed_min(allowed_mm * SAVED_PARTS / (SAVED_PARTS - 1) + SAVED_MM, LONGEST_MM);
}

int64_t flood_tie_cost(struct point at) {
    uint64_t hash = ((uint64_t)(uint32_t)at.x << 32 | (uint32_t)at.z) * 0x9e3779b97f4a7c15U;
    hash = (hash ^ hash >> 32 ^ (uint32_t)at.y) * 0xd6e8feb86659fd93U;
    hash = (hash ^ hash >> 32) * 0xd6e8feb86659fd93U;
    return (int64_t)(hash >> (64 - HASH_BITS));
}

static int64_t leaving_cost(const struct flood_label *label) {
    return label->cost + flood_tie_cost(flood_place(label));
}

int32_t flood_loss(const struct flood *flood, struct point a, struct point b) {
    return flood->query->ignores_doors ? 0 : loss_along(flood->world, a, b);
}

/* Resets a block's search state on first use. `costs` holds each waypoint's lowest lossless
 * cost. */
static void reset_block(const struct flood *flood, struct graph_block *block) {
    if (block->flood == flood->number)
        return;
    block->flood = flood->number;
    block->settled_count = 0;
    for (size_t i = 0; i < block->count; i++) {
        block->costs[i] = box_distance_squared(&flood->air, block->waypoints[i].at) ? 0 : INT64_MAX;
        block->labels[i] = 0;
    }
}

/* Adds a label, unless it is beaten or too long. It replaces an open label with the same loss. */
static void offer(struct flood *flood, struct flood_label new) {
    struct pool *pool = flood->graph->pool;
    struct graph_block *block = new.block;
    uint32_t number = 0;
    for (uint32_t i = block->labels[new.waypoint]; i; i = flood->labels.items[i - 1].next) {
        struct flood_label *old = &flood->labels.items[i - 1];
        if (old->cost <= new.cost && old->loss <= new.loss)
            return;
        old->is_beaten |= old->cost >= new.cost && old->loss >= new.loss;
        number = old->loss == new.loss ? i : number;
    }
    if (!new.loss)
        block->costs[new.waypoint] = new.cost;
    int64_t least_mm = flood_length_mm(new.cost) +
                       fixed_sqrt(box_distance_squared(&flood->ears, flood_place(&new)));
    if (least_mm >
        limit_mm(flood, flood->range_mm, new.loss) + (new.loss ? 0 : FLOOD_ALTERNATIVE_MM))
        return;
    if (number) {
        new.next = flood->labels.items[number - 1].next;
        flood->labels.items[number - 1] = new;
    } else {
        new.next = block->labels[new.waypoint];
        VEC_PUSH(pool, &flood->labels, new);
        number = block->labels[new.waypoint] = (uint32_t)flood->labels.count;
        if (number >> FRONTIER_NODE_BITS)
            pool_fail_no_memory(pool);
    }
    frontier_push(pool, &flood->open, least_mm, number);
}

static void spread(struct flood *flood, uint32_t number) {
    const struct flood_label from = *flood_get(flood, number);
    const struct hops *hops = sound_graph_hops(flood->graph, from.block, from.waypoint);
    int64_t leaving = leaving_cost(&from);
    for (const struct hop *hop = hops->items, *end = hop + hops->count; hop < end;) {
        int side = hop->side;
        struct graph_block *block = sound_graph_beside(flood->graph, from.block, side);
        reset_block(flood, block);
        for (const int64_t *costs = block->costs; hop < end && hop->side == side; hop++) {
            int64_t cost = leaving + flood_cost(hop->length_mm);
            if (cost >= costs[hop->waypoint])
                continue;
            struct flood_label new = {block, cost, from.loss, number, .waypoint = hop->waypoint};
            if (hop->meets_door)
                new.loss += flood_loss(flood, flood_place(&from), flood_place(&new));
            offer(flood, new);
        }
    }
}

struct box flood_air(const struct sound_graph *graph) {
    struct box air = graph->collider.tree->box;
    for (int axis = 0; axis < 3; axis++) {
        air.low[axis] -= AIR_MARGIN_MM;
        air.high[axis] += AIR_MARGIN_MM;
    }
    return air;
}

struct point flood_entry(const struct sound_graph *graph, struct point at) {
    const struct box *box = &graph->collider.tree->box;
    return point_make(
        fixed_clamp(at.x, box->low[0] - ENTRY_MARGIN_MM, box->high[0] + ENTRY_MARGIN_MM),
        fixed_clamp(at.y, box->low[1] - ENTRY_MARGIN_MM, box->high[1] + ENTRY_MARGIN_MM),
        fixed_clamp(at.z, box->low[2] - ENTRY_MARGIN_MM, box->high[2] + ENTRY_MARGIN_MM));
}

static void leave_source(struct flood *flood, struct point source, struct graph_block *block) {
    reset_block(flood, block);
    for (size_t i = 0; i < block->count; i++) {
        struct point at = block->waypoints[i].at;
        if (!block->costs[i] || !waypoint_reaches(&block->waypoints[i], source))
            continue;
        enum sightline line = sightline_between(&flood->graph->lines, source, at);
        if (line != SIGHTLINE_BLOCKED)
            offer(flood,
                  (struct flood_label){block, cost_of(source, at),
                                       line == SIGHTLINE_CLEAR ? 0 : flood_loss(flood, source, at),
                                       .waypoint = (uint16_t)i});
    }
}

void flood_start(struct flood *flood, const struct hearing_query *query, struct point source,
                 struct box ears, int64_t range_mm) {
    flood->number++;
    flood->query = query;
    flood->ears = ears;
    flood->range_mm = range_mm;
    flood->open.count = flood->labels.count = 0;
    flood->air = flood_air(flood->graph);
    source = flood->source = flood_entry(flood->graph, source);
    for (int side = 0; side < CUBE_PARTS; side++) {
        struct cube cube = cube_beside(cube_of(source, BLOCK_MM), side);
        if (sound_graph_is_near(cube, source))
            leave_source(flood, source, sound_graph_block(flood->graph, cube));
    }
}

static int64_t arrival_cost(const struct flood *flood, const struct flood_label *label) {
    return leaving_cost(label) + cost_of(flood_place(label), flood->ear);
}

static void queue_untried(struct flood *flood, uint32_t number, int64_t most_mm) {
    int64_t length_mm = flood_length_mm(arrival_cost(flood, flood_get(flood, number)));
    if (length_mm <= most_mm)
        frontier_push(flood->graph->pool, &flood->untried, length_mm, number);
}

/* Queues the labels in a block that the searches for earlier ears have settled. */
static void queue_settled(struct flood *flood, const struct graph_block *block, int64_t most_mm) {
    uint16_t *near = flood->near;
    size_t count = 0;
    for (size_t i = 0; i < block->settled_count; i++) {
        near[count] = block->settled[i];
        count += waypoint_reaches(&block->waypoints[block->settled[i]], flood->ear);
    }
    for (size_t i = 0; i < count; i++)
        for (uint32_t label = block->labels[near[i]]; label; label = flood_get(flood, label)->next)
            if (flood_get(flood, label)->is_settled)
                queue_untried(flood, label, most_mm);
}

static bool is_beaten(const struct flood *flood, struct flood_arrival new) {
    for (size_t i = 0; i < flood->arrivals.count; i++)
        if (flood->arrivals.items[i].cost <= new.cost && flood->arrivals.items[i].loss <= new.loss)
            return true;
    return false;
}

/* Returns whether the label reaches the ear with no loss, so that no longer route matters. */
static bool try_arriving(struct flood *flood, uint32_t number) {
    const struct flood_label *label = flood_get(flood, number);
    enum sightline line = sightline_between(&flood->graph->lines, flood->ear, flood_place(label));
    if (line == SIGHTLINE_BLOCKED)
        return false;
    struct flood_arrival new = {number, label->loss, arrival_cost(flood, label)};
    if (line == SIGHTLINE_THROUGH_DOOR)
        new.loss += flood_loss(flood, flood_place(label), flood->ear);
    if (!new.loss)
        VEC_PUSH(flood->graph->pool, &flood->lossless, new);
    if (flood_length_mm(new.cost) > limit_mm(flood, flood->ear_range_mm, new.loss) ||
        is_beaten(flood, new))
        return false;
    size_t kept = 0;
    for (size_t i = 0; i < flood->arrivals.count; i++)
        if (flood->arrivals.items[i].cost < new.cost || flood->arrivals.items[i].loss < new.loss)
            flood->arrivals.items[kept++] = flood->arrivals.items[i];
    flood->arrivals.count = kept;
    VEC_PUSH(flood->graph->pool, &flood->arrivals, new);
    return !new.loss;
}

static void settle_next(struct flood *flood, int64_t most_mm) {
    int64_t least_mm = 0;
    uint32_t number = frontier_pop(&flood->open, &least_mm);
    struct flood_label *label = &flood->labels.items[number - 1];
    if (label->is_settled || label->is_beaten)
        return;
    struct graph_block *block = label->block;
    uint32_t other = block->labels[label->waypoint];
    while (other && !flood_get(flood, other)->is_settled)
        other = flood_get(flood, other)->next;
    if (!other)
        block->settled[block->settled_count++] = label->waypoint;
    label->is_settled = true;
    if (waypoint_is_near(&block->waypoints[label->waypoint], flood->ear) &&
        waypoint_reaches(&block->waypoints[label->waypoint], flood->ear))
        queue_untried(flood, number, most_mm);
    spread(flood, number);
}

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

/* Detects an ear in a sealed room, for which the flood would search all the air in range in vain.
 * Searches breadth first from the ear, and returns true if that ends without meeting a label. For a
 * large room it gives up and returns false. */
static bool sealed_off(struct flood *flood) {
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

static int64_t next_mm(const struct frontier *frontier) {
    return frontier->count ? (int64_t)(frontier->items[0] >> FRONTIER_NODE_BITS) : INT64_MAX;
}

/* Settles labels and tries arrivals, shortest first. Returns the length of the first lossless
 * arrival that is the best so far, or -1 when nothing is left up to `most_mm`. */
static int64_t advance(struct flood *flood, int64_t most_mm) {
    while (fixed_min(next_mm(&flood->open), next_mm(&flood->untried)) <= most_mm) {
        int64_t length_mm = 0;
        if (next_mm(&flood->open) > next_mm(&flood->untried)) {
            if (try_arriving(flood, frontier_pop(&flood->untried, &length_mm)))
                return length_mm;
            continue;
        }
        if (flood->may_be_sealed && flood->labels.count > MANY_LABELS) {
            flood->may_be_sealed = false;
            if (!flood->arrivals.count && sealed_off(flood))
                break;
        }
        settle_next(flood, most_mm + FLOOD_ALTERNATIVE_MM);
    }
    return -1;
}

void flood_reach(struct flood *flood, struct point ear, int64_t range_mm) {
    int64_t most_mm = limit_mm(flood, range_mm, 0);
    flood->ear = flood_entry(flood->graph, ear);
    flood->ear_range_mm = range_mm;
    flood->may_be_sealed = true;
    flood->untried.count = flood->arrivals.count = flood->lossless.count = 0;
    for (int side = 0; side < CUBE_PARTS; side++) {
        struct cube cube = cube_beside(cube_of(flood->ear, BLOCK_MM), side);
        const struct graph_block *block = sound_graph_is_near(cube, flood->ear)
                                              ? sound_graph_resident_block(flood->graph, cube)
                                              : NULL;
        if (block && block->flood == flood->number)
            queue_settled(flood, block, most_mm + FLOOD_ALTERNATIVE_MM);
    }
    while (most_mm >= 0)
        most_mm = advance(flood, most_mm);
}

void flood_reach_alternatives(struct flood *flood, int64_t most_mm) {
    advance(flood, most_mm);
}

void flood_end(struct flood *flood) {
    if (flood->labels.count <= MANY_LABELS)
        return;
    pool_free(flood->graph->pool, flood->labels.items);
    pool_free(flood->graph->pool, flood->open.items);
    flood->labels = (label_list){0};
    flood->open = (struct frontier){0};
}
