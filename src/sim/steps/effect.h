/* Effects: what an instant step does. The step prepares an operation, which is emitted and then
 * applied to the state. That happens at once; or, for a step in a handler, when a timer fires. So
 * an effect is stored as a timer's fields.
 *
 * A handler's operation is normally emitted early, with a future stamp, so that the renderer can
 * show it on the event's exact frame. If the clip is cancelled first, the operation is withdrawn.
 *
 * For operations with OP_SETS_STATE, the renderer lets the latest stamp win, then the higher id.
 * The simulation applies effects in the same order, so the two end in the same state. */
#pragma once

#include "sim/steps/step.h"

/* ---- The SIM slots of an OP row in record/kinds.inl. All are optional.
 *
 * `entity` is the operation's actor, or NULL if it has none. It is alive, unless it is a door or is
 * being spawned. */

/* Changes the state, through the journal. */
typedef void effect_apply_fn(struct sim *sim, struct entity *entity,
                             const struct timer_fields *effect);
/* Fills in values that depend on the state, just before the operation is emitted on time. */
typedef void effect_complete_fn(struct sim *sim, struct entity *entity,
                                struct timer_fields *effect);
/* Returns whether this effect needs `complete`, and so cannot be emitted early. */
typedef bool effect_must_wait_fn(struct sim *sim, const struct timer_fields *effect);
/* Writes the operations that undo a withdrawn one, and returns how many: at most 2, plus one for
 * each variable. A kind with OP_SETS_STATE and no `undo` is never emitted early. */
typedef size_t effect_undo_fn(struct sim *sim, const struct entity *entity,
                              const struct op *withdrawn, struct op *restores);

#define OP(number, NAME, name, flags, parts) parts
#define SIM(slot, function) effect_##slot##_fn function;
#include "record/expand.inl"

/* ---- Effects of any kind */

/* Returns whether the operation gives its actor a position or a parent. */
bool effect_sets_position(const struct op *op);
/* Returns whether a handler's effect cannot be emitted before its time. */
bool effect_must_wait(struct sim *sim, const struct timer_fields *effect);
/* Completes the operation, emits it and applies it. Does nothing if its actor has gone. Returns
 * false if it is a handler's step that has failed. */
bool effect_emit(struct sim *sim, struct timer_fields *effect);
/* Applies an operation that has been emitted. */
void effect_apply(struct sim *sim, const struct timer_fields *effect);
/* Calls the kind's `undo`, if it has one. Returns how many operations it wrote. */
size_t effect_undo(struct sim *sim, const struct op *withdrawn, struct op *restores);
/* Removes the timers, and emits `stop` with their operations listed as withdrawn and undone. */
void effect_emit_stop(struct sim *sim, struct timer *const *timers, size_t count, struct op *stop);
/* Copies the step's subject, if it has one, to the operation: an entity as `actor`, or a point as
 * `at`. Set the operation's kind first. Returns false if the entity does not exist. */
bool effect_take_source(struct attempt *attempt, struct op *op);

/* Emits an operation that drops a carried entity where it is, because of `cause`. */
void parent_let_go(struct sim *sim, struct entity *entity, const struct op *cause);
/* Returns whether a `set` finds the numbers and lists that it changes. If not, the step fails. */
bool set_check(struct attempt *attempt, const struct timer_fields *effect);
/* Returns what a variable becomes when a step or a hook sets it to `given`. */
struct var set_amended(struct var var, const struct var *given);
