/* advance.c: running an interaction's steps. */
#ifndef TROUPE_SIM_SCHEDULE_ADVANCE_H
#define TROUPE_SIM_SCHEDULE_ADVANCE_H

#include "sim/state/state.h"

/* Starts the interaction's earliest step that can start, or ends the interaction if no step is
 * left. */
void advance(struct sim *sim, struct interaction *interaction);

#endif
