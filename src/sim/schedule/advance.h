/* Advancing an interaction by one step. */
#ifndef TROUPE_SIM_SCHEDULE_ADVANCE_H
#define TROUPE_SIM_SCHEDULE_ADVANCE_H

#include "sim/state/state.h"

/* Starts its earliest step that can start, or ends it if it has none left. */
void advance(struct sim *sim, struct interaction *interaction);

#endif
