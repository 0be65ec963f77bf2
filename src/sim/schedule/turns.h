/* Taking turns: who goes next where an interaction that interleaves shares a role with others.
 *
 * Way is given by a total order, and only to one that could start a step at this very instant or as
 * soon as the steps in progress end. So turns add no waiting that could deadlock. */
#ifndef TROUPE_SIM_SCHEDULE_TURNS_H
#define TROUPE_SIM_SCHEDULE_TURNS_H

#include "sim/schedule/lane.h"

/* Whether a role of the step is kept for another, whose turn it is, until its other roles are free.
 */
bool turn_is_kept(const struct interaction *interaction, const struct step *step);
/* For an interaction that cannot start a step: lets go of the roles that it no longer keeps. */
void turn_give_up(struct sim *sim, const struct interaction *interaction);
/* For an interaction that is about to start the step: another that should go first, or NULL, in
 * which case it has had its turn. */
struct interaction *turn_take(struct sim *sim, struct interaction *interaction,
                              const struct step *step);

#endif
