/* Proves, without a path, that something on a grid is cut off from everyone on an island. */
#pragma once

#include "sim/state/state.h"

/* Returns whether the two points are known to be on one island. */
bool islands_are_same(struct sim *sim, struct point a, struct point b);
/* Returns true only if no way from the island of `from` leads within `reach_mm` of the entity's
 * point `to`, or of a solid that is the entity or holds that point. */
bool islands_keep_apart(struct sim *sim, struct point from, const struct entity *entity,
                        struct point to, int64_t reach_mm);
