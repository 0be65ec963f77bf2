/* Effects: what a step that takes no time does. It is prepared as an operation, which is emitted
 * and then applied to the state, at once or (from a handler) by a timer. So an effect is a timer's
 * fields, and a kind of effect is a row in effect.c and its functions.
 *
 * The renderer lets the latest stamp win, and of equal stamps the higher id. The simulation applies
 * effects in just that order, which is why the two end in the same state. */
#ifndef TROUPE_SIM_STEPS_EFFECT_H
#define TROUPE_SIM_STEPS_EFFECT_H

#include "sim/steps/step.h"

bool effect_sets_state(const struct op *op);
bool effect_sets_position(const struct op *op);
/* Whether its values cannot be known until its time comes. */
bool effect_needs_later_state(struct sim *sim, const struct timer_fields *effect);
/* Works out those values, emits the operation and applies it. */
void effect_emit(struct sim *sim, struct timer_fields *effect);
void effect_apply(struct sim *sim, const struct timer_fields *effect);
/* Removes the timers, and emits `stop` with the operations that go with them and their undoing. */
void effect_emit_stop(struct sim *sim, struct timer *const *timers, size_t count, struct op *stop);

/* Takes the step's `from`, if it has one: an entity as the actor, or a point as `at`. */
bool effect_take_source(struct attempt *attempt, struct op *op);

/* The kinds. `entity` is the operation's actor: alive, except to a spawn or a door, or NULL if it
 * has none.
 */
void place_apply(struct sim *sim, struct entity *entity, const struct timer_fields *effect);
void parent_complete(struct sim *sim, struct entity *entity, struct timer_fields *effect);
void parent_apply(struct sim *sim, struct entity *entity, const struct timer_fields *effect);
/* Emits an operation that leaves the entity standing where it is, because of `cause`. */
void parent_let_go(struct sim *sim, struct entity *entity, const struct op *cause);
void spawn_apply(struct sim *sim, struct entity *entity, const struct timer_fields *effect);
void remove_apply(struct sim *sim, struct entity *entity, const struct timer_fields *effect);
bool set_needs_later_state(struct sim *sim, const struct op *op);
/* Checks a handler's `add` when its time comes. If it is wrong, a failed step is recorded. */
bool set_admit(struct sim *sim, const struct timer_fields *effect);
void set_complete(struct sim *sim, struct entity *entity, struct timer_fields *effect);
void set_apply(struct sim *sim, struct entity *entity, const struct timer_fields *effect);
void door_apply(struct sim *sim, struct entity *entity, const struct timer_fields *effect);
void demolish_apply(struct sim *sim, struct entity *entity, const struct timer_fields *effect);
void sound_apply(struct sim *sim, struct entity *entity, const struct timer_fields *effect);

#endif
