/* Convex polygons in space, cut from a mesh's triangles. A polygon may be as thin as a line or a
 * point. */
#ifndef TROUPE_WORLD_MESH_POLYGON_H
#define TROUPE_WORLD_MESH_POLYGON_H

#include "world/mesh/rays_tree.h"
#include "world/plane.h"

enum { POLYGON_CORNER_LIMIT = 14 };

struct polygon {
    struct point corners[POLYGON_CORNER_LIMIT];
    size_t count;
};

void polygon_of_points(const struct point *points, size_t count, struct polygon *polygon);
/* Each keeps what is in a range, to the nearest millimetre, and is false if that is nothing. */
bool polygon_clip(struct polygon *polygon, struct rectangle within);
bool polygon_clip_heights(struct polygon *polygon, struct extent within);
struct extent polygon_heights(const struct polygon *polygon);
struct rectangle polygon_bounds(const struct polygon *polygon);
/* Twice its area, seen from above. */
int64_t polygon_area(const struct polygon *polygon);

static inline struct box box_over(struct rectangle ground, struct extent heights) {
    return (struct box){{ground.x.least, heights.least, ground.z.least},
                        {ground.x.greatest, heights.greatest, ground.z.greatest}};
}

#endif
