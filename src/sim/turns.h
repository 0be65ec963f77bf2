/* Taking turns: who goes next where an interaction that interleaves shares a role with others.
 *
 * Only one that could start a step at this very instant is ever given way to, and by a total order,
 * so turns add no waiting that could deadlock. */
#ifndef TROUPE_SIM_TURNS_H
#define TROUPE_SIM_TURNS_H

#include "sim/lane.h"

/* For an interaction that is about to start the step: another that should go first, or NULL, in
 * which case it has had its turn. */
struct interaction *turn_take(struct sim *sim, struct interaction *interaction,
                              const struct step *step);

#endif
