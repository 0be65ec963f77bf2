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
