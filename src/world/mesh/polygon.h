/* Convex 3D polygons, made by clipping a mesh's triangles. A polygon may degenerate to a line or a
 * point. */
#pragma once

#include "world/mesh/bvh.h"
#include "world/plane.h"

enum { POLYGON_CORNER_LIMIT = 14 };

struct polygon {
    struct point corners[POLYGON_CORNER_LIMIT];
    size_t count;
};

void polygon_of_points(const struct point *points, size_t count, struct polygon *polygon);
/* These clip the polygon to a range, rounding to millimetres. They return false if nothing is
 * left. */
bool polygon_clip(struct polygon *polygon, struct rectangle within);
bool polygon_clip_heights(struct polygon *polygon, struct extent within);
/* Keeps the part that is on or left of the line from a to b, in the ground plane. */
bool polygon_clip_left(struct polygon *polygon, struct point2 a, struct point2 b);
/* Keeps the part where a linear function, given at each corner, is not negative. */
void polygon_keep(struct polygon *polygon, const int64_t *depths);
struct extent polygon_heights(const struct polygon *polygon);
struct rectangle polygon_bounds(const struct polygon *polygon);
/* Returns twice the area in the ground plane. */
int64_t polygon_area(const struct polygon *polygon);

static inline struct box box_over(struct rectangle ground, struct extent heights) {
    return (struct box){{ground.x.least, heights.least, ground.z.least},
                        {ground.x.greatest, heights.greatest, ground.z.greatest}};
}
