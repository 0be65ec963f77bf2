/* Asks the simulation for resyncs, and keeps each request until its answer comes back in a tick. A
 * session that starts from a snapshot must still give the simulation the unanswered ones. */
#pragma once

#include "render/state.h"

/* With `hold`, asks the simulation to wait for the actor; without, to carry on. */
void resync_ask(struct render *render, const char *actor, bool hold);
void resync_note_answer(struct render *render);
/* Adds an unanswered request, and makes its record. */
void resync_keep(struct render *render, struct resync request);
