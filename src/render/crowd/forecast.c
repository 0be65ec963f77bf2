/* Forecasts where a body will be. */
#include "render/crowd/bodies.h"

enum { ROUNDING_MM = 4 };

const struct activity *mover_of(const struct shown_entity *entity, int64_t time_us,
                                struct point *at) {
    LIST_EACH (activity, &entity->activities, struct activity, in_entity) {
        if (activity->kind->locate(activity, time_us, at))
            return activity;
    }
    return NULL;
}

int32_t forecast_walk(const struct walk *walk, struct playhead head, struct walk_leg leg,
                      int64_t now_us, int32_t stretch, struct point at[KNOTS]) {
    int64_t from_us = playhead_at(&head, now_us);
    int64_t to_us = playhead_at(&head, now_us + CROWD_STEP_US);
    bool is_straight = to_us < leg.until_us;
    struct point middle = is_straight ? at[0] : walk_follow(walk, &leg, (from_us + to_us) / 2);
    for (size_t i = 1; i < KNOTS; i++)
        at[i] = walk_follow(walk, &leg, playhead_at(&head, now_us + knot_us(i, stretch)));
    int64_t bend_mm =
        is_straight ? 0 : point_ground_distance(middle, point_between(at[0], at[1], 1, 2));
    /* The corner may not be half way. */
    return bend_mm > ROUNDING_MM ? (int32_t)fixed_min(bend_mm * 3 / 2, POINT_LIMIT_MM) : 0;
}

void body_forecast(const struct render *render, struct body *body, int32_t stretch) {
    if (body->stretch == stretch)
        return;
    body->stretch = stretch;
    body->bend_mm = body->walk ? forecast_walk(body->walk, body->head, body->leg, render->now_us,
                                               stretch, body->at)
                               : 0;
    for (size_t i = 1; !body->walk && i < KNOTS; i++) {
        body->at[i] = body->at[0];
        if (body->moves)
            mover_of(body->entity, render->now_us + knot_us(i, stretch), &body->at[i]);
    }
}
