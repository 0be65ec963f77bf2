/* turns.c: who goes next when an interaction with `if_busy: interleave` shares a role.
 *
 * Turns follow a total order. An interaction yields only to one that could start a step at this
 * instant, or as soon as the steps in progress end. So turns add no wait that could deadlock. */
#ifndef TROUPE_SIM_SCHEDULE_TURNS_H
#define TROUPE_SIM_SCHEDULE_TURNS_H

#include "sim/schedule/lane.h"

/* Returns whether a role of the step is reserved for another interaction, whose turn it is and
 * which is waiting for its other roles. */
bool turn_is_kept(const struct interaction *interaction, const struct step *step);
/* Call when an interaction cannot start a step. Releases the roles that it no longer reserves. */
void turn_give_up(struct sim *sim, const struct interaction *interaction);
/* Call just before starting a step. Returns another interaction that should go first, or else NULL,
 * and then this one has had its turn. */
struct interaction *turn_take(struct sim *sim, struct interaction *interaction,
                              const struct step *step);

#endif
