/* Judges a plan by how near it would take a walker to its neighbours. */
#include "render/crowd/lookout.h"

enum {
    LONG_STUCK_US = 2000000,
    COST_OF_BLOCKING = 4 * COST_OF_WAITING,
    COST_OF_CONTACT = 100 * COST_OF_WAITING,
};

bool trail_walks_into(const struct trail *own, const struct trail *other, int64_t least_mm) {
    struct point2 offset = difference(other->at[0], own->at[0]);
    int64_t nearest = nearest_in_span(own, other, 0);
    /* A corner within the step may take it nearer than the line says. */
    if (own->bend_mm)
        return nearest < square(least_mm + fixed_min(own->bend_mm, least_mm / 4));
    return dot_product(difference(own->at[1], own->at[0]), offset) > 0 &&
           nearest < fixed_min(square(least_mm), squared_length(offset));
}

/* Returns the squared distance from the way that a neighbour is waiting to take. */
static int64_t distance_from_wish(const struct neighbour *neighbour, const struct trail *trail) {
    return nearest_squared(difference(neighbour->trail.at[0], trail->at[3]),
                           difference(neighbour->wish, trail->at[3]));
}

enum danger lookout_danger(const struct lookout *lookout, const struct neighbour *neighbour) {
    const struct trail *plan = &lookout->plan;
    int64_t nearest = neighbour->gives_way ? distance_from_wish(neighbour, plan) : INT64_MAX;
    for (size_t i = 0; i < SIGHT_KNOT; i++)
        if (neighbour->spans >> i & 1)
            nearest = fixed_min(nearest, nearest_in_span(plan, &neighbour->trail, i));
    if ((neighbour->spans & 1) && trail_walks_into(plan, &neighbour->trail, neighbour->least_mm))
        return DANGER_IMMINENT;
    if (nearest >= square(neighbour->alarm_mm)) {
        int64_t touch_mm = (int64_t)neighbour->body->radius_mm + lookout->body->radius_mm;
        return !neighbour->body->heeds && nearest < square(touch_mm * BODY_MARGIN / FIXED_ONE)
                   ? DANGER_CLOSE
                   : DANGER_NONE;
    }
    return DANGER_AHEAD;
}

bool lookout_is_tight(const struct lookout *lookout, const struct neighbour *neighbour,
                      size_t knot) {
    int64_t touch_mm = (int64_t)neighbour->body->radius_mm + lookout->body->radius_mm;
    int64_t nearest = squared_length(neighbour->trail.at[0]);
    for (size_t i = 0; i < knot; i++)
        nearest = fixed_min(nearest, nearest_in_span(&lookout->plan, &neighbour->trail, i));
    int64_t least_mm = fixed_max(neighbour->least_mm, touch_mm * OVERLAP_BEGINS / FIXED_ONE + 1);
    /* Beyond the first step, the forecast cuts corners. */
    return nearest < square(least_mm + (knot > 1 ? touch_mm / 8 : 0));
}

static int64_t cost_of_nearness(const struct neighbour *neighbour, int64_t squared,
                                int64_t weight) {
    int64_t lack = square(neighbour->wanted_mm) - squared;
    if (lack <= 0)
        return 0;
    return weight * lack / ((int64_t)neighbour->wanted_mm * neighbour->depth_mm);
}

/* A reciprocal velocity obstacle: if the neighbour makes the opposite change, the effect of a
 * change is doubled. The next moments are too late to count on that. */
static struct trail doubled(const struct trail *trail, const struct trail *plan) {
    struct trail shared = *trail;
    for (size_t i = 3; i < KNOTS; i++)
        shared.at[i] = point2_moved(trail->at[i], difference(trail->at[i], plan->at[i]));
    return shared;
}

/* A quick test, along each axis alone. False means "not sure". */
static bool keeps_clear(const struct trail *own, const struct neighbour *neighbour, size_t span) {
    struct point2 a = difference(neighbour->trail.at[span], own->at[span]);
    struct point2 b = difference(neighbour->trail.at[span + 1], own->at[span + 1]);
    int64_t across = fixed_max(fixed_min(a.x, b.x), -fixed_max(a.x, b.x));
    int64_t along = fixed_max(fixed_min(a.z, b.z), -fixed_max(a.z, b.z));
    return fixed_max(across, along) >= neighbour->wanted_mm;
}

static int64_t cost_of_neighbour(const struct neighbour *neighbour, const struct trail *trail,
                                 const struct trail *own) {
    static const int weights[KNOTS - 1] = {1500, 1500, 1200, 800, 400};
    int64_t cost = 0;
    for (size_t i = 0; neighbour->spans >> i; i++)
        if ((neighbour->spans >> i & 1) && !keeps_clear(own, neighbour, i))
            cost +=
                cost_of_nearness(neighbour, nearest_in_span(own, &neighbour->trail, i), weights[i]);
    if ((cost || trail->bend_mm) && (neighbour->spans & 1) &&
        trail_walks_into(trail, &neighbour->trail, neighbour->least_mm))
        cost += COST_OF_CONTACT;
    if (!neighbour->gives_way)
        return cost;
    int64_t from_wish = distance_from_wish(neighbour, trail);
    cost += cost_of_nearness(neighbour, from_wish, COST_OF_BLOCKING);
    if (from_wish < square(neighbour->alarm_mm) &&
        neighbour->body->walk->avoider.stuck_us >= LONG_STUCK_US)
        cost += COST_OF_BLOCKING / 2;
    return cost;
}

void lookout_prune(struct lookout *lookout, const int64_t travel_mm[KNOTS]) {
    static const struct trail standing;
    for (size_t i = 0; i < lookout->count; i++) {
        struct neighbour *neighbour = &lookout->neighbours[i];
        for (size_t k = 0; k < (neighbour->shares ? 2U : KNOTS - 1); k++) {
            int64_t nearest = fixed_min(squared_length(neighbour->trail.at[k]),
                                        nearest_in_span(&standing, &neighbour->trail, k));
            if (nearest > square(travel_mm[k + 1] + neighbour->wanted_mm))
                neighbour->spans &= ~(1U << k);
        }
    }
}

int64_t lookout_cost(const struct lookout *lookout, const struct trail *trail, int64_t limit) {
    int64_t cost = 0;
    struct trail shared = doubled(trail, &lookout->plan);
    for (size_t i = 0; i < lookout->count && cost < limit; i++) {
        const struct neighbour *neighbour = &lookout->neighbours[i];
        if (neighbour->spans || neighbour->gives_way)
            cost += cost_of_neighbour(neighbour, trail, neighbour->shares ? &shared : trail);
    }
    return cost;
}
