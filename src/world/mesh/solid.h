/* What is solid in a mesh, which says so only by the way that its triangles face. */
#ifndef TROUPE_WORLD_MESH_SOLID_H
#define TROUPE_WORLD_MESH_SOLID_H

#include "world/mesh/rays_scenery.h"

/* Whether the triangles round a point make it look like the inside of something, and no demolition
 * has emptied it. A hut with no inner faces looks so too: only the floors can tell that apart. */
bool solid_holds(const struct scenery *scenery, struct point at);

#endif
