/* A game that does nothing but obey cues, to see that they tell the whole story. */
#pragma once

#include "support/take.h"

/* Fails the test unless such a game ends as the simulation does. The take must have no resync. */
void mirror_check(struct take *take);
