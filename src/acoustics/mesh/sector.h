/* A sector is a cube of 36 m, the unit in which the acoustic graph is baked, cached and loaded. Its
 * packed form is that of its 27 blocks in turn. All this may be called on any thread. */
#ifndef TROUPE_ACOUSTICS_MESH_SECTOR_H
#define TROUPE_ACOUSTICS_MESH_SECTOR_H

#include "acoustics/mesh/site.h"

enum { SECTOR_PACKED_LIMIT = 64 << 20 }; /* a larger one is never loaded from a cache */

struct sector_census {
    int64_t nodes, links; /* waypoints, and the hops from them */
};

/* A hash of all that its bake depends on: its site, what is in or near it, and the method. */
uint64_t sector_key(const struct level *level, struct site site);
/* Appends it, packed, as it is before any demolition. */
void sector_bake(const struct level *level, struct site site, struct bytes *packed);
/* Adds a packed sector to the census. It fails as damaged if that is not what the bytes are. */
enum status sector_count(struct span packed, struct sector_census *census, struct error *error);

#endif
