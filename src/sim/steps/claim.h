/* Who holds which claims, for the search for something to claim. step.h has the rest. */
#pragma once

#include "sim/steps/step.h"

/* Returns the oldest interaction, other than `except`, that claims any part in `mask`; or NULL. */
const struct interaction *claim_holder(const struct entity *entity, int64_t mask,
                                       const struct interaction *except);
/* Returns whether the interaction claims exactly that entity or part. */
bool claim_is_own(const struct interaction *holder, struct resolved_role role);

struct claim_holders {
    struct interaction **items;
    size_t count;
};

/* Returns the holder of each claim on the entity, in no particular order, in scratch memory. */
struct claim_holders claim_holders(struct sim *sim, const struct entity *entity);
/* Visits each interaction that claims any part in `mask`, perhaps repeatedly and in no fixed order,
 * until `visit` returns false. Returns whether it visited them all. */
bool claim_each_holder(const struct entity *entity, int64_t mask,
                       bool (*visit)(void *context, struct interaction *holder), void *context);
/* Makes the attempt's claim on what its search has found, and binds its `as`. */
void claim_take(const struct attempt *attempt, struct resolved_role got);
