/* What goes with choosing: when an actor looks at the offers, and what comes of one that it took.
 */
#ifndef TROUPE_SIM_AUTONOMY_H
#define TROUPE_SIM_AUTONOMY_H

#include "sim/state.h"

/* Call as an entity gets and loses its row. */
void autonomy_admit(struct sim *sim, struct entity *entity);
void autonomy_forget(struct sim *sim, struct entity *entity);

/* Has an actor with needs look again at the next whole second, if it is idle then. */
void autonomy_look_later(struct sim *sim, struct entity *actor);
/* After a restore, when it is not known who was waiting to look. */
void autonomy_resume(struct sim *sim);
/* In a world at rest: whether some actor would take an offer if it looked now. */
bool autonomy_has_taker(struct sim *sim);

/* An interaction that its living actor chose is ending. Returns whether it failed and has been
 * noted, so that the actor can turn to another offer at once. */
bool autonomy_conclude(struct sim *sim, const struct interaction *interaction);

#endif
