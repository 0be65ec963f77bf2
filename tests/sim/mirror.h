/* A game that does nothing but obey cues, to see that they tell the whole story. */
#ifndef TROUPE_TESTS_SIM_MIRROR_H
#define TROUPE_TESTS_SIM_MIRROR_H

#include "support/take.h"

/* Fails the test unless such a game ends as the simulation does. The take must have no resync. */
void mirror_check(struct take *take);

#endif
