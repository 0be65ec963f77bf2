/* What an idle actor starts of its own accord, when it looks again, and what comes of it. */
#ifndef TROUPE_SIM_AUTONOMY_AUTONOMY_H
#define TROUPE_SIM_AUTONOMY_AUTONOMY_H

#include "sim/state/state.h"

/* Call as an entity gets and loses its row. */
void autonomy_admit(struct sim *sim, struct entity *entity);
void autonomy_forget(struct sim *sim, struct entity *entity);

/* Starts the best offer or else what the entity `does`, if it is free to. */
void autonomy_take_idler(struct sim *sim, struct entity *entity);
/* After a restore, when it is not known who was waiting to look. */
void autonomy_resume(struct sim *sim);
/* In a world at rest: whether some actor would take an offer if it looked now. */
bool autonomy_has_taker(struct sim *sim);
/* In scratch memory. It changes no state. */
struct outlook autonomy_outlook(struct sim *sim, struct entity *actor);

/* An interaction that its living actor chose is ending. After an offer that failed, the actor turns
 * to another at once; after anything else that came to nothing, it rests. */
void autonomy_conclude(struct sim *sim, const struct interaction *interaction);

#endif
