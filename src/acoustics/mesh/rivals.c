/* Finding rivals, by a search back from the ear. The flood knows the cost from the source to each
 * waypoint, so the search visits only those that are on a rival. */
#include "acoustics/mesh/rivals.h"

enum { SAME_EDGE_MM = 400, SAME_EDGE_LENGTH_MM = 6000 };

static struct wave *wave_of(const struct rivals *rivals, const struct rival *rival) {
    return &rivals->flood->waves.items[rival->wave - 1];
}

static int64_t cost_of(const struct rivals *rivals, const struct rival *rival) {
    return wave_of(rivals, rival)->cost + rival->onward;
}

static void offer(struct rivals *rivals, struct rival new) {
    struct pool *pool = rivals->flood->atlas->pool;
    struct wave *wave = wave_of(rivals, &new);
    if (!wave->rival) {
        VEC_PUSH(pool, &rivals->found, new);
        wave->rival = (uint32_t)rivals->found.count;
    } else if (new.onward < rivals_get(rivals, wave->rival)->onward) {
        rivals->found.items[wave->rival - 1] = new;
    } else {
        return;
    }
    frontier_push(pool, &rivals->open, flood_length_mm(new.onward), wave->rival);
}

static void spread(struct rivals *rivals, uint32_t number, int64_t most_cost) {
    struct flood *flood = rivals->flood;
    const struct wave *from = wave_of(rivals, rivals_get(rivals, number));
    const struct hops *hops = atlas_hops(flood->atlas, from->block, from->waypoint);
    int64_t onward = rivals_get(rivals, number)->onward;
    for (const struct hop *hop = hops->items, *end = hop + hops->count; hop < end; hop++) {
        const struct block *block = from->block->beside[hop->side];
        int64_t cost = onward + flood_cost(hop->length_mm);
        if (block->costs[hop->waypoint] > most_cost - cost)
            continue;
        uint32_t wave = block->waves[hop->waypoint];
        while (wave && flood_wave(flood, wave)->loss)
            wave = flood_wave(flood, wave)->next;
        if (!wave)
            continue;
        struct point at = block->waypoints[hop->waypoint].at;
        cost += flood_tie_cost(at);
        if (block->costs[hop->waypoint] <= most_cost - cost &&
            !(hop->meets_door && flood_loss(flood, flood_place(from), at)))
            offer(rivals, (struct rival){.wave = wave, .next = number, .onward = cost});
    }
}

void rivals_find(struct rivals *rivals, const struct arrival *best) {
    struct flood *flood = rivals->flood;
    int64_t most_cost = best->cost + flood_cost(FLOOD_RIVAL_MM);
    flood_reach_rivals(flood, flood_length_mm(most_cost));
    rivals->found.count = rivals->open.count = 0;
    for (size_t i = 0; i < flood->lossless.count; i++) {
        struct arrival last = flood->lossless.items[i];
        if (last.cost <= most_cost)
            offer(rivals, (struct rival){.wave = last.wave,
                                         .onward = last.cost - flood_wave(flood, last.wave)->cost});
    }
    while (rivals->open.count) {
        int64_t length_mm = 0;
        uint32_t number = frontier_pop(&rivals->open, &length_mm);
        if (rivals_get(rivals, number)->is_settled)
            continue;
        rivals->found.items[number - 1].is_settled = true;
        spread(rivals, number, most_cost);
    }
    for (size_t i = 0; i < rivals->found.count; i++) {
        struct rival *rival = &rivals->found.items[i];
        struct wave *wave = wave_of(rivals, rival);
        wave->rival = 0;
        rival->is_spent = cost_of(rivals, rival) == best->cost ||
                          vector_is_zero(waypoint_edge(&wave->block->waypoints[wave->waypoint]));
    }
}

static void spend_near(struct rivals *rivals, struct point bend) {
    for (size_t i = 0; i < rivals->found.count; i++) {
        struct rival *rival = &rivals->found.items[i];
        const struct wave *wave = wave_of(rivals, rival);
        const struct waypoint *waypoint = &wave->block->waypoints[wave->waypoint];
        if (rival->is_spent || point_distance_squared(waypoint->at, bend) >
                                   (uint64_t)SAME_EDGE_LENGTH_MM * SAME_EDGE_LENGTH_MM)
            continue;
        struct vector edge = waypoint_edge(waypoint);
        struct vector off = vector_cross(edge, vector_between(waypoint->at, bend));
        rival->is_spent =
            vector_dot(off, off) <= vector_dot(edge, edge) * SAME_EDGE_MM * SAME_EDGE_MM;
    }
}

void rivals_spend_near(struct rivals *rivals, const bend_list *way) {
    for (size_t i = 1; i + 1 < way->count; i++)
        spend_near(rivals, way->items[i].at);
}

/* Whether the points before and after its waypoint are hidden from each other. */
static bool is_bent(const struct rivals *rivals, const struct rival *rival) {
    struct flood *flood = rivals->flood;
    uint32_t from = wave_of(rivals, rival)->from;
    struct point before = from ? flood_place(flood_wave(flood, from)) : flood->source;
    struct point after =
        rival->next ? flood_place(wave_of(rivals, rivals_get(rivals, rival->next))) : flood->ear;
    return sightline_between(&flood->atlas->lines, before, after) != SIGHTLINE_CLEAR;
}

const struct rival *rivals_take(struct rivals *rivals) {
    struct rival *all = rivals->found.items;
    for (;;) {
        struct rival *best = NULL;
        for (size_t i = 0; i < rivals->found.count; i++)
            if (!all[i].is_spent && (!best || cost_of(rivals, &all[i]) < cost_of(rivals, best)))
                best = &all[i];
        if (!best)
            return NULL;
        best->is_spent = true;
        if (!is_bent(rivals, best))
            continue;
        /* Those of the same cost are the same route. */
        for (size_t i = 0; i < rivals->found.count; i++)
            all[i].is_spent |= cost_of(rivals, &all[i]) == cost_of(rivals, best);
        return best;
    }
}
