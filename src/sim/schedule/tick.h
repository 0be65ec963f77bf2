/* tick.c: the main loop. */
#ifndef TROUPE_SIM_SCHEDULE_TICK_H
#define TROUPE_SIM_SCHEDULE_TICK_H

#include "sim/schedule/lane.h"

/* Carries out a command. For a bare step, returns its interaction, which keeps using `command`;
 * otherwise returns NULL. `gate` may be NULL. */
struct interaction *tick_obey(struct sim *sim, const struct command *command,
                              const struct gate *gate);

#endif
