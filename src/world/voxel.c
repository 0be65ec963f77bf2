/* Marking a block's faces, a facet at a time, with the same exact test that rays use. */
#include "world/voxel.h"

struct marking {
    const struct scenery *scenery;
    struct site block;
    struct faces *walls, *doors;
    bool any;
};

struct box voxel_reach(struct site site, int32_t size_mm) {
    struct box box;
    for (int axis = 0; axis < 3; axis++) {
        box.low[axis] = site.at[axis] * size_mm + VOXEL_MM / 2;
        box.high[axis] = box.low[axis] + size_mm;
    }
    return box;
}

/* A facet crosses the line of centres from this voxel on once at most. */
static void mark_line(struct marking *marking, const struct facet *facet, int axis, int voxel) {
    struct point start = voxel_centre(marking->block, voxel);
    if (!facet_is_crossed(facet, (struct point[]){start, voxel_moved(start, axis, BLOCK_MM)}))
        return;
    bool facing = facet_is_facing(facet, start);
    for (int step = BLOCK_SIDE / 2; step; step /= 2) {
        struct point further = voxel_moved(start, axis, step * VOXEL_MM);
        if (facet_is_facing(facet, further) == facing) {
            start = further;
            voxel += step * voxel_stride(axis);
        }
    }
    if (!scenery_stands(marking->scenery, facet, start, voxel_moved(start, axis, VOXEL_MM)))
        return;
    struct faces *faces = facet->door ? marking->doors : marking->walls;
    faces->rows[axis][voxel / BLOCK_SIDE] |= (uint16_t)(1U << voxel % BLOCK_SIDE);
    marking->any = true;
}

static bool mark_facet(void *context, const struct facet *facet) {
    struct marking *marking = context;
    struct box reach = voxel_reach(marking->block, BLOCK_MM);
    struct box bounds = box_round(facet->corners, 3);
    int first[3];
    int last[3];
    for (int axis = 0; axis < 3; axis++) {
        int64_t start = reach.low[axis];
        first[axis] = (int)fixed_max(fixed_div_ceil(bounds.low[axis] - start, VOXEL_MM), 0);
        last[axis] =
            (int)fixed_min(fixed_div_floor(bounds.high[axis] - start, VOXEL_MM), BLOCK_SIDE - 1);
    }
    const int64_t normal[3] = {facet->normal.x, facet->normal.y, facet->normal.z};
    for (int axis = 0; axis < 3; axis++) {
        int u = (axis + 1) % 3;
        int v = (axis + 2) % 3;
        for (int i = first[u]; i <= last[u] && normal[axis]; i++)
            for (int j = first[v]; j <= last[v]; j++)
                mark_line(marking, facet, axis, i * voxel_stride(u) + j * voxel_stride(v));
    }
    return false;
}

bool voxel_mark(const struct scenery *scenery, struct site block, struct faces *walls,
                struct faces *doors) {
    *walls = *doors = (struct faces){0};
    struct marking marking = {scenery, block, walls, doors, false};
    facet_tree_within(scenery->tree, voxel_reach(block, BLOCK_MM), mark_facet, &marking);
    return marking.any;
}
