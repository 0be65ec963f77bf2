/* Random scenarios that use every step, with times on a coarse lattice so that ties are common. */
#pragma once

#include "base/bytes.h"

/* Each step is on a line of its own. The text ends with `script` and then `stalls`, both as block
 * lists, and has no `frame_rate`. Rarely, it has a parenting cycle that the loader refuses. */
void random_scenario(uint64_t seed, struct bytes *text);
/* The same, crowded with claims, `if_busy` and marks. A claim of a chair is followed by the effect
 * `take` from it, and its release comes after `give`. If `finite`, nobody does anything unasked,
 * and the duration is ample for all that is asked. */
void random_crowded_scenario(uint64_t seed, bool finite, struct bytes *text);
