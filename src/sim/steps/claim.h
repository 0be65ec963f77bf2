/* Claims: an entity or a part of one, reserved by an interaction. A claim keeps out only other
 * claims, and one that is refused fails rather than queues, so claims cannot deadlock. */
#ifndef TROUPE_SIM_STEPS_CLAIM_H
#define TROUPE_SIM_STEPS_CLAIM_H

#include "sim/steps/step.h"

/* Whether a new interaction could claim that part, or with NULL, the whole. */
bool claim_is_free(const struct entity *entity, const char *part);
/* Whether it could claim ENTITY.any: some part, or the whole of what has none. */
bool claim_any_is_free(const struct entity *entity);

/* Whether the claim at that position, whose lanes are free, has nothing else to wait for. */
bool claim_may_start(const struct interaction *interaction, int64_t position);
bool claim_start(struct attempt *attempt);
bool release_start(struct attempt *attempt);

void claims_drop_by(struct sim *sim, struct interaction *holder);
void claims_drop_on(struct sim *sim, struct entity *entity);
void claim_adopt(struct sim *sim, struct row *row);

#endif
