/* Finding the closed surfaces of a mesh, which alone are sure to have an inside. */
#ifndef TROUPE_WORLD_RAYS_SHELLS_H
#define TROUPE_WORLD_RAYS_SHELLS_H

#include "base/pool.h"
#include "world/mesh.h"

/* For each triangle, whether it is part of one, other than one that is round the whole level. The
 * caller frees it. */
bool *shells_find(struct pool *pool, const struct mesh *mesh);

#endif
