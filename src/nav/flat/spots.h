/* Spots: the places nearest to some point at which a body has room. They lie on the "rims" of
 * blocks, one radius out. Each stretch of rim that no other block covers gives its nearest point,
 * so every separate piece of free ground has its nearest point among them. */
#pragma once

#include "nav/flat/scene.h"

struct spot {
    int64_t squared; /* its distance from the centre */
    struct point2 at;
};

/* The ground that is more than `inner_mm` and at most `outer_mm` from a centre, and in `bounds`. */
struct ring {
    struct point2 centre;
    int64_t inner_mm, outer_mm;
    struct rectangle bounds;
};

/* Initialise `pool` and `scene`; the other members start as zero. */
struct spots {
    struct pool *pool;
    const struct scene *scene;
    struct blocks blocks, near;
    VEC(struct cover) covers;
    struct block coverer; /* the latest to cover a whole piece of rim */
    bool has_coverer;
    VEC(struct spot) found;
};

/* Replaces `found` with the spots in a ring, nearest first. */
void spots_find(struct spots *spots, const struct ring *ring);
