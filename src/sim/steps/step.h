/* Starting and stopping steps. A kind of step is a row in step.c and its functions. */
#ifndef TROUPE_SIM_STEPS_STEP_H
#define TROUPE_SIM_STEPS_STEP_H

#include "sim/state/pose.h"
#include "sim/steps/role.h"

/* One try at starting a step. */
struct attempt {
    struct sim *sim;
    struct interaction *interaction;
    const struct step *step;
    bool in_handler;
    /* If it fails: */
    enum outcome outcome;
    const char *reason;
};

/* False if the step fails, which changes nothing. */
bool step_start(struct attempt *attempt);
/* Stops the step that occupies the lane, as far as it can be stopped. */
void step_stop(struct sim *sim, struct lane *lane);
/* Runs the handlers of the operation that the attempt has just emitted. */
void step_run_handlers(const struct attempt *attempt, const struct op *op);

/* For the steps themselves. Those that return bool record why the step fails, and return false. */

bool attempt_fail(struct attempt *attempt, enum outcome outcome, const char *name, const char *why);
/* An entity that exists, or a part of one. */
bool attempt_subject(struct attempt *attempt, const struct ref *ref, struct role *role);
bool attempt_target(struct attempt *attempt, const struct ref *ref, struct spot *spot);
/* The step's `face` as seen from `from`; `facing` is left alone if it has none. */
bool attempt_facing(struct attempt *attempt, struct point from, struct maybe_int *facing);
/* One of the step's lanes, by the program's index. */
struct lane *attempt_lane(const struct attempt *attempt, size_t index);
/* Keeps the later steps of a role that a handler has spawned waiting until it exists. */
void attempt_hold_until_born(const struct attempt *attempt, size_t role, int64_t born_us);
/* Fills in the operation's interaction, line, cause and channels: those of the step's lanes, their
 * gate, and then `more`. */
void attempt_address(struct attempt *attempt, struct op *op, struct channels more);
/* A channel for each of the coming operation's events that has a handler, after `room` spare ones.
 */
struct channel *attempt_event_channels(struct attempt *attempt, const struct op *op, size_t room,
                                       size_t *count);

/* Steps that take time start themselves. */
bool route_start(struct attempt *attempt);
void route_stop(struct sim *sim, struct lane *lane);
/* Ends the entity's walk where it is, if it is on one, since something else is about to move it. */
void route_interrupt(struct sim *sim, struct entity *entity);
/* Plans its walk afresh, to the same end; with no way there, its interaction fails. */
void route_plan_again(struct sim *sim, struct entity *walker);
/* A walk that is no interaction's step, and its early end. */
void route_stroll(struct sim *sim, struct entity *walker, struct points way, int64_t speed,
                  struct gate gate);
void route_end_stroll(struct sim *sim, struct entity *walker);
bool move_start(struct attempt *attempt);
bool play_start(struct attempt *attempt);
void play_stop(struct sim *sim, struct lane *lane);

/* Steps that take no time only prepare an effect. See effect.h. */
bool place_prepare(struct attempt *attempt, struct timer_fields *effect);
bool turn_prepare(struct attempt *attempt, struct timer_fields *effect);
bool parent_prepare(struct attempt *attempt, struct timer_fields *effect);
bool spawn_prepare(struct attempt *attempt, struct timer_fields *effect);
bool remove_prepare(struct attempt *attempt, struct timer_fields *effect);
bool set_prepare(struct attempt *attempt, struct timer_fields *effect);
bool door_prepare(struct attempt *attempt, struct timer_fields *effect);
bool demolish_prepare(struct attempt *attempt, struct timer_fields *effect);
bool sound_prepare(struct attempt *attempt, struct timer_fields *effect);

#endif
