/* Dividing a block's voxels into the regions that are the nodes of the acoustic graph. */
#ifndef TROUPE_ACOUSTICS_REGIONS_H
#define TROUPE_ACOUSTICS_REGIONS_H

#include "world/voxel.h"

/* No face is blocked in the box between a voxel and its region's seed. */
struct regions {
    uint16_t of_voxel[BLOCK_VOXELS];
    uint16_t seeds[BLOCK_VOXELS];
    uint16_t count;
};

void regions_grow(const struct faces *blocked, struct regions *regions);

#endif
