/* The life of an interaction, from its request to its end: its row, and the log records of its
 * progress. Only the tick's main loop frees an interaction, so a step may safely cancel others. */
#ifndef TROUPE_SIM_SCHEDULE_INTERACTION_H
#define TROUPE_SIM_SCHEDULE_INTERACTION_H

#include "sim/schedule/lane.h"
#include "sim/steps/step.h"

/* These request a named interaction, and a bare step. `gate` may be NULL. */
void interaction_ask(struct sim *sim, const struct request *request, const struct gate *gate);
struct interaction *interaction_ask_step(struct sim *sim, const struct command *command,
                                         const struct gate *gate);
/* Requests what an idle actor has chosen, and logs the scores behind the choice. */
void interaction_ask_chosen(struct sim *sim, struct entity *actor, struct interaction_fields fields,
                            struct scored_offers scores);
/* Returns whether the entity is the actor of a running or waiting interaction of that name. */
bool interaction_is_pending(const struct entity *entity, const char *name);

/* Queues the interaction to be advanced at this instant. */
void interaction_wake(struct sim *sim, struct interaction *interaction);
/* Records the start time. Only the first call has an effect. */
void interaction_begin(struct sim *sim, struct interaction *interaction);
/* Records the outcome. The interaction continues until its lanes have finished. */
void interaction_set_outcome(struct sim *sim, struct interaction *interaction,
                             struct interaction_news news);
/* Records that a step has failed, and drops the remaining steps. In a handler or in `on_cancel`,
 * only that step is skipped. */
void interaction_fail(const struct attempt *attempt);
/* Like attempt_fail, with the outcome `busy` and the reason "NAME[.PART] WHY ACTOR
 * (INTERACTION)". */
bool interaction_fail_busy(struct attempt *attempt, const char *name, const char *part,
                           const char *why, const struct interaction *holder);
void interaction_end(struct sim *sim, struct interaction *interaction);

/* Binds a role to an entity that the interaction has spawned or claimed. */
void interaction_cast(struct sim *sim, struct interaction *interaction, size_t role,
                      struct binding player);

/* Logs the requests of this tick that have had no record yet. */
void interaction_tell_rest(struct sim *sim);
void interaction_adopt(struct sim *sim, struct row *row);

#endif
