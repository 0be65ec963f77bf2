/* The zone visits and sightings that are open in a snapshot. A restore does not need them, but a
 * loaded session's tables do, since it has no operation that began them. */
#pragma once

#include "sim/state/state.h"

/* Appends an `ongoing` record for each, as if it began at the start of the next tick. Call it
 * between ticks. */
void ongoing_put(struct sim *sim, struct bytes *out);
