/* The three sizes of cube that divide a mesh's air: 4 m cells, 12 m blocks and 36 m sectors. */
#pragma once

#include "acoustics/sector.h"
#include "world/mesh/bvh.h"

enum {
    CUBE_SIDE = 3, /* cells along a block, and blocks along a sector */
    CUBE_PARTS = CUBE_SIDE * CUBE_SIDE * CUBE_SIDE,
    AIR_CELL_MM = 4000,
    BLOCK_MM = CUBE_SIDE * AIR_CELL_MM,
    SECTOR_MM = CUBE_SIDE * BLOCK_MM,
};

/* Returns the cube of this size that contains a point. */
static inline struct cube cube_of(struct point at, int32_t size_mm) {
    return (struct cube){{(int32_t)fixed_div_floor(at.x, size_mm),
                          (int32_t)fixed_div_floor(at.y, size_mm),
                          (int32_t)fixed_div_floor(at.z, size_mm)}};
}

/* Returns the cube's box, grown by a margin along each axis. */
static inline struct box cube_box(struct cube cube, int32_t size_mm, int32_t margin_mm) {
    struct box box;
    for (int axis = 0; axis < 3; axis++) {
        box.low[axis] = cube.at[axis] * size_mm - margin_mm;
        box.high[axis] = (cube.at[axis] + 1) * size_mm - 1 + margin_mm;
    }
    return box;
}

/* Returns one of the 27 smaller cubes in a cube. */
static inline struct cube cube_part(struct cube cube, int part) {
    return (struct cube){{cube.at[0] * CUBE_SIDE + part % CUBE_SIDE,
                          cube.at[1] * CUBE_SIDE + part / CUBE_SIDE % CUBE_SIDE,
                          cube.at[2] * CUBE_SIDE + part / (CUBE_SIDE * CUBE_SIDE)}};
}

/* Returns one of the 3 x 3 x 3 cubes around a cube. The middle one is the cube itself. */
static inline struct cube cube_beside(struct cube cube, int side) {
    struct cube step = cube_part((struct cube){{0}}, side);
    for (int axis = 0; axis < 3; axis++)
        cube.at[axis] += step.at[axis] - 1;
    return cube;
}

static inline bool cube_stop_at_once(void *context, const struct facet *facet) {
    (void)context;
    (void)facet;
    return true;
}

/* Returns whether no facet's bounds meet the box. */
static inline bool box_is_empty(const struct facet_tree *tree, struct box box) {
    return !facet_tree_within(tree, box, cube_stop_at_once, NULL);
}
