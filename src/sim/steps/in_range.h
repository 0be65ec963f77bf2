/* What it means to be `near` a target: within a distance of it, with no wall or closed door
 * between. Furniture that a walker looks over is no wall. */
#pragma once

#include "world/world.h"

/* Returns the distance from a standing body to a point: from its feet to a point below them, and
 * from its head to a point above that. */
int64_t range_from_body_mm(const struct world *world, struct point feet, struct point target);
/* Returns whether no wall, closed door or tall solid is between a body and a target. Whatever the
 * target or the body is inside does not count. */
bool range_is_clear(const struct world *world, struct point feet, struct point target);

static inline bool is_in_range(const struct world *world, struct point feet, struct point target,
                               int64_t range_mm) {
    return range_from_body_mm(world, feet, target) <= range_mm &&
           range_is_clear(world, feet, target);
}
