/* Routes that follow their target, and routes that give up after a time.
 *
 * The state is the `pursuit` in the row of the walker's lane. While the route is in progress, the
 * follower walks, crosses a link, or stands with no end to its step's time. It looks at its target
 * only when the target's course or steps change, or at a time that it has worked out from the two
 * courses. So a follower costs nothing between those events.
 *
 * The meeting is the walker's first later step that needs the target too. Before a meeting, the
 * route lasts while the target has a step in progress. It never waits for a step that has not
 * begun, so following adds no wait that could deadlock. Instead, a route that has ended is opened
 * again if the target strays before the meeting starts. If somebody else takes the walker away from
 * a claimed target, its next step that takes time counts as a meeting too. */
#pragma once

#include "sim/steps/walking.h"

/* When the step of a follower that stands is due to end: later than any session lasts. */
#define FOLLOW_STANDING_US (INT64_C(1) << 50)

/* The index over a pursuit. */
struct follower {
    struct lane *lane;
    struct entity *walker;
    struct entity *target; /* or NULL if the route only has `for` */
    struct link in_walker, in_target;
    struct maybe_int reopened_us; /* needed only at that instant */
    struct alarm glance;          /* before steps start: may only end the route */
    struct alarm look;            /* at the end of an instant */
};

static inline const struct pursuit *follower_pursuit(const struct follower *follower) {
    return &follower->lane->fields->pursuit;
}

/* Returns whether the pursuit's route is in progress. */
static inline bool pursuit_is_on(const struct pursuit *pursuit) {
    return pursuit->step && !pursuit->awaits && !pursuit->arrived;
}

/* ---- follower.c: the index, and the events that make a follower look. */

/* Replaces the lane's pursuit. Texts of the old one are then gone. */
void follow_set(struct sim *sim, struct lane *lane, const struct pursuit *pursuit);
/* Clears the lane's pursuit, if it has one. */
void follow_drop(struct sim *sim, struct lane *lane);
/* Call when a lane's fields have changed, or were restored. */
void follow_index(struct sim *sim, struct lane *lane);
/* Call before a lane's row is removed. */
void follow_forget(struct sim *sim, struct lane *lane);
/* Returns the lane whose step in progress is the entity's route and follows a target, or NULL. */
struct lane *follow_lane(const struct entity *walker);

/* Schedules the look that the pursuit asks for, unless one is due at this instant. */
void follow_schedule(struct sim *sim, struct follower *follower);
/* Makes the lane's follower, if it has one, look at this instant. */
void follow_look_again(struct sim *sim, struct lane *lane);
/* Carries a walker's looks of this instant over to the simulation that replaces `old`. */
void follow_keep_looks(struct sim *sim, const struct sim *old, const struct entity *former);
/* Call after a reload, which may have moved the part that the walker follows. */
void follow_refit(struct sim *sim, struct entity *walker);
/* Call when the entity's lanes have changed. */
void follow_wake(struct sim *sim, struct entity *entity);
/* Call when the entity has another place, facing, course or parent. */
void follow_note_motion(struct sim *sim, struct entity *entity);
/* Notes that the lane's walker is not where its pursuit has put it. */
void follow_unsettle(struct sim *sim, struct lane *lane);
/* Call when the interaction with the id `by` sets the entity off from whatever it had arrived at.
 */
void follow_note_departure(struct sim *sim, struct entity *walker, int64_t by);
/* Call when the interaction with the id `by` places the entity or gives it a parent. */
void follow_note_placing(struct sim *sim, struct entity *walker, int64_t by);
/* Makes the route go on to where it was going, and no farther. */
void follow_abandon(struct sim *sim, struct lane *lane);
/* Does that for each route of `steps`, once the interaction has an outcome. */
void follow_abandon_steps(struct sim *sim, struct interaction *interaction);

/* ---- follow_plan.c: starting a pursuit, and planning its walks. */

/* Returns the pursuit that a route starts with, which may be none. `follows` is the step's
 * `follow`, or NULL. */
struct pursuit follow_pursuit_of(const struct attempt *attempt, const struct entity *walker,
                                 const bool *follows);
/* Plans the first walk of a pursuit that has a target. Returns false if the step fails. */
bool follow_plan_start(struct attempt *attempt, struct pursuit *pursuit, struct itinerary *plan);
/* Call once the route has started. */
void follow_begin(struct sim *sim, struct lane *lane, const struct pursuit *pursuit);
/* Plans again for a follower that has been stopped. Returns false if the step fails. */
bool follow_plan_again(struct sim *sim, struct lane *lane);

/* ---- follow.c: what a follower decides. */

/* Call when the route's last walk has ended. Returns true if the route goes on. */
bool follow_resume(struct sim *sim, struct lane *lane);
/* Returns whether a route must be opened again before the ready step can start. */
bool follow_must_reopen(struct sim *sim, const struct interaction *interaction, int64_t position);
void follow_reopen_for(struct sim *sim, struct interaction *interaction, int64_t position);
/* Call as a step starts. It ends the pursuits whose meeting it is. */
void follow_meet(struct sim *sim, struct interaction *interaction, int64_t position);
/* Returns whether the lane's step in progress follows a target, and is within `near` of it. */
bool follow_has_caught_up(const struct sim *sim, const struct lane *lane);
/* The two alarms of a follower. */
void follow_glance(struct sim *sim, struct alarm *alarm);
void follow_look(struct sim *sim, struct alarm *alarm);
