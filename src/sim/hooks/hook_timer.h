/* All that hooks leave behind, besides variables, is timers: commands that wait for the next tick,
 * named timers, and the mark that says when an idle actor's hook may be raised again. */
#ifndef TROUPE_SIM_HOOKS_HOOK_TIMER_H
#define TROUPE_SIM_HOOKS_HOOK_TIMER_H

#include "sim/state/state.h"

/* For the running hook. */
void hook_timer_postpone(struct sim *sim, const struct command *command);
void hook_timer_set(struct sim *sim, struct entity *entity, const char *name,
                    struct maybe_int delay_us);
void hook_timer_ring(struct sim *sim, const struct timer *timer);

/* For an entity that nothing holds. Runs on_idle, unless that has been told already. True if the
 * rules have started something for it, so that nothing else should. */
bool hook_takes_idler(struct sim *sim, struct entity *entity);
/* A step that takes time, or a steered walk, has begun, so the next idleness is news. */
void hook_note_busy(struct sim *sim, struct entity *entity);
void hook_forget_entity(struct sim *sim, struct entity *entity);

/* As tick_obey, but a bare step owns its program. */
struct interaction *hook_obey_text(struct sim *sim, const char *json, const struct gate *gate);
/* Frees the program of a bare step that a hook gave. NULL is none. */
void hook_release_step(struct sim *sim, struct hook_step *step);
void hook_release_steps(struct sim *sim);

#endif
