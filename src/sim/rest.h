/* Tells a tool that a simulation has come to rest, so that running it further would show nothing.
 */
#pragma once

#include "sim/sim.h"

/* Returns whether it is idle, and no invariant can come to hold, until its next input. */
bool sim_is_at_rest(struct sim *sim);
