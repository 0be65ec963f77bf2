/* Chooses where a `route` step ends: beside a solid, and apart from others who go to one target. */
#pragma once

#include "sim/steps/step.h"

struct route_goal {
    struct path_question question;
    struct maybe_int facing; /* on arrival, unless the step has `face` */
    /* The walk stops `near_mm` from `target`, if the path leads any nearer. */
    struct point target;
    int64_t near_mm;
};

/* Finds the goal of the attempt's step. Returns false if the step fails. */
bool route_goal_choose(struct attempt *attempt, struct entity *walker, struct point from,
                       struct route_goal *goal);
/* Returns how early a walk must end, along the path that answers the goal's question. */
int64_t route_goal_shortfall_mm(const struct route_goal *goal, struct points way);
/* Returns whether a walk's end is no longer a place to stand, so that it needs a new goal. */
bool route_goal_is_lost(const struct sim *sim, const struct entity *walker, struct point end);
/* Returns whether the step may have other ends than the one it chose, such as a solid's sides. */
bool route_goal_has_choice(const struct sim *sim, const struct step *step);
