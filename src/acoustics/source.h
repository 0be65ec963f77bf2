/* Finds the point from which the noise of an entity's part is emitted. */
#ifndef TROUPE_ACOUSTICS_SOURCE_H
#define TROUPE_ACOUSTICS_SOURCE_H

#include "world/world.h"

/* `feet` is the entity's position, and `part` is the part's.
 *
 * A part level with the feet only marks a spot, so its noise is emitted at ear height, like the
 * entity's own. Any other part emits from its own position. If that point is inside a wall or a
 * ceiling, returns the surface on the entity's side. */
struct point source_of_part(const struct world *world, struct point feet, struct point part);

#endif
