/* Cancels interactions that the world has upset: somebody else has removed what they claim or
 * follow, has moved what they claim after its user arrived, or has picked up their walker. */
#pragma once

#include "sim/steps/step.h"

/* Call just before the interaction with the id `by` moves or turns the entity. 0 is none. */
void upset_move(struct sim *sim, struct entity *moved, int64_t by);
/* Call just before it removes the entity. */
void upset_removal(struct sim *sim, struct entity *removed, int64_t by);
/* Cancels the interaction, because of `thing`, as soon as the step that is starting has started. */
void upset_cancel(struct sim *sim, const struct interaction *interaction,
                  const struct entity *thing, const char *reason);
/* Like upset_cancel, with the reason "THING WHAT". */
void upset_by(struct sim *sim, const struct interaction *interaction, const struct entity *thing,
              const char *what);
