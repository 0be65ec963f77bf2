/* Timers: things that have been decided but happen later. Each is a row of the state. */
#pragma once

#include "sim/state/state.h"

/* `entity` is the entity that the timer concerns, or NULL. */
struct timer *timer_add(struct sim *sim, struct entity *entity, const struct timer_fields *fields);
/* Removes a timer from every index, but keeps its fields until timer_remove. */
void timer_disarm(struct sim *sim, struct timer *timer);
void timer_remove(struct sim *sim, struct timer *timer);
/* Returns the oldest timer for an operation's events. `next_of_source` leads to the others. */
struct timer *timer_first_of(const struct sim *sim, int64_t source);
/* Indexes a row, new or restored. */
struct timer *timer_adopt(struct sim *sim, struct row *row, int64_t line, struct asker asker);

/* ---- Apart from variables, all the state that hooks leave is in timers: commands that wait for
 * the next tick, named timers, and idle marks, which say when an actor's on_idle may run again. */

/* These two act for the running hook. */
void hook_timer_postpone(struct sim *sim, const struct command *command);
void hook_timer_set(struct sim *sim, struct entity *entity, const char *name,
                    struct maybe_int delay_us);
void hook_timer_ring(struct sim *sim, const struct timer *timer);

/* Runs on_idle for an idle entity, unless it has already run for this idle period. Returns true if
 * the rules have started something for the entity, so that nothing else should. */
bool hook_run_idle(struct sim *sim, struct entity *entity);
/* Call when a step that takes time, or a steered walk, begins. on_idle may then run again. */
void hook_note_busy(struct sim *sim, struct entity *entity);
void hook_forget_entity(struct sim *sim, struct entity *entity);

/* Like tick_obey for a command in JSON. A bare step's interaction owns the compiled program. */
struct interaction *hook_obey_text(struct sim *sim, const char *json, const struct gate *gate);
/* Frees the program of a bare step that a hook gave. Accepts NULL. */
void hook_release_step(struct sim *sim, struct hook_step *step);
void hook_release_steps(struct sim *sim);
