/* The start of a cutscene, once the routes to its marks have been walked. */
#ifndef TROUPE_SIM_SCHEDULE_MARKS_H
#define TROUPE_SIM_SCHEDULE_MARKS_H

#include "sim/steps/step.h"

/* The step at which all the lanes meet. Its operation has all their channels, so that in the
 * renderer too whatever follows waits for the last to arrive. */
bool marks_gather(struct attempt *attempt);
/* Halts those who are still on their way to the marks of an interaction that has failed. */
void marks_call_off(struct sim *sim, struct interaction *interaction);

#endif
