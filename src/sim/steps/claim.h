/* Claims: an interaction reserves an entity or a part of one, such as a seat. A claim blocks only
 * other claims. A refused claim fails instead of waiting, so claims cannot deadlock. The scheduler
 * and autonomous choice use this. */
#ifndef TROUPE_SIM_STEPS_CLAIM_H
#define TROUPE_SIM_STEPS_CLAIM_H

#include "sim/steps/step.h"

/* Returns whether a new interaction could claim that part, or the whole entity if `part` is NULL.
 */
bool claim_is_free(const struct entity *entity, const char *part);
/* Returns whether it could claim ENTITY.any: any one part, or the whole entity if it has no parts.
 */
bool claim_any_is_free(const struct entity *entity);

/* Returns whether the claim step at `position`, whose lanes are free, has nothing else to wait for.
 */
bool claim_may_start(const struct interaction *interaction, int64_t position);

/* Releases every claim that the interaction holds. */
void claims_drop_by(struct sim *sim, struct interaction *holder);
/* Releases every claim on the entity. */
void claims_drop_on(struct sim *sim, struct entity *entity);
/* Indexes a row of TABLE_CLAIMS that is new or restored. */
void claim_adopt(struct sim *sim, struct row *row);

#endif
