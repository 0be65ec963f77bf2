/* A baked block of 8 m: its blocked faces and its regions. It owes nothing to its neighbours. */
#ifndef TROUPE_ACOUSTICS_BLOCK_H
#define TROUPE_ACOUSTICS_BLOCK_H

#include "world/voxel.h"

/* A face that only a door blocks. */
struct gate {
    uint16_t voxel, axis;
    uint32_t door;
};

struct block {
    struct faces blocked;             /* by geometry or by a door */
    uint8_t pattern_of[BLOCK_ROWS];   /* many rows are alike */
    const uint16_t *patterns, *seeds; /* the regions along a row; a voxel for each region */
    const struct gate *gates;
    uint16_t region_count, gate_count;
};

/* Open air, which all such blocks share. */
extern const struct block block_empty;

static inline uint16_t block_region(const struct block *block, int voxel) {
    return block->patterns[block->pattern_of[voxel / BLOCK_SIDE] * BLOCK_SIDE + voxel % BLOCK_SIDE];
}

/* Appends the block, packed. */
void block_bake(const struct scenery *scenery, struct site site, struct bytes *packed);
/* Takes one from the front of `packed`, trusting nothing. NULL if it is damaged. */
const struct block *block_unpack(struct pool *pool, struct span *packed, uint32_t door_count);
void block_free(struct pool *pool, const struct block *block);

#endif
