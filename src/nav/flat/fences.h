/* Proves that solids cut one point off from another, without searching the ground on either side.
 *
 * Two obstacles are joined if the body cannot pass between them. A ring of joined obstacles is a
 * "fence", and it parts two points exactly if a line between them crosses it an odd number of
 * times. Finding the joins takes time for every solid and wall of the level, so it is worth while
 * only when a search has grown long. */
#pragma once

#include "nav/flat/trail.h"

/* Initialise `pool`; the other members start as zero. */
struct fences {
    struct pool *pool;
    /* The joins are kept while the world and the radius stay the same. */
    bool is_current;
    uint64_t edit;
    int32_t radius_mm;
    struct blocks solids, near;
    VEC(struct fence_join) joins;
    VEC(struct fence_set) sets; /* one for each solid, and then for each wall that one touches */
};

/* Returns true only if the body cannot get from the line's first point to its last. It must have
 * room at both. The line may pass through solids. */
bool fences_part(struct fences *fences, const struct scene *scene, const struct point2 *line,
                 size_t count);
