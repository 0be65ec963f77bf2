/* Finds alternatives by searching back from the ear. The flood knows the cost from the source to
 * each waypoint, so this search visits only waypoints that are on an alternative. */
#include "acoustics/mesh/flood.h"

enum { SAME_EDGE_MM = 400, SAME_EDGE_LENGTH_MM = 6000 };

static struct flood_label *label_of(const struct alternatives *alternatives,
                                    const struct alternative *alternative) {
    return &alternatives->flood->labels.items[alternative->label - 1];
}

static int64_t cost_of(const struct alternatives *alternatives,
                       const struct alternative *alternative) {
    return label_of(alternatives, alternative)->cost + alternative->onward;
}

static void offer(struct alternatives *alternatives, struct alternative new) {
    struct pool *pool = alternatives->flood->graph->pool;
    struct flood_label *label = label_of(alternatives, &new);
    if (!label->alternative) {
        VEC_PUSH(pool, &alternatives->found, new);
        label->alternative = (uint32_t)alternatives->found.count;
    } else if (new.onward < alternatives_get(alternatives, label->alternative)->onward) {
        alternatives->found.items[label->alternative - 1] = new;
    } else {
        return;
    }
    frontier_push(pool, &alternatives->open, flood_length_mm(new.onward), label->alternative);
}

static void spread(struct alternatives *alternatives, uint32_t number, int64_t most_cost) {
    struct flood *flood = alternatives->flood;
    const struct flood_label *from = label_of(alternatives, alternatives_get(alternatives, number));
    const struct hops *hops = sound_graph_hops(flood->graph, from->block, from->waypoint);
    int64_t onward = alternatives_get(alternatives, number)->onward;
    for (const struct hop *hop = hops->items, *end = hop + hops->count; hop < end; hop++) {
        const struct graph_block *block = from->block->beside[hop->side];
        int64_t cost = onward + flood_cost(hop->length_mm);
        if (block->costs[hop->waypoint] > most_cost - cost)
            continue;
        uint32_t label = block->labels[hop->waypoint];
        while (label && flood_get(flood, label)->loss)
            label = flood_get(flood, label)->next;
        if (!label)
            continue;
        struct point at = block->waypoints[hop->waypoint].at;
        cost += flood_tie_cost(at);
        if (block->costs[hop->waypoint] <= most_cost - cost &&
            !(hop->meets_door && flood_loss(flood, flood_place(from), at)))
            offer(alternatives,
                  (struct alternative){.label = label, .next = number, .onward = cost});
    }
}

void alternatives_find(struct alternatives *alternatives, const struct flood_arrival *best) {
    struct flood *flood = alternatives->flood;
    int64_t most_cost = best->cost + flood_cost(FLOOD_ALTERNATIVE_MM);
    flood_reach_alternatives(flood, flood_length_mm(most_cost));
    alternatives->found.count = alternatives->open.count = 0;
    for (size_t i = 0; i < flood->lossless.count; i++) {
        struct flood_arrival last = flood->lossless.items[i];
        if (last.cost <= most_cost)
            offer(alternatives,
                  (struct alternative){.label = last.label,
                                       .onward = last.cost - flood_get(flood, last.label)->cost});
    }
    while (alternatives->open.count) {
        int64_t length_mm = 0;
        uint32_t number = frontier_pop(&alternatives->open, &length_mm);
        if (alternatives_get(alternatives, number)->is_settled)
            continue;
        alternatives->found.items[number - 1].is_settled = true;
        spread(alternatives, number, most_cost);
    }
    for (size_t i = 0; i < alternatives->found.count; i++) {
        struct alternative *alternative = &alternatives->found.items[i];
        struct flood_label *label = label_of(alternatives, alternative);
        label->alternative = 0;
        alternative->is_spent =
            cost_of(alternatives, alternative) == best->cost ||
            vector_is_zero(waypoint_edge(&label->block->waypoints[label->waypoint]));
    }
}

static void spend_near(struct alternatives *alternatives, struct point bend) {
    for (size_t i = 0; i < alternatives->found.count; i++) {
        struct alternative *alternative = &alternatives->found.items[i];
        const struct flood_label *label = label_of(alternatives, alternative);
        const struct waypoint *waypoint = &label->block->waypoints[label->waypoint];
        if (alternative->is_spent || point_distance_squared(waypoint->at, bend) >
                                         (uint64_t)SAME_EDGE_LENGTH_MM * SAME_EDGE_LENGTH_MM)
            continue;
        struct vector edge = waypoint_edge(waypoint);
        struct vector off = vector_cross(edge, vector_between(waypoint->at, bend));
        alternative->is_spent =
            vector_dot(off, off) <= vector_dot(edge, edge) * SAME_EDGE_MM * SAME_EDGE_MM;
    }
}

void alternatives_spend_near(struct alternatives *alternatives, const bend_list *way) {
    for (size_t i = 1; i + 1 < way->count; i++)
        spend_near(alternatives, way->items[i].at);
}

/* Returns whether the points before and after the alternative's waypoint cannot see each other. */
static bool is_bent(const struct alternatives *alternatives,
                    const struct alternative *alternative) {
    struct flood *flood = alternatives->flood;
    uint32_t from = label_of(alternatives, alternative)->from;
    struct point before = from ? flood_place(flood_get(flood, from)) : flood->source;
    struct point after =
        alternative->next
            ? flood_place(label_of(alternatives, alternatives_get(alternatives, alternative->next)))
            : flood->ear;
    return sightline_between(&flood->graph->lines, before, after) != SIGHTLINE_CLEAR;
}

const struct alternative *alternatives_take(struct alternatives *alternatives) {
    struct alternative *all = alternatives->found.items;
    for (;;) {
        struct alternative *best = NULL;
        for (size_t i = 0; i < alternatives->found.count; i++)
            if (!all[i].is_spent &&
                (!best || cost_of(alternatives, &all[i]) < cost_of(alternatives, best)))
                best = &all[i];
        if (!best)
            return NULL;
        best->is_spent = true;
        if (!is_bent(alternatives, best))
            continue;
        /* Alternatives with the same cost are the same route. */
        for (size_t i = 0; i < alternatives->found.count; i++)
            all[i].is_spent |= cost_of(alternatives, &all[i]) == cost_of(alternatives, best);
        return best;
    }
}
