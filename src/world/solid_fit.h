/* Tests whether a solid or a body fits where it is to be put. Touching is not overlapping. */
#pragma once

#include "world/solid.h"

struct solid_obstacle {
    bool wall;                 /* or the outside of a grid */
    uint32_t door;             /* a closed door's number, or 0 */
    const struct solid *solid; /* or NULL */
};

/* Finds what a prepared solid would overlap, apart from `ignore`, which may be NULL. Returns false
 * if it fits. Sets only one member: a wall comes before a door, and a door before a solid. */
bool world_find_obstacle(const struct world *world, const struct solid *solid,
                         const struct solid *ignore, struct solid_obstacle *obstacle);

/* Returns whether a body that stands on the floor at `feet` is clear of solids, walls and closed
 * doors. Walls are probed in a few directions, so a corner may come a little nearer. */
bool world_has_room(const struct world *world, struct point feet, int32_t radius_mm);
