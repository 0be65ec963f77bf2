/* Ending interactions early. Their `on_cancel` steps wait for the gate, which may be NULL. */
#ifndef TROUPE_SIM_SCHEDULE_CANCEL_H
#define TROUPE_SIM_SCHEDULE_CANCEL_H

#include "sim/schedule/lane.h"

/* Cancels those that hold the entity: all, or `only` those of a name; but never `spared`. */
void cancel_holders(struct sim *sim, struct entity *entity, const char *only, int64_t spared,
                    const struct gate *gate);
/* Pre-empts what is of lower priority on a new interaction's roles; or drops it, if that is its
 * `if_busy`, and then disturbs nobody. */
void cancel_for(struct sim *sim, struct interaction *interaction, const struct gate *gate);

#endif
