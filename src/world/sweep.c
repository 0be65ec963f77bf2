#include "world/sweep.h"

struct point world_sweep(const struct world *world, const struct sweep *sweep) {
    return world_walk_towards(world, sweep->from,
                              (struct point){sweep->to.x, sweep->from.y, sweep->to.z});
}
