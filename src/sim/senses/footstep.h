/* The noise of a walker's steps. */
#ifndef TROUPE_SIM_SENSES_FOOTSTEP_H
#define TROUPE_SIM_SENSES_FOOTSTEP_H

#include "sim/state/state.h"

/* Call when the entity has been given a route, and before it loses one. */
void footsteps_begin(struct sim *sim, struct entity *entity);
void footsteps_end(struct sim *sim, struct entity *entity);
/* After a restore, when all is done up to and including the present. */
void footsteps_resume(struct sim *sim, struct entity *entity);

#endif
