/* Clips and measures convex polygons (Sutherland and Hodgman). */
#include "world/mesh/polygon.h"

#include <string.h>

enum axis { AXIS_X, AXIS_Y, AXIS_Z };

void polygon_of_points(const struct point *points, size_t count, struct polygon *polygon) {
    memcpy(polygon->corners, points, count * sizeof *points);
    polygon->count = count;
}

static inline int64_t along(struct point at, enum axis axis) {
    return axis == AXIS_X ? at.x : axis == AXIS_Y ? at.y : at.z;
}

/* A new corner is computed from the inner end of its edge, so two polygons that share the edge get
 * the same point. */
void polygon_keep(struct polygon *polygon, const int64_t *depths) {
    struct point kept[POLYGON_CORNER_LIMIT];
    size_t count = 0;
    for (size_t i = 0; i < polygon->count && count + 2 <= POLYGON_CORNER_LIMIT; i++) {
        size_t next = i + 1 < polygon->count ? i + 1 : 0;
        struct point a = polygon->corners[i];
        struct point b = polygon->corners[next];
        if (depths[i] >= 0)
            kept[count++] = a;
        if (depths[i] > 0 && depths[next] < 0)
            kept[count++] = point_between(a, b, depths[i], depths[i] - depths[next]);
        else if (depths[i] < 0 && depths[next] > 0)
            kept[count++] = point_between(b, a, depths[next], depths[next] - depths[i]);
    }
    polygon_of_points(kept, count, polygon);
}

static inline void keep_corners(struct polygon *polygon, const int64_t *depths, size_t inside) {
    if (!inside)
        polygon->count = 0;
    if (inside < polygon->count)
        polygon_keep(polygon, depths);
}

/* Keeps the part at or beyond `limit` in the direction of `sign`. */
static inline void cut(struct polygon *polygon, enum axis axis, int64_t limit, int64_t sign) {
    int64_t depths[POLYGON_CORNER_LIMIT];
    size_t inside = 0;
    for (size_t i = 0; i < polygon->count; i++) {
        depths[i] = (along(polygon->corners[i], axis) - limit) * sign;
        inside += depths[i] >= 0;
    }
    keep_corners(polygon, depths, inside);
}

bool polygon_clip_left(struct polygon *polygon, struct point2 a, struct point2 b) {
    int64_t depths[POLYGON_CORNER_LIMIT];
    size_t inside = 0;
    for (size_t i = 0; i < polygon->count; i++) {
        depths[i] = point2_side(a, b, point2_of(polygon->corners[i]));
        inside += depths[i] >= 0;
    }
    keep_corners(polygon, depths, inside);
    return polygon->count;
}

bool polygon_clip(struct polygon *polygon, struct rectangle within) {
    cut(polygon, AXIS_X, within.x.least, 1);
    cut(polygon, AXIS_X, within.x.greatest, -1);
    cut(polygon, AXIS_Z, within.z.least, 1);
    cut(polygon, AXIS_Z, within.z.greatest, -1);
    return polygon->count;
}

bool polygon_clip_heights(struct polygon *polygon, struct extent within) {
    cut(polygon, AXIS_Y, within.least, 1);
    cut(polygon, AXIS_Y, within.greatest, -1);
    return polygon->count;
}

struct extent polygon_heights(const struct polygon *polygon) {
    struct extent heights = EXTENT_EMPTY;
    for (size_t i = 0; i < polygon->count; i++)
        extent_include(&heights, polygon->corners[i].y);
    return heights;
}

struct rectangle polygon_bounds(const struct polygon *polygon) {
    struct rectangle bounds = {EXTENT_EMPTY, EXTENT_EMPTY};
    for (size_t i = 0; i < polygon->count; i++) {
        extent_include(&bounds.x, polygon->corners[i].x);
        extent_include(&bounds.z, polygon->corners[i].z);
    }
    return bounds;
}

int64_t polygon_area(const struct polygon *polygon) {
    int64_t area = 0;
    for (size_t i = 2; i < polygon->count; i++)
        area += point2_side(point2_of(polygon->corners[0]), point2_of(polygon->corners[i - 1]),
                            point2_of(polygon->corners[i]));
    return fixed_abs(area);
}
