/* Autonomy: what an idle actor starts by itself, when it looks at the offers again, and what
 * happens when that interaction ends. The tick's main loop calls it last at each instant. */
#pragma once

#include "sim/state/state.h"

/* Call these when an entity gains and loses its row. */
void autonomy_admit(struct entity *entity);
void autonomy_forget(struct sim *sim, struct entity *entity);

/* If the entity is idle, starts its best offer, or else its default interaction (`does`). */
void autonomy_start_idle(struct sim *sim, struct entity *entity);
/* Call after a restore. Schedules every actor with needs to look at the offers again. */
void autonomy_resume(struct sim *sim);
/* When nothing else is happening, returns whether any actor would take an offer if it looked
 * now. */
bool autonomy_would_start(struct sim *sim);
/* Returns an actor's needs and scored offers, in scratch memory. Changes no state. */
struct outlook autonomy_outlook(struct sim *sim, struct entity *actor);

/* Call when an interaction that its living actor chose is ending. After an offer that failed, the
 * actor tries another at once. After any other failure, or an interaction that took no time, it
 * rests. */
void autonomy_conclude(struct sim *sim, const struct interaction *interaction);

/* ---- Scoring the offers (choice.c) changes no state. docs/autonomy.md has the formula. */

/* The result of scoring, in scratch memory. */
struct choice {
    const struct offer_def *offer; /* NULL if no offer is both worthwhile and available */
    struct entity *offerer;
    struct request request;
    struct scored_offers scores; /* the best few, and the chosen one; best first */
};

/* When to fill in `scores`, which takes more paths than choosing does. */
enum choice_scores { SCORES_NEVER, SCORES_IF_CHOSEN, SCORES_ALWAYS };

struct choice choice_make(struct sim *sim, struct entity *actor, enum choice_scores scores);
/* Returns how much of `amount` can really be taken off a numeric need, given its bounds. */
int64_t choice_relief(const struct need *need, const struct var *var, int64_t amount);
