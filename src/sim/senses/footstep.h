/* footstep.c: the noise of a walker's steps. */
#ifndef TROUPE_SIM_SENSES_FOOTSTEP_H
#define TROUPE_SIM_SENSES_FOOTSTEP_H

#include "sim/state/state.h"

/* Call the first after the entity gets a route, and the second before it loses one. */
void footsteps_begin(struct sim *sim, struct entity *entity);
void footsteps_end(struct sim *sim, struct entity *entity);
/* Schedules the next footstep. Call after a restore, when everything up to and including the
 * current instant is done. */
void footsteps_resume(struct sim *sim, struct entity *entity);

#endif
