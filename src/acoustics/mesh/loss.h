/* What closed doors on a mesh take from a sound, as a logarithm. Unlike a product of rounded gains,
 * a sum of losses is the same in any order, and so from either end of a way. */
#ifndef TROUPE_ACOUSTICS_MESH_LOSS_H
#define TROUPE_ACOUSTICS_MESH_LOSS_H

#include "world/mesh/rays_scenery.h"

enum { LOSS_HALVING = 2048, LOSS_TOTAL = 31 * LOSS_HALVING };

/* Half of a closed door's loss for each time that the line goes into or out of its box. */
int32_t loss_along(const struct world *world, struct point a, struct point b);
/* No less than the gain that doors with this loss leave, of FULL_GAIN. It is 0 from LOSS_TOTAL on.
 */
int64_t loss_most_gain(int32_t loss);

#endif
