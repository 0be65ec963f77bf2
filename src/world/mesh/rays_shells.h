/* Finding the closed surfaces of a mesh, which alone are sure to have an inside, and those whose
 * winding is plainly the wrong way round. */
#ifndef TROUPE_WORLD_MESH_RAYS_SHELLS_H
#define TROUPE_WORLD_MESH_RAYS_SHELLS_H

#include "base/pool.h"
#include "world/mesh/mesh.h"

enum {
    SHELL_CLOSED = 1,
    SHELL_REVERSED = 2, /* its corners are to be taken in the opposite order */
    SHELL_SOLID = 4,    /* it is closed, and after that faces outwards */
};

/* Those flags for each triangle. The caller frees them. */
uint8_t *shells_find(struct pool *pool, const struct mesh *mesh);

#endif
