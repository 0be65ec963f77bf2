/* Apart from variables, all the state that hooks leave is in timers: commands that wait for the
 * next tick, named timers, and idle marks, which say when an actor's on_idle may run again. */
#ifndef TROUPE_SIM_HOOKS_HOOK_TIMER_H
#define TROUPE_SIM_HOOKS_HOOK_TIMER_H

#include "sim/state/state.h"

/* These two act for the running hook. */
void hook_timer_postpone(struct sim *sim, const struct command *command);
void hook_timer_set(struct sim *sim, struct entity *entity, const char *name,
                    struct maybe_int delay_us);
void hook_timer_ring(struct sim *sim, const struct timer *timer);

/* Runs on_idle for an idle entity, unless it has already run for this idle period. Returns true if
 * the rules have started something for the entity, so that nothing else should. */
bool hook_takes_idler(struct sim *sim, struct entity *entity);
/* Call when a step that takes time, or a steered walk, begins. on_idle may then run again. */
void hook_note_busy(struct sim *sim, struct entity *entity);
void hook_forget_entity(struct sim *sim, struct entity *entity);

/* Like tick_obey for a command in JSON. A bare step's interaction owns the compiled program. */
struct interaction *hook_obey_text(struct sim *sim, const char *json, const struct gate *gate);
/* Frees the program of a bare step that a hook gave. Accepts NULL. */
void hook_release_step(struct sim *sim, struct hook_step *step);
void hook_release_steps(struct sim *sim);

#endif
