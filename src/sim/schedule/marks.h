/* marks.c: the start of a cutscene, once the actors have walked to their marks. */
#ifndef TROUPE_SIM_SCHEDULE_MARKS_H
#define TROUPE_SIM_SCHEDULE_MARKS_H

#include "sim/steps/step.h"

/* Runs the step at which all the lanes meet. Its operation has all their channels, so that in the
 * renderer too, whatever follows waits for the last actor to arrive. */
bool marks_gather(struct attempt *attempt);
/* Stops the actors who are still walking to the marks of a failed interaction. */
void marks_call_off(struct sim *sim, struct interaction *interaction);

#endif
