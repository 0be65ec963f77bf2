/* Frees what is kept for names that are no longer in use. */
#pragma once

#include "sim/state/state.h"

/* Call at the end of a tick. It changes no row and no decision: a restored simulation lacks those
 * names too. */
void forget_names(struct sim *sim);
