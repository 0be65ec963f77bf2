/* Starts and stops steps for the scheduler, and holds the helpers that the kinds of step share.
 *
 * A kind of step is a STEP row in record/kinds.inl and a file in this folder, which both compiles
 * the step from the scenario and runs it. tune.c is a short example. */
#pragma once

#include "sim/state/entity.h"

/* ---- Resolves what a step names (a role, an entity, a part or a point) to an entity and a
 * position. */

/* An entity or a part of one, which need not exist; or a point. If it is zeroed, nothing. */
struct resolved_role {
    struct entity *entity;
    const char *part;
    struct maybe_point at;
};

/* Where a role is. A part may give a facing, and a separate place to walk to. */
struct spot {
    struct point at, approach;
    struct maybe_int facing;
};

/* Returns who plays each role in the step that is being started. May use scratch memory. */
struct bindings role_bindings(struct sim *sim, const struct interaction *interaction);
/* Resolves a ref. `interaction` may be NULL unless the ref is to a role. */
struct resolved_role role_of(struct sim *sim, const struct interaction *interaction,
                             const struct ref *ref);
/* Returns the part's mask, or MASK_WHOLE if there is no such part. */
int64_t role_mask(struct resolved_role role);
/* Returns the `mask` for a sound or an effect that comes from the role. */
int64_t role_source_mask(struct resolved_role role);
/* Finds where the role is. Returns false if the entity or the part does not exist. */
bool role_spot(const struct sim *sim, struct resolved_role role, struct spot *spot);

/* Returns the call with its roles resolved, in scratch memory. `self` plays any role left open. */
struct request role_request(struct sim *sim, const struct interaction *interaction,
                            const struct call *call, const char *self);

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
/* Called when the running step's time is up. Returns true if the step goes on; see lane_resume. */
typedef bool step_resume_fn(struct sim *sim, struct lane *lane);

#define STEP(NAME, timing, compile, parts, ...) parts
#define SIM(slot, function) step_##slot##_fn function;
#include "record/expand.inl"

/* ---- For the scheduler */

/* Starts a step of any kind. Returns false, having changed nothing, if the step fails. */
bool step_start(struct attempt *attempt);
/* Stops the step that occupies the lane, as far as it can be stopped. */
void step_stop(struct sim *sim, struct lane *lane);
/* Call when the time of the lane's step is up. Returns true if the step still occupies the lane. */
bool step_resume(struct sim *sim, struct lane *lane);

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
/* Plans the walk again, to the same destination. If there is no path, its interaction fails. A
 * walker who is on a link plans on landing. */
void route_plan_again(struct sim *sim, struct entity *walker);
/* Starts a walk that belongs to no interaction, as steering needs. */
void route_start_steered(struct sim *sim, struct entity *walker, struct points way, int64_t speed,
                         struct gate gate);
/* Ends such a walk early, if the entity is on one. */
void route_end_steered(struct sim *sim, struct entity *walker);

/* ---- Claims: an interaction reserves an entity or a part of one, such as a seat. A claim blocks
 * only other claims. A refused claim fails, unless it queues: see claim_queue.h. The scheduler and
 * autonomous choice use this. */

/* Returns whether a new interaction could claim that part, or the whole entity if `part` is NULL.
 */
bool claim_is_free(const struct entity *entity, const char *part);
/* Returns whether the interaction claims the entity or any of its parts. */
bool claim_is_by(const struct entity *entity, const struct interaction *holder);
/* Returns whether it could claim ENTITY.any: any one part, or the whole entity if it has no parts.
 */
bool claim_any_is_free(const struct entity *entity);

/* Returns whether the claim step at `position`, whose lanes are free, has nothing else to wait for.
 */
bool claim_may_start(const struct interaction *interaction, int64_t position);

/* Releases every claim that the interaction holds. */
void claims_drop_by(struct sim *sim, struct interaction *holder);
/* Releases every claim on the entity. */
void claims_drop_on(struct sim *sim, struct entity *entity);
/* Indexes a row of TABLE_CLAIMS that is new or restored. */
void claim_adopt(struct sim *sim, struct row *row);

/* ---- Tests a scenario's `if` or `until` condition against the current variables. */

/* Returns whether the condition is true; a NULL condition is. `roles` are the bindings of the
 * program that the condition was compiled in, if any. */
bool condition_holds(struct sim *sim, const struct condition *condition, struct bindings roles);
/* Returns a hash of the values that the condition reads. */
uint64_t condition_hash_values(struct sim *sim, const struct condition *condition,
                               struct bindings roles);

/* ---- Steering: the `steer` command makes an actor walk at a velocity, as a player's character
 * does. The walk is a chain of ordinary routes that belong to no interaction. Its only state is the
 * velocity and the current route. The next route is decided when idle actors are handled, after
 * everything else at that instant. */

static inline bool steer_is_on(const struct entity *entity) {
    return entity->row && (entity->fields->velocity.x || entity->fields->velocity.z);
}

/* Sets the velocity, unless an interaction holds the actor or it is carried. The first route waits
 * for `gate`, which may be NULL. */
void steer_set(struct sim *sim, struct entity *actor, struct point velocity,
               const struct gate *gate);
/* Halts a steered entity. It walks on, unless it is held or carried at the end of this instant. */
void steer_yield(struct sim *sim, struct entity *entity);
/* Makes every steered entity plan again, because the level has been replaced. */
void steer_plan_again(struct sim *sim);
/* Does that for those who are near a rectangle in which something has appeared or gone. */
void steer_meet_edit(struct sim *sim, struct rectangle area);
/* Starts an idle entity's next route, if it needs one. That may also lead back out of a locked
 * door. Returns false if the entity is left to itself. */
bool steer_continue(struct sim *sim, struct entity *entity);
