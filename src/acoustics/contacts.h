/* Where a block's regions touch one another, and those of the blocks next to it. */
#ifndef TROUPE_ACOUSTICS_CONTACTS_H
#define TROUPE_ACOUSTICS_CONTACTS_H

#include "acoustics/block.h"

/* A side is twice an axis, plus 1 for its positive direction. */
enum { BLOCK_NEIGHBOURS = 6 };

/* All the open faces from one region to another, or those through one door. */
struct contact {
    uint16_t region, other;
    uint8_t neighbour; /* the side that the other's block is on, or BLOCK_NEIGHBOURS for this one */
    uint32_t door;
    /* The face nearest to the middle of them: */
    uint16_t voxel;
    uint8_t side;
    /* For finding it: */
    int32_t face_count, sums[3];
    int64_t least_miss;
    uint32_t next; /* of the same region, plus 1 */
};

/* Set `pool`, and zero the rest. */
struct contacts {
    struct pool *pool;
    VEC(struct contact) found;
    VEC(struct contact_face) faces;
    uint32_t firsts[BLOCK_VOXELS]; /* each region's first contact, plus 1 */
};

/* Finds each contact within the block both ways, and each with a neighbour that is not NULL. */
void contacts_find(struct contacts *contacts, const struct block *block,
                   const struct block *const neighbours[BLOCK_NEIGHBOURS]);

#endif
