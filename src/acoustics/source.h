/* Where in the air the noise of an entity's part leaves from. */
#ifndef TROUPE_ACOUSTICS_SOURCE_H
#define TROUPE_ACOUSTICS_SOURCE_H

#include "world/world.h"

/* `feet` is where the entity is, and `part` where its part is.
 *
 * A part that is level with the feet only marks a spot, so its noise leaves at ear height, as the
 * entity's own does. Any other leaves from the part itself. If that point is inside a wall or a
 * ceiling, the noise leaves from the surface on the entity's side. */
struct point source_of_part(const struct world *world, struct point feet, struct point part);

#endif
