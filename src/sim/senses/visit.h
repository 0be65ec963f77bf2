/* visit.c: actors entering and leaving zones. */
#ifndef TROUPE_SIM_SENSES_VISIT_H
#define TROUPE_SIM_SENSES_VISIT_H

#include "sim/state/state.h"

/* Call when an entity appears or is placed, or its route or parent changes. */
void visits_moved(struct sim *sim, struct entity *entity);
/* Call before removing an entity. It leaves every zone. */
void visits_end(struct sim *sim, struct entity *entity);
/* Call after a restore, when everything up to and including the current instant is done. */
void visits_resume(struct sim *sim, struct entity *entity);

#endif
