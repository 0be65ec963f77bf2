/* An interaction's row and its news, from being asked for to its end. It is only ever freed
 * from the tick's main loop, so a step may cancel others freely. */
#ifndef TROUPE_SIM_SCHEDULE_INTERACTION_H
#define TROUPE_SIM_SCHEDULE_INTERACTION_H

#include "sim/schedule/lane.h"
#include "sim/steps/step.h"

/* `gate` may be NULL. */
void interaction_ask(struct sim *sim, const struct request *request, const struct gate *gate);
struct interaction *interaction_ask_step(struct sim *sim, const struct command *command,
                                         const struct gate *gate);
/* What an idle actor has chosen, and the scores that it went by. */
void interaction_ask_chosen(struct sim *sim, struct entity *actor, struct interaction_fields fields,
                            struct scored_offers scores);
/* Whether the entity is the actor of an interaction of that name which is running or waiting. */
bool interaction_is_pending(const struct entity *entity, const char *name);

void interaction_wake(struct sim *sim, struct interaction *interaction);
/* Only the first call counts. */
void interaction_begin(struct sim *sim, struct interaction *interaction);
/* It goes on until its lanes have finished. */
void interaction_set_outcome(struct sim *sim, struct interaction *interaction,
                             struct interaction_news news);
/* Records that the attempt has failed, and drops the steps that are left. In a handler or in
 * `on_cancel` the step is only passed over. */
void interaction_fail(const struct attempt *attempt);
/* As attempt_fail, with the outcome `busy` and the reason "NAME[.PART] WHY ACTOR (INTERACTION)". */
bool interaction_fail_busy(struct attempt *attempt, const char *name, const char *part,
                           const char *why, const struct interaction *holder);
void interaction_end(struct sim *sim, struct interaction *interaction);

/* Gives a role to what the interaction spawns or claims. */
void interaction_cast(struct sim *sim, struct interaction *interaction, size_t role,
                      struct binding player);

/* Writes the first news of those asked for in this tick that have had none. */
void interaction_tell_rest(struct sim *sim);
void interaction_adopt(struct sim *sim, struct row *row);

#endif
