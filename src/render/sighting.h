/* A `see` or a `lose` starts once the renderer shows what the simulation saw: both entities have
 * got to where they were, and the doors and walls between them have changed.
 *
 * It waits only for operations that came before it, and takes no entity's channel. So it holds up
 * nothing but its reactions, and no wait can be circular. */
#ifndef TROUPE_RENDER_SIGHTING_H
#define TROUPE_RENDER_SIGHTING_H

#include "render/state.h"

/* Returns whether the job must wait. If so, it is retried when that may have changed. */
bool sighting_must_wait(struct render *render, struct job *job);

/* Every job is noted as it enters the queue, and as it starts or is withdrawn. */
void sightings_note_entry(struct render *render, struct job *job);
void sightings_note_exit(struct render *render, struct job *job);

#endif
