/* The cubes that a mesh's air is divided into: cells, blocks of cells and sectors of blocks. */
#ifndef TROUPE_ACOUSTICS_MESH_SITE_H
#define TROUPE_ACOUSTICS_MESH_SITE_H

#include "world/mesh/rays_tree.h"

enum {
    SITE_SIDE = 3, /* cells along a block, and blocks along a sector */
    SITE_PARTS = SITE_SIDE * SITE_SIDE * SITE_SIDE,
    AIR_CELL_MM = 4000,
    BLOCK_MM = SITE_SIDE * AIR_CELL_MM,
    SECTOR_MM = SITE_SIDE * BLOCK_MM,
};

/* Which cube: how many of its size from the origin, along X, Y and Z. */
struct site {
    int32_t at[3];
};

/* The cube of this size that holds a point. */
static inline struct site site_of(struct point at, int32_t size_mm) {
    return (struct site){{(int32_t)fixed_div_floor(at.x, size_mm),
                          (int32_t)fixed_div_floor(at.y, size_mm),
                          (int32_t)fixed_div_floor(at.z, size_mm)}};
}

/* The cube's points, and those within a margin of it along each axis. */
static inline struct box site_box(struct site site, int32_t size_mm, int32_t margin_mm) {
    struct box box;
    for (int axis = 0; axis < 3; axis++) {
        box.low[axis] = site.at[axis] * size_mm - margin_mm;
        box.high[axis] = (site.at[axis] + 1) * size_mm - 1 + margin_mm;
    }
    return box;
}

/* One of the 27 smaller cubes in a cube. */
static inline struct site site_part(struct site site, int part) {
    return (struct site){{site.at[0] * SITE_SIDE + part % SITE_SIDE,
                          site.at[1] * SITE_SIDE + part / SITE_SIDE % SITE_SIDE,
                          site.at[2] * SITE_SIDE + part / (SITE_SIDE * SITE_SIDE)}};
}

/* One of the 27 cubes round a cube, of which the middle one is itself. */
static inline struct site site_beside(struct site site, int side) {
    struct site step = site_part((struct site){{0}}, side);
    for (int axis = 0; axis < 3; axis++)
        site.at[axis] += step.at[axis] - 1;
    return site;
}

static inline bool site_stop_at_once(void *context, const struct facet *facet) {
    (void)context;
    (void)facet;
    return true;
}

/* Whether no facet's bounds meet it. */
static inline bool box_is_empty(const struct facet_tree *tree, struct box box) {
    return !facet_tree_within(tree, box, site_stop_at_once, NULL);
}

#endif
