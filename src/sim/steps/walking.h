/* Walks: the operations that a `route` step is made of. A route has one walk unless it crosses
 * links (journey.h), follows its target (follow.h), or is planned again. */
#pragma once

#include "sim/steps/route_goal.h"

/* A planned route: the walk that begins now, and what follows it. */
struct itinerary {
    struct path_answer answer;
    bool whole; /* the walk is all of the answer */
    struct points walk;
    struct journey journey; /* has the route's speed and facing, even with no legs */
};

/* ---- walking.c */

/* Returns where a route is planned from. A walker who is caught in a locked door steps back first.
 */
struct point walking_planning_start(struct sim *sim, const struct entity *walker);
/* Plans a route to the goal, all but its speed and facing. Returns false if there is no way. It
 * changes no state. `walker` may be NULL, for a body that is no entity. */
bool walking_plan(struct sim *sim, const struct entity *walker, struct route_goal *goal,
                  struct itinerary *plan);
/* Records that there is no way, and fails the attempt. */
bool walking_fail(struct attempt *attempt, const struct entity *walker);
/* Returns the length of a plan's walks and links. */
int64_t walking_length_mm(const struct itinerary *plan);

/* Emits a motion as the first operation of the attempt's step, and occupies its lane. */
void walking_launch(struct attempt *attempt, struct resolved_role role, struct op *op,
                    const struct course *course);
/* Starts the attempt's route on a plan. Returns false if the step fails because of its `face`. */
bool walking_begin(struct attempt *attempt, struct resolved_role role, struct itinerary *plan);
/* Continues the lane's step on a new plan. The walker must be standing. */
void walking_take(struct sim *sim, struct lane *lane, const struct itinerary *plan);
/* Continues the lane's step with the next link or walk of its journey. Returns false if the journey
 * must be planned again. */
bool walking_next_leg(struct sim *sim, struct lane *lane);
/* Turns a standing walker, as part of the lane's step. */
void walking_turn(struct sim *sim, const struct lane *lane, int64_t facing);
/* Stops the lane's walk where it is, or on landing from a link. The step's time is then up. */
void walking_stop(struct sim *sim, struct lane *lane);

/* Returns when the entity's walk, flight or root motion ends. It must have one. */
int64_t motion_end_us(const struct entity *entity);
/* Returns the lane whose step is the entity's walk, or NULL. */
struct lane *walking_lane(const struct entity *entity);
/* Returns an attempt at the step that is in progress on the lane. */
struct attempt walking_attempt(struct sim *sim, const struct lane *lane);

/* ---- route.c */

/* Call just before placing an entity. Its route, if any, is planned again from the new place. */
void route_displace(struct sim *sim, struct entity *entity);
/* Call just before a flight or root motion. The entity's route, if any, goes on after it. */
void route_suspend(struct sim *sim, struct entity *entity);
/* Call just before starting a route. One that another part of the entity is on ends, and cancels
 * its interaction unless that is `by`. */
void route_replace(struct sim *sim, struct entity *entity, const struct interaction *by);
/* Call just before giving an entity a parent. Its route, if any, cancels its interaction. */
void route_pick_up(struct sim *sim, struct entity *entity, const struct entity *parent);
