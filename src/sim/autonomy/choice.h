/* Scoring what is on offer to an actor. It changes no state; docs/autonomy.md has the formula. */
#ifndef TROUPE_SIM_AUTONOMY_CHOICE_H
#define TROUPE_SIM_AUTONOMY_CHOICE_H

#include "sim/state/state.h"

/* In scratch memory. */
struct choice {
    const struct offer_def *offer; /* NULL if none is both worthwhile and open */
    struct entity *offerer;
    struct request request;
    struct scored_offers scores; /* the best few, and the chosen one; best first */
};

struct choice choice_make(struct sim *sim, struct entity *actor);
/* How much of the amount the need, which is a number, can really lose. */
int64_t choice_relief(const struct need *need, const struct var *var, int64_t amount);

#endif
