/* Starts and stops steps for the scheduler, and holds the helpers that the kinds of step share.
 *
 * A kind of step is a STEP row in record/kinds.inl and a file in this folder, which both compiles
 * the step from the scenario and runs it. tune.c is a short example. */
#ifndef TROUPE_SIM_STEPS_STEP_H
#define TROUPE_SIM_STEPS_STEP_H

#include "sim/state/pose.h"
#include "sim/steps/role.h"

/* One try at starting a step. */
struct attempt {
    struct sim *sim;
    struct interaction *interaction;
    const struct step *step;
    bool in_handler; /* the step is in a clip event's handler, so it is decided ahead of time */
    /* Why it failed, if it did: */
    enum outcome outcome;
    const char *reason;
};

/* ---- The SIM slots of a STEP row */

/* Fills in what an instant step does: see effect.h. Returns false if the step fails. Only steps
 * with this slot can run in a handler. */
typedef bool step_prepare_fn(struct attempt *attempt, struct timer_fields *effect);
/* Starts a step that has no `prepare`. Returns false, having changed nothing, if the step fails. */
typedef bool step_start_fn(struct attempt *attempt);
/* Interrupts the running step in a lane. A step without this slot always runs to its end. */
typedef void step_stop_fn(struct sim *sim, struct lane *lane);

#define STEP(NAME, timing, compile, parts, ...) parts
#define SIM(slot, function) step_##slot##_fn function;
#include "record/expand.inl"

/* ---- For the scheduler */

/* Starts a step of any kind. Returns false, having changed nothing, if the step fails. */
bool step_start(struct attempt *attempt);
/* Stops the step that occupies the lane, as far as it can be stopped. */
void step_stop(struct sim *sim, struct lane *lane);

/* ---- For the kinds of step. A function that returns false has recorded why the step fails. */

/* Records the reason "NAME WHY", and returns false. */
bool attempt_fail(struct attempt *attempt, enum outcome outcome, const char *name, const char *why);
/* Resolves `ref` to an entity that exists, or to a part of one. */
bool attempt_subject(struct attempt *attempt, const struct ref *ref, struct resolved_role *role);
/* Resolves `ref` to a position: a point, or where an entity or part is. */
bool attempt_target(struct attempt *attempt, const struct ref *ref, struct spot *spot);
/* Works out the step's `face` as seen from `from`. Leaves `facing` alone if the step has none. */
bool attempt_facing(struct attempt *attempt, struct point from, struct maybe_int *facing);
/* Returns one of the step's lanes, by its index in the program. */
struct lane *attempt_lane(const struct attempt *attempt, size_t index);
/* Makes the later steps of a role wait until a handler's spawn has created its entity. */
void attempt_hold_until_born(const struct attempt *attempt, size_t role, int64_t born_us);
/* Fills in the operation's interaction, line, cause and channels. The channels are those of the
 * step's lanes, then the lanes' gate, then `more`. */
void attempt_address(struct attempt *attempt, struct op *op, struct channels more);
/* Returns `room` empty channels, followed by one for each event of the next operation that has a
 * handler. Sets `count` to the total. */
struct channel *attempt_event_channels(struct attempt *attempt, const struct op *op, size_t room,
                                       size_t *count);
/* Runs the handlers of the operation that the attempt has just emitted. */
void step_run_handlers(const struct attempt *attempt, const struct op *op);

/* ---- route.c */

/* Ends the entity's walk, if any, where it is, because something else is about to move it. */
void route_interrupt(struct sim *sim, struct entity *entity);
/* Plans the walk again, to the same destination. If there is no path, its interaction fails. */
void route_plan_again(struct sim *sim, struct entity *walker);
/* Starts a walk that belongs to no interaction, as steering needs. */
void route_stroll(struct sim *sim, struct entity *walker, struct points way, int64_t speed,
                  struct gate gate);
/* Ends such a walk early, if the entity is on one. */
void route_end_stroll(struct sim *sim, struct entity *walker);

#endif
