/* The life of an interaction: asked for, run, and done, failed or cancelled. It is only ever freed
 * from the tick's main loop, so a step may cancel others freely. */
#ifndef TROUPE_SIM_INTERACTION_H
#define TROUPE_SIM_INTERACTION_H

#include "sim/lane.h"
#include "sim/step.h"

/* `gate` may be NULL. */
void interaction_ask(struct sim *sim, const struct request *request, const struct gate *gate);
struct interaction *interaction_ask_step(struct sim *sim, const struct command *command,
                                         const struct gate *gate);
/* Starts the best offer or else what the entity `does`, if it is free to. */
void interaction_ask_idle(struct sim *sim, struct entity *entity);
/* The same, for offers alone. */
void interaction_ask_offered(struct sim *sim, struct entity *entity);
/* Whether the entity is the actor of an interaction of that name which is running or waiting. */
bool interaction_is_pending(const struct entity *entity, const char *name);

void interaction_wake(struct sim *sim, struct interaction *interaction);
/* Starts its earliest step that can start, or ends it if it has none left. */
void interaction_run(struct sim *sim, struct interaction *interaction);
/* Drops the steps that are left, because the attempt has failed. */
void interaction_fail(const struct attempt *attempt);
/* As attempt_fail, with the outcome `busy` and the reason "NAME[.PART] WHY ACTOR (INTERACTION)". */
bool interaction_fail_busy(struct attempt *attempt, const char *name, const char *part,
                           const char *why, const struct interaction *holder);
void interaction_end(struct sim *sim, struct interaction *interaction);

/* Cancels those that hold the entity: all, or `only` those of a name; but never `spared`.
 * Their `on_cancel` steps wait for the gate, which may be NULL. */
void interaction_cancel_on(struct sim *sim, struct entity *entity, const char *only, int64_t spared,
                           const struct gate *gate);
/* Gives a role to what the interaction spawns or claims. */
void interaction_cast(struct sim *sim, struct interaction *interaction, size_t role,
                      struct binding player);

/* Writes the first news of those asked for in this tick that have had none. */
void interaction_tell_rest(struct sim *sim);
void interaction_adopt(struct sim *sim, struct row *row);

#endif
