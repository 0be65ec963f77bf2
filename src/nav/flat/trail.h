/* A polyline in the ground plane, and ways to draw it with fewer points. */
#pragma once

#include "nav/flat/scene.h"

struct trail {
    struct point2 *items;
    size_t count, capacity;
};

/* Appends a point, unless the trail ends there already. */
void trail_add(struct pool *pool, struct trail *trail, struct point2 at);
/* Returns the length between the points at two indexes. */
int64_t trail_length_mm(const struct trail *trail, size_t first, size_t last);
/* Replaces `cut` with the same line, in legs of at most `most_mm`. */
void trail_subdivide(struct pool *pool, const struct trail *trail, int64_t most_mm,
                     struct trail *cut);
/* Drops needless bends, and merges those that draw one arc. The trail must be clear in the scene,
 * and stays so. */
void trail_simplify(struct trail *trail, const struct scene *scene);
