/* What the tick's main loop does for the rest of the simulation. */
#ifndef TROUPE_SIM_SCHEDULE_TICK_H
#define TROUPE_SIM_SCHEDULE_TICK_H

#include "sim/schedule/lane.h"

/* Returns the interaction of a bare step, which goes on using the command; otherwise NULL. `gate`
 * may be NULL. */
struct interaction *tick_obey(struct sim *sim, const struct command *command,
                              const struct gate *gate);

#endif
