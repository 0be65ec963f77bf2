/* Actors entering and leaving zones. */
#ifndef TROUPE_SIM_SENSES_VISIT_H
#define TROUPE_SIM_SENSES_VISIT_H

#include "sim/state/state.h"

/* Call when an entity comes to life or is put somewhere, or its route or parent changes. */
void visits_moved(struct sim *sim, struct entity *entity);
/* It is about to be removed, and so leaves every zone. */
void visits_end(struct sim *sim, struct entity *entity);
/* After a restore, when all is done up to and including the present. */
void visits_resume(struct sim *sim, struct entity *entity);

#endif
