/* Chooses where a `route` step ends: in range of its target, beside a solid, and apart from others
 * who go to one target. */
#pragma once

#include "sim/steps/step.h"

struct route_goal {
    struct path_question question;
    struct maybe_int facing; /* on arrival, unless the step has `face` */
    struct point aim;        /* where the target is */
    /* The walk stops `near_mm` from `target`, the floor beneath `aim`, if the path leads any
     * nearer. */
    struct point target;
    int64_t near_mm;
    bool is_planned; /* `way` answers `question`; clear this on changing that */
    struct way way;  /* in scratch memory */
};

/* Where somebody wants to go. */
struct route_wish {
    const struct entity *walker; /* or NULL for a body that is no entity */
    struct point from;
    int32_t radius_mm;
    struct resolved_role to;
    struct spot spot; /* of `to` */
    int64_t near_mm;
    bool alone; /* it takes no heed of where others stand */
};

/* Finds the goal of a wish. It changes no state, and records nothing. */
struct route_goal route_goal_of(struct sim *sim, const struct route_wish *wish);
/* Finds the goal of the attempt's step. Returns false if the step fails. */
bool route_goal_choose(struct attempt *attempt, struct entity *walker, struct point from,
                       struct route_goal *goal);
/* Returns the path to the goal, in scratch memory. It has no points if there is none. */
struct way route_goal_way(struct sim *sim, struct route_goal *goal);
/* Returns how early a walk must end, along that path. */
int64_t route_goal_shortfall_mm(const struct route_goal *goal, struct points way);
/* Returns where a walk ends that stops `short_mm` before the end of a way. */
struct point route_goal_end(struct sim *sim, const struct way *way, int64_t short_mm);
/* Returns the length of the walk that a route to the role would take if nobody were in the way, or
 * -1 if there is none. It changes no state, and records nothing. */
int64_t route_goal_walk_mm(struct sim *sim, const struct entity *walker, struct resolved_role to,
                           int64_t near_mm);
/* Returns whether a walk's end is no longer a place to stand, so that it needs a new goal. */
bool route_goal_is_lost(const struct sim *sim, const struct entity *walker, struct point end);
/* Returns whether the step may have other ends than the one it chose, such as a solid's sides. */
bool route_goal_has_choice(const struct step *step);
