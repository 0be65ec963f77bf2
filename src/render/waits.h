/* Waits outside the queue, which keep a cause before its effect on screen.
 *
 * sight_wait.c: a `see` or a `lose` starts once the renderer shows what the simulation saw: both
 * entities have got to where they were, and the doors and walls between them have changed. It waits
 * only for earlier operations, and takes no entity's channel. So it delays nothing but its
 * reactions, and no wait can be circular. */
#ifndef TROUPE_RENDER_WAITS_H
#define TROUPE_RENDER_WAITS_H

#include "render/state.h"

/* Returns whether the job must wait. If so, it is retried when that may have changed. */
bool sighting_must_wait(struct render *render, struct job *job);

/* Call for every job when it enters the queue, and when it starts or is withdrawn. */
void sightings_note_entry(struct render *render, struct job *job);
void sightings_note_exit(struct render *render, struct job *job);

/* route_wait.c: an operation that happens along an actor's route, such as a footstep, waits until
 * the actor is shown at that point. See op_is_on_way. */

/* Returns whether the job that is being handled must wait. If so, it is started when the time
 * comes. */
bool route_must_wait(struct render *render, struct job *job);
/* Call when any job starts or is withdrawn. */
void route_wait_note_start(struct render *render, struct job *target);

#endif
