/* A sector is a cube of 32 m, the unit in which the acoustic graph is baked, cached and loaded. Its
 * packed form is that of its 64 blocks in turn. All this may be called on any thread. */
#ifndef TROUPE_ACOUSTICS_SECTOR_H
#define TROUPE_ACOUSTICS_SECTOR_H

#include "world/voxel.h"

enum {
    SECTOR_SIDE = 4, /* in blocks */
    SECTOR_BLOCKS = SECTOR_SIDE * SECTOR_SIDE * SECTOR_SIDE,
    SECTOR_MM = SECTOR_SIDE * BLOCK_MM,
    SECTOR_PACKED_LIMIT = 8 << 20, /* none can be larger */
};

struct sector_census {
    int64_t nodes, links; /* links within blocks: those between blocks are made on loading */
};

static inline struct site sector_block(struct site sector, int index) {
    return (struct site){{sector.at[0] * SECTOR_SIDE + index % SECTOR_SIDE,
                          sector.at[1] * SECTOR_SIDE + index / (SECTOR_SIDE * SECTOR_SIDE),
                          sector.at[2] * SECTOR_SIDE + index / SECTOR_SIDE % SECTOR_SIDE}};
}

/* Whether it is all open air, and needs no baking. */
bool sector_is_empty(const struct level *level, struct site site);
/* A hash of all that its bake depends on: its site, what touches it, and the method. */
uint64_t sector_key(const struct level *level, struct site site);
/* Appends it, packed, as it is before any demolition. */
void sector_bake(const struct level *level, struct site site, struct bytes *packed);
/* Adds a packed sector to the census. It fails as damaged if that is not what the bytes are. */
enum status sector_count(const struct level *level, struct span packed,
                         struct sector_census *census, struct error *error);

#endif
