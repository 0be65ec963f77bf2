/* The sectors of a level that hold anything. */
#ifndef TROUPE_RUNTIME_BAKE_BAKE_SITES_H
#define TROUPE_RUNTIME_BAKE_BAKE_SITES_H

#include "acoustics/mesh/sector.h"
#include "base/pool.h"

struct bake_sites {
    VEC(struct site) list;
};

/* Call it inside the pool's pool_run. It stops, and gives false, once there are more than `most`.
 */
bool bake_sites_list(struct pool *pool, const struct level *level, size_t most,
                     struct bake_sites *sites);

#endif
