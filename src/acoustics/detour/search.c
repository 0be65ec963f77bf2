/* Extends routes, shortest estimate first. A node keeps every label that no other beats in both
 * length and loss. */
#include "acoustics/detour/search.h"

#include <string.h>

enum {
    FIRST_SLACK_MM = 500,   /* how much longer than the least length the first band is */
    LONGEST_MM = INT32_MAX, /* so that its square fits */
    /* Pulling may shorten a route by at most SAVED_MM, and then by 1 / SAVED_PARTS. */
    SAVED_MM = 800,
    SAVED_PARTS = 16,
    WORTH_REOPENING_MM = 20, /* sliding makes many routes to a settled node a little shorter */
    /* A line may seem to point this far into an edge's solid, since its ends can still slide. */
    LEEWAY_MM = 150,
    LEEWAY_PARTS = 8,
};

int64_t detour_least_mm(const struct detour_label *label) {
    return fixed_div_ceil((label->most_estimate_mm - SAVED_MM) * (SAVED_PARTS - 1), SAVED_PARTS);
}

int64_t detour_most_gain(const struct detour_level *level, int64_t loss) {
    return loss ? level->most_gain(loss) : FULL_GAIN;
}

/* Returns the length of the longest route with this loss that could improve the answer. */
static int64_t limit_mm(const struct detour_search *search, int64_t loss) {
    int64_t path_mm =
        query_limit_mm(search->query, search->check, detour_most_gain(search->level, loss));
    return path_mm < 0
               ? -1
               : fixed_min(path_mm * SAVED_PARTS / (SAVED_PARTS - 1) + SAVED_MM, LONGEST_MM);
}

/* Returns whether a taut path could pass a node along a line: extended either way, the line does
 * not enter the node's solid. */
static bool is_grazed(const struct detour_node *node, struct vector line) {
    if (!node->edge)
        return true;
    int64_t a = vector_dot(node->edge->normals[0], line) / UNIT;
    int64_t b = vector_dot(node->edge->normals[1], line) / UNIT;
    return fixed_max(fixed_min(a, b), -fixed_max(a, b)) <=
           LEEWAY_MM + fixed_max(fixed_abs(a), fixed_abs(b)) / LEEWAY_PARTS;
}

static int direction_of(struct vector line) {
    int64_t x = fixed_abs(line.x);
    int64_t z = fixed_abs(line.z);
    return (line.x < 0) + 2 * (line.z < 0) + 4 * (x < z) +
           8 * (2 * fixed_min(x, z) < fixed_max(x, z));
}

static bool is_screened(struct detour_search *search, struct point a, struct point b) {
    const struct solid **blockers = search->blockers[direction_of(vector_between(a, b))];
    for (size_t i = 0; i < 2 && blockers[i]; i++)
        if (screen_clip(blockers[i], a, b, &(struct screen_span){0}))
            return true;
    const struct solid *blocker = screens_stop(&search->edges->screens, a, b);
    if (blocker) {
        blockers[1] = blockers[0];
        blockers[0] = blocker;
    }
    return blocker;
}

static int64_t cross(struct detour_search *search, struct point a, struct point b, int64_t loss) {
    return is_screened(search, a, b) ? DETOUR_BLOCKED
                                     : search->level->cross(search->level->context, a, b, loss);
}

/* The goal keeps every label, since a longer route may be the shorter once taut. */
static bool is_beaten(const struct detour_label *new) {
    for (const struct detour_label *old = new->node->labels; old; old = old->next)
        if (old->loss <= new->loss &&
            old->length_mm <= new->length_mm + (old->is_settled ? WORTH_REOPENING_MM : 0))
            return true;
    return false;
}

/* Completes a label's length, and returns whether it is wanted if its last leg has no loss. */
static bool is_wanted(const struct detour_search *search, struct detour_label *new,
                      int64_t above_mm) {
    new->length_mm = new->bend_mm + point_distance(new->bend, new->node->at);
    new->loss = new->bend_loss;
    int64_t estimate_mm = new->length_mm + new->node->to_goal_mm;
    return estimate_mm > above_mm && estimate_mm <= search->most_mm && !is_beaten(new);
}

static void keep(struct detour_search *search, const struct detour_label *new) {
    struct detour_node *node = new->node;
    if (new->loss == DETOUR_BLOCKED || is_beaten(new))
        return;
    struct detour_label *label = arena_alloc(&search->arena, 1, sizeof *label);
    int64_t estimate_mm = new->length_mm + node->to_goal_mm;
    *label = *new;
    label->most_estimate_mm = fixed_max(estimate_mm, new->from->most_estimate_mm);
    for (struct detour_label **old = &node->labels; *old;) {
        if ((*old)->loss >= new->loss && (*old)->length_mm >= new->length_mm) {
            heap_remove(&search->open, &(*old)->in_heap);
            *old = (*old)->next;
        } else {
            old = &(*old)->next;
        }
    }
    if (node != &search->goal) {
        label->next = node->labels;
        node->labels = label;
        if (new->loss == search->start_loss)
            node->lossless_mm = new->length_mm;
    }
    uint64_t tie = detour_hash(detour_hash((uint64_t) new->loss, node->at), new->bend);
    tie = detour_hash(tie, new->from->node->at);
    tie =
        node->edge ? detour_hash(detour_hash(tie, node->edge->ends[0]), node->edge->ends[1]) : tie;
    heap_set(search->arena.pool, &search->open, &label->in_heap, estimate_mm, (int64_t)(tie / 2));
}

/* Slides the current bend to the best place for going on to a node. Returns false if leaving the
 * bend where it is may still be of use. */
static bool offer_slid(struct detour_search *search, struct detour_node *node) {
    const struct detour_label *from = search->current;
    const struct sound_edge *edge = from->node->edge;
    if (edge->direction.y == UNIT && from->bend.y == node->at.y && from->node->at.y == node->at.y)
        return false;
    struct point bend = sound_edge_point(
        edge, sound_edge_best_mm(edge, search->view, sound_edge_view(edge, node->at)));
    if (point_equal(bend, from->node->at))
        return false;
    struct detour_label new = {.node = node,
                               .from = from,
                               .bend = bend,
                               .bend_mm = from->bend_mm + point_distance(from->bend, bend),
                               .bend_loss = from->bend_loss};
    if (!is_wanted(search, &new, search->above_mm))
        return new.length_mm + node->to_goal_mm > search->above_mm;
    if (is_screened(search, bend, node->at))
        return false;
    new.bend_loss = cross(search, from->bend, bend, from->bend_loss);
    if (new.bend_loss == DETOUR_BLOCKED)
        return false;
    new.loss = search->level->cross(search->level->context, bend, node->at, new.bend_loss);
    keep(search, &new);
    return new.loss == from->bend_loss;
}

/* A quick test, with no square root, that rules out most nodes. */
static bool may_be_wanted(const struct detour_search *search, const struct detour_node *node) {
    const struct detour_label *from = search->current;
    bool slides = from->node->edge;
    int64_t spare_mm = fixed_min(search->most_mm - node->to_goal_mm, node->lossless_mm) -
                       (slides ? from->bend_mm : from->length_mm) + 1;
    return spare_mm > 0 && point_distance_squared(slides ? from->bend : from->node->at, node->at) <=
                               (uint64_t)(spare_mm * spare_mm);
}

/* Walls rule out most nodes, so they are tested before any sliding. Screens are tested after it,
 * since a bend may slide up or down to clear one. */
void detour_offer(struct detour_search *search, struct detour_node *node, bool is_open) {
    const struct detour_level *level = search->level;
    const struct detour_label *from = search->current;
    struct point at = from->node->at;
    struct vector line = vector_between(at, node->at);
    bool is_goal = node == &search->goal;
    if (!may_be_wanted(search, node) || (node->edge && node->edge == from->node->edge) ||
        (!is_goal && !(is_grazed(from->node, line) && is_grazed(node, line))))
        return;
    int64_t loss = is_open ? from->loss : level->cross(level->context, at, node->at, from->loss);
    if ((loss == DETOUR_BLOCKED && !is_goal) || (from->node->edge && offer_slid(search, node)) ||
        loss == DETOUR_BLOCKED)
        return;
    struct detour_label new = {.node = node,
                               .from = from,
                               .bend = at,
                               .bend_mm = from->length_mm,
                               .bend_loss = from->loss};
    if (is_wanted(search, &new, search->above_mm) && !is_screened(search, at, node->at)) {
        new.loss = loss;
        keep(search, &new);
    }
}

/* Offers each extension of a label whose estimate is above `above_mm` and within the band. */
static void extend(struct detour_search *search, const struct detour_label *label, int64_t above_mm,
                   int64_t most_mm) {
    const struct detour_level *level = search->level;
    search->current = label;
    search->above_mm = above_mm;
    search->most_mm = fixed_min(fixed_min(most_mm, search->band_mm), limit_mm(search, label->loss));
    if (search->most_mm <= above_mm)
        return;
    if (label->node->edge)
        search->view = sound_edge_view(label->node->edge, label->bend);
    detour_offer(search, &search->goal, false);
    for (size_t i = 0; i < search->on_screens.count; i++)
        detour_offer(search, search->on_screens.items[i], false);
    if (level->spread)
        level->spread(level->context, search, label->node,
                      search->most_mm - label->length_mm + SAVED_MM);
}

static void widen(struct detour_search *search, int64_t most_mm) {
    int64_t above_mm = search->band_mm;
    int64_t least_mm = search->least_mm;
    search->band_mm = least_mm + fixed_max(2 * (above_mm - least_mm), FIRST_SLACK_MM);
    detour_add_screen_nodes(search, above_mm, fixed_min(search->band_mm, most_mm));
    for (size_t i = 0; i < search->settled.count; i++)
        extend(search, search->settled.items[i], above_mm, most_mm);
}

const struct detour_label *detour_search_next(struct detour_search *search, int64_t most_mm,
                                              size_t budget) {
    most_mm = fixed_min(most_mm, limit_mm(search, search->start_loss));
    while (!search->is_over && search->settled.count < budget) {
        struct heap_node *next = heap_pop(&search->open, most_mm);
        if (!next) {
            search->is_over = search->band_mm >= most_mm;
            if (!search->is_over)
                widen(search, most_mm);
            continue;
        }
        struct detour_label *label = OWNER_OF(next, struct detour_label, in_heap);
        if (label->length_mm + label->node->to_goal_mm > limit_mm(search, label->loss))
            continue;
        if (label->node == &search->goal)
            return label;
        label->is_settled = true;
        VEC_PUSH(search->arena.pool, &search->settled, label);
        extend(search, label, -1, most_mm);
    }
    return NULL;
}

void detour_search_start(struct detour_search *search, const struct hearing_query *query,
                         const struct hearing_check *check, struct point start, struct point goal,
                         int64_t least_mm) {
    const struct detour_level *level = search->level;
    arena_reset(&search->arena);
    map_release(search->arena.pool, &search->of_level);
    search->open.entries.count = search->on_screens.count = search->settled.count = 0;
    search->query = query;
    search->check = check;
    search->goal = (struct detour_node){.at = goal, .lossless_mm = INT64_MAX};
    search->start = detour_node_at(search, start);
    search->start_loss = level->loss_at ? level->loss_at(level->context, start) : 0;
    search->least_mm = least_mm;
    search->band_mm = -1;
    search->is_over = false;
    memset((void *)search->blockers, 0, sizeof search->blockers);
    struct detour_label *first = arena_alloc(&search->arena, 1, sizeof *first);
    *first = (struct detour_label){.node = &search->start, .loss = search->start_loss};
    VEC_PUSH(search->arena.pool, &search->settled, first);
}
