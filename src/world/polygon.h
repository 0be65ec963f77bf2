/* Convex polygons cut from a mesh's triangles. Every point must be in or near the mesh's bounds. */
#ifndef TROUPE_WORLD_POLYGON_H
#define TROUPE_WORLD_POLYGON_H

#include "base/fixed.h"
#include "world/mesh.h"

/* The two along the ground come first. */
enum axis { AXIS_X, AXIS_Z, AXIS_Y };

enum { POLYGON_CORNER_LIMIT = 12, DOOR_FACE_COUNT = 4 };

struct polygon {
    int32_t corners[POLYGON_CORNER_LIMIT][3]; /* by axis */
    size_t count;
};

/* Both ends included. */
struct extent {
    int32_t least, greatest;
};

static inline int32_t point_along(struct point at, size_t axis) {
    return axis == AXIS_X ? at.x : axis == AXIS_Z ? at.z : at.y;
}

/* Seen from above: positive if b is to the left of the ray from `origin` through a, where left is
 * the turn from +X to +Z. */
static inline int64_t point_side(struct point origin, struct point a, struct point b) {
    return ((int64_t)a.x - origin.x) * ((int64_t)b.z - origin.z) -
           ((int64_t)a.z - origin.z) * ((int64_t)b.x - origin.x);
}

static inline int64_t point_ground_distance(struct point a, struct point b) {
    b.y = a.y;
    return point_distance(a, b);
}

void polygon_of_triangle(const struct mesh *mesh, size_t triangle, struct polygon *polygon);
/* One of the upright faces of a door's box. */
void polygon_of_door(const struct doorway *door, size_t face, struct polygon *polygon);
/* The upright polygon over the line from a to b, between two heights above it. */
void polygon_over_line(struct point a, struct point b, struct extent heights,
                       struct polygon *polygon);

/* Keeps what is in a range of one axis, to the nearest millimetre. False if that is nothing. */
bool polygon_clip(const struct polygon *polygon, enum axis axis, int64_t least, int64_t greatest,
                  struct polygon *part);
struct extent polygon_extent(const struct polygon *polygon, enum axis axis);
/* Whether, seen from above, its outline comes nearer to the point than `reach_mm`. */
bool polygon_is_near(const struct polygon *polygon, struct point at, int64_t reach_mm);

/* Of three corners that are not in an upright plane: the height of their plane at a point. */
int32_t polygon_height(const struct polygon *triangle, int64_t x, int64_t z);
/* Whether a triangle is straight above or below the point. */
bool polygon_covers(const struct polygon *triangle, struct point at);
/* Whether the line from a to b passes from one side of it to the other, and if so where. */
bool polygon_pierced(const struct polygon *polygon, struct point a, struct point b,
                     struct point *at);
/* A side of it, from the corner with this index to the next. */
void polygon_edge(const struct polygon *polygon, size_t index, struct point ends[2]);

#endif
