/* What actors notice besides sight: reactions, nearby actors, footsteps and zones. The rest of the
 * simulation calls these when entities move, appear or are removed. */
#ifndef TROUPE_SIM_SENSES_REACT_H
#define TROUPE_SIM_SENSES_REACT_H

#include "sim/schedule/lane.h"

/* Returns whether the entity ignores this sound or this other entity. Either may be NULL. */
bool react_ignores(const struct entity *entity, const char *sound, const struct entity *other);
/* Starts a reaction on the next tick, unless the entity is already running or waiting to run it. */
void react_start(struct sim *sim, struct entity *entity, const struct program *reaction,
                 struct binding other, struct gate gate);
/* Call before removing an entity. Reactions to it that have not begun get its position instead. */
void react_forget(struct sim *sim, const struct entity *other);

#endif
