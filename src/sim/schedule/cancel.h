/* cancel.c: ending interactions early. Their `on_cancel` steps wait for `gate`, which may be
 * NULL. */
#ifndef TROUPE_SIM_SCHEDULE_CANCEL_H
#define TROUPE_SIM_SCHEDULE_CANCEL_H

#include "sim/schedule/lane.h"

/* Cancels the interactions that hold the entity, except the one with the id `spared`. If `only` is
 * not NULL, cancels only those of that name. */
void cancel_holders(struct sim *sim, struct entity *entity, const char *only, int64_t spared,
                    const struct gate *gate);
/* Pre-empts the interactions of lower priority on a new interaction's roles. If the new one has
 * `if_busy: drop` and a role is busy, drops it instead and pre-empts nothing. */
void cancel_for(struct sim *sim, struct interaction *interaction, const struct gate *gate);

#endif
