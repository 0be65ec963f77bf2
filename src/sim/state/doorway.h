/* Remembers from which side an actor came into a doorway, so that a door that is locked on them
 * sends them back. A moving actor's course tells that, unless it began in the door. So the field
 * `entered_at` keeps it from the end of one motion in a door to the end of the next. */
#pragma once

#include "sim/state/state.h"

/* Returns whether a point is inside a door that is closed and locked. */
bool doorway_is_shut(const struct world *world, struct point at);
/* Returns where the actor entered the door that it is in. Unset if it is in none, or was put there.
 */
struct maybe_point doorway_entry(const struct sim *sim, const struct entity *actor);
/* Call before an entity is made to stand at a point. */
void doorway_note_stand(struct sim *sim, struct entity *entity, struct point at);
/* Lets the actor leave its door by the nearer side. */
void doorway_forget(struct sim *sim, struct entity *actor);
/* If the actor is in a door that is closed and locked, returns its walk back out, in scratch
 * memory: from where it is to where it stands clear. Otherwise returns no points. */
struct points doorway_way_back(struct sim *sim, const struct entity *actor);
