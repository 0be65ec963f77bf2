/* A mesh as voxels of 0.5 m, in blocks of 16 a side. No voxel is solid: what is marked is the face
 * between two whose centres cannot see each other, so a wall of any thinness stops the way and a
 * doorway at any angle stays open. */
#ifndef TROUPE_WORLD_VOXEL_H
#define TROUPE_WORLD_VOXEL_H

#include "world/rays_scenery.h"

enum {
    VOXEL_MM = 500,
    BLOCK_SIDE = 16,
    BLOCK_MM = BLOCK_SIDE * VOXEL_MM,
    BLOCK_ROWS = BLOCK_SIDE * BLOCK_SIDE,
    BLOCK_VOXELS = BLOCK_ROWS * BLOCK_SIDE,
};

/* Of a voxel, a block or a sector: how many of them from the origin, along X, Y and Z. */
struct site {
    int32_t at[3];
};

/* A bit for the face of each voxel towards +X, +Y and +Z. A block's voxels are numbered along X,
 * then Z, then Y, and a word is a row along X. */
struct faces {
    uint16_t rows[3][BLOCK_ROWS];
};

static inline int voxel_stride(int axis) {
    return axis == 0 ? 1 : axis == 1 ? BLOCK_ROWS : BLOCK_SIDE;
}

static inline int voxel_place(int voxel, int axis) {
    return voxel >> (axis == 0 ? 0 : axis == 1 ? 8 : 4) & (BLOCK_SIDE - 1);
}

static inline bool faces_get(const struct faces *faces, int axis, int voxel) {
    return faces->rows[axis][voxel / BLOCK_SIDE] >> voxel % BLOCK_SIDE & 1;
}

static inline struct point voxel_centre(struct site block, int voxel) {
    return (struct point){block.at[0] * BLOCK_MM + voxel_place(voxel, 0) * VOXEL_MM + VOXEL_MM / 2,
                          block.at[1] * BLOCK_MM + voxel_place(voxel, 1) * VOXEL_MM + VOXEL_MM / 2,
                          block.at[2] * BLOCK_MM + voxel_place(voxel, 2) * VOXEL_MM + VOXEL_MM / 2};
}

static inline struct point voxel_moved(struct point at, int axis, int32_t by_mm) {
    return (struct point){at.x + (axis == 0) * by_mm, at.y + (axis == 1) * by_mm,
                          at.z + (axis == 2) * by_mm};
}

/* The cube of this size that holds a point. */
static inline struct site site_of(struct point at, int32_t size_mm) {
    return (struct site){{(int32_t)fixed_div_floor(at.x, size_mm),
                          (int32_t)fixed_div_floor(at.y, size_mm),
                          (int32_t)fixed_div_floor(at.z, size_mm)}};
}

/* All that can block a face of a block or a sector lies in this box. */
struct box voxel_reach(struct site site, int32_t size_mm);
/* Marks the faces that geometry blocks, and those that the side of a door's box crosses. False if
 * there are none of either. */
bool voxel_mark(const struct scenery *scenery, struct site block, struct faces *walls,
                struct faces *doors);

#endif
