/* Necks: lines between two points of walls that are less than a walker's width apart. The walker's
 * centre never crosses one. So those near a point tell which of the places around it are on its own
 * side of every narrow gap. */
#pragma once

#include "world/grid/obstacles.h"

/* Points here are in half millimetres from `centre`, so that sites are whole numbers. */
struct neck {
    struct point ends[2];
};

/* Initialise `pool` and `walls`; the other members start as zero. */
struct necks {
    struct pool *pool;
    const struct obstacles *walls;
    struct point centre;
    VEC(struct point) wall_points;
    VEC(struct neck) found;
};

/* Finds the necks within `reach_mm` of a centre that keeps the radius from walls. Returns false if
 * the walker is so deep in a wall that it fits nowhere within reach. */
bool necks_find(struct necks *necks, struct point centre, int64_t radius_mm, int64_t reach_mm);
/* Returns whether a neck lies between the centre and a place within reach. The place's coordinates
 * are given doubled. */
bool necks_part(const struct necks *necks, int64_t twice_x, int64_t twice_z);
