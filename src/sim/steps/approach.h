/* Makes a walk end in range of its target, as in_range.h defines that. */
#pragma once

#include "sim/steps/standing_place.h"

/* Adjusts a goal that has `near` or a reach. The walk goes on past a corner or through a door until
 * nothing is between. If the target's own point cannot be reached, or only by a long way round, the
 * walk ends on other floor that is in range. If there is none, the goal is left with no way. */
void approach_end_in_range(const struct standing_search *search);
