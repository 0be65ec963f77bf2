/* Bakes a mesh's acoustic graph ahead of time, for the cache in runtime/bake/.
 *
 * A sector is a 36 m cube, the unit in which the graph is baked, cached and loaded. Its packed form
 * is its 27 blocks in order. These functions may be called on any thread. */
#pragma once

#include "base/pool.h"
#include "world/level.h"

enum { SECTOR_PACKED_LIMIT = 64 << 20 }; /* a larger one is never loaded from a cache */

/* A cube of a uniform grid, such as a sector: its index along X, Y and Z from the origin. */
struct cube {
    int32_t at[3];
};

typedef VEC(struct cube) sector_list;

struct sector_totals {
    int64_t nodes, links; /* waypoints, and the hops from them */
};

/* Appends the sectors that contain any geometry. Stops and returns false once there are more than
 * `most`. Call inside the pool's pool_run. */
bool sectors_find(struct pool *pool, const struct level *level, size_t most, sector_list *sectors);
/* Returns a hash of everything that the sector's bake depends on: its position, the geometry in and
 * near it, and the bake's version. */
uint64_t sector_key(const struct level *level, struct cube cube);
/* Appends the packed sector, as it is before any demolition. */
void sector_bake(const struct level *level, struct cube cube, struct bytes *packed);
/* Adds a packed sector's counts to the totals. Returns STATUS_DAMAGED if the bytes are not a
 * sector. */
enum status sector_count(struct span packed, struct sector_totals *totals, struct error *error);
