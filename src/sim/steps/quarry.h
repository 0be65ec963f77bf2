/* What a follower knows of its target at one instant, and the plans that it makes from that. */
#pragma once

#include "sim/steps/follow.h"

/* A walk aims this far inside the range, so that a small error does no harm. */
enum { QUARRY_MARGIN_MM = 100 };

struct quarry {
    struct sim *sim;
    struct lane *lane;
    struct entity *walker;
    const struct step *step;
    struct resolved_role target;
    struct point place; /* where a route to the target leads now */
    bool moves;         /* the target or its carrier is in motion */
    int64_t range_mm;   /* how near the walker must come */
};

/* ---- quarry.c */

/* These need a pursuit that has a target. The first takes one that is not in the lane's row yet. */
struct quarry quarry_for(struct sim *sim, struct lane *lane, const struct pursuit *pursuit);
struct quarry quarry_of(struct sim *sim, struct lane *lane);
/* Returns whether the walker is within the range, plus `more_mm`, with nothing between. */
bool quarry_is_in_reach(const struct quarry *quarry, int64_t more_mm);
/* Returns whether the route was planned for the target as it now stands. */
bool quarry_is_settled(const struct quarry *quarry);
/* Returns whether the route could end where the walker is. A walk to a target at rest ends where
 * any route would, which may be beyond `near`. */
bool quarry_is_reached(const struct quarry *quarry);

/* ---- follow_plan.c */

/* Stops the walker, and leaves its step with no end. */
void follow_stand(struct sim *sim, struct lane *lane);
/* Replaces the walker's plan. With `trails`, it keeps pace with the target instead of heading it
 * off. Returns false if the step fails. */
bool follow_plan(const struct quarry *quarry, bool trails);
/* Stops the route, and fails it for the attempt's reason. */
void follow_give_up(struct sim *sim, struct lane *lane, struct attempt *attempt);
