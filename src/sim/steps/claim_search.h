/* Finds what a `claim` step would take. It changes no state. */
#pragma once

#include "sim/steps/step.h"

/* Sets `found` to the entity or part, whose name is the kind's own string. Otherwise it returns
 * false, and the attempt's outcome is `busy` if everything is taken, or else `unreachable`. */
bool claim_search(struct attempt *attempt, struct resolved_role *found);
/* Returns whether the step chooses among things of which the living entity is one, or has one that
 * is free now. It asks for no path, so claim_search may still fail. */
bool claim_search_could_take(struct sim *sim, const struct interaction *interaction,
                             const struct step *step, const struct entity *entity);
/* Returns for whom the step claims, or NULL. */
const struct entity *claim_search_claimant(const struct attempt *attempt);
