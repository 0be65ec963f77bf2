/* Moves a body along the floor until it touches something. Steering, root motion and avoidance all
 * use this, so they agree on what is in the way. */
#pragma once

#include "world/solid.h"

struct sweep {
    struct point from, to; /* `to.y` is ignored: the body follows the floor */
    int32_t radius_mm;
    bool opens_doors;           /* a closed door that is not locked does not stop it */
    const struct solid *ignore; /* or NULL */
};

/* Returns the last point of the straight move at which the body is on the floor and keeps its
 * radius from walls, from solids that block walkers and from closed doors. If nothing is in the
 * way, that has the x and z of `to`. A body that starts too near to something, or inside a solid,
 * may move in any way that takes it no nearer or deeper. */
struct point world_sweep(const struct world *world, const struct sweep *sweep);
