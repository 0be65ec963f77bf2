/* Exact 2D geometry in the ground plane (X, Z): points, ranges and rectangles, in millimetres. */
#pragma once

#include "base/point.h"

struct point2 {
    int32_t x, z;
};

/* A range of integers, including both ends. */
struct extent {
    int32_t least, greatest;
};

struct rectangle {
    struct extent x, z;
};

#define EXTENT_EMPTY ((struct extent){INT32_MAX, INT32_MIN})

static inline struct point2 point2_of(struct point at) {
    return (struct point2){at.x, at.z};
}

static inline struct point point2_at(struct point2 at, int32_t y) {
    return (struct point){at.x, y, at.z};
}

static inline bool point2_equal(struct point2 a, struct point2 b) {
    return a.x == b.x && a.z == b.z;
}

/* Returns twice the signed area of the triangle: positive if b is left of the ray from `origin`
 * through a. "Left" is the turn from +X to +Z. */
static inline int64_t point2_side(struct point2 origin, struct point2 a, struct point2 b) {
    return ((int64_t)a.x - origin.x) * ((int64_t)b.z - origin.z) -
           ((int64_t)a.z - origin.z) * ((int64_t)b.x - origin.x);
}

/* Returns the dot product (a - origin) . (b - origin). */
static inline int64_t point2_dot(struct point2 origin, struct point2 a, struct point2 b) {
    return ((int64_t)a.x - origin.x) * ((int64_t)b.x - origin.x) +
           ((int64_t)a.z - origin.z) * ((int64_t)b.z - origin.z);
}

static inline int64_t point2_distance(struct point2 a, struct point2 b) {
    return fixed_sqrt((uint64_t)point2_dot(a, b, b));
}

/* Returns the point of the segment from a to b that is nearest to `to`, rounded. */
static inline struct point2 point2_nearest(struct point2 a, struct point2 b, struct point2 to) {
    int64_t whole = point2_dot(a, b, b);
    int64_t part = fixed_clamp(point2_dot(a, b, to), 0, whole);
    return part ? point2_of(point_between(point2_at(a, 0), point2_at(b, 0), part, whole)) : a;
}

/* Returns the point of a closed outline that is nearest to `to`. A tie goes to the earlier edge. */
static inline struct point2 outline_nearest(const struct point2 *corners, size_t count,
                                            struct point2 to) {
    struct point2 best = corners[0];
    for (size_t i = 0; i < count; i++) {
        struct point2 near = point2_nearest(corners[i], corners[(i + 1) % count], to);
        if (point2_dot(to, near, near) < point2_dot(to, best, best))
            best = near;
    }
    return best;
}

/* Returns the left-hand normal of the line from a to b, scaled to `length_mm`. The points must
 * differ. */
static inline struct point2 point2_leftwards(struct point2 a, struct point2 b, int64_t length_mm) {
    /* Whole millimetres are too coarse for the length of a short line, so use finer units. */
    uint64_t squared = (uint64_t)point2_dot(a, b, b);
    int64_t units = squared >> 32 ? 1 : 1 << 15;
    int64_t whole = fixed_sqrt(squared * (uint64_t)(units * units));
    return (struct point2){(int32_t)fixed_scale(((int64_t)a.z - b.z) * units, length_mm, whole),
                           (int32_t)fixed_scale(((int64_t)b.x - a.x) * units, length_mm, whole)};
}

static inline struct point2 point2_moved(struct point2 at, struct point2 by) {
    return (struct point2){at.x + by.x, at.z + by.z};
}

static inline int64_t point_ground_distance(struct point a, struct point b) {
    return point2_distance(point2_of(a), point2_of(b));
}

static inline void extent_include(struct extent *extent, int32_t value) {
    extent->least = value < extent->least ? value : extent->least;
    extent->greatest = value > extent->greatest ? value : extent->greatest;
}

static inline struct extent extent_grown(struct extent extent, int32_t margin) {
    return (struct extent){extent.least - margin, extent.greatest + margin};
}

/* Returns the intersection. If it is empty, `least` is greater than `greatest`. */
static inline struct extent extent_common(struct extent a, struct extent b) {
    return (struct extent){a.least > b.least ? a.least : b.least,
                           a.greatest < b.greatest ? a.greatest : b.greatest};
}

static inline bool extent_holds(struct extent extent, int32_t value) {
    return extent.least <= value && value <= extent.greatest;
}

static inline bool extent_meets(struct extent a, struct extent b) {
    return a.least <= b.greatest && b.least <= a.greatest;
}

static inline int32_t extent_middle(struct extent extent) {
    return extent.least + (extent.greatest - extent.least) / 2;
}

/* Returns the bounding rectangle of the points. */
static inline struct rectangle rectangle_around(const struct point2 *points, size_t count) {
    struct rectangle box = {EXTENT_EMPTY, EXTENT_EMPTY};
    for (size_t i = 0; i < count; i++) {
        extent_include(&box.x, points[i].x);
        extent_include(&box.z, points[i].z);
    }
    return box;
}

static inline struct rectangle rectangle_grown(struct rectangle box, int32_t margin) {
    return (struct rectangle){extent_grown(box.x, margin), extent_grown(box.z, margin)};
}

static inline struct rectangle square_around(struct point at, int64_t radius_mm) {
    struct point2 middle = point2_of(at);
    return rectangle_grown(rectangle_around(&middle, 1), (int32_t)radius_mm);
}

static inline struct extent extent_union(struct extent a, struct extent b) {
    return (struct extent){a.least < b.least ? a.least : b.least,
                           a.greatest > b.greatest ? a.greatest : b.greatest};
}

/* Either rectangle may be empty (made of EXTENT_EMPTY). */
static inline struct rectangle rectangle_union(struct rectangle a, struct rectangle b) {
    return (struct rectangle){extent_union(a.x, b.x), extent_union(a.z, b.z)};
}

static inline int64_t rectangle_area(struct rectangle box) {
    return (int64_t)(box.x.greatest - box.x.least) * (box.z.greatest - box.z.least);
}

enum { RECTANGLE_SIDES = 4 };

/* Returns which side of the box the segment lies on: 0 least x, 1 greatest x, 2 least z, 3 greatest
 * z, or RECTANGLE_SIDES for none. */
static inline int rectangle_side(struct rectangle box, struct point2 a, struct point2 b) {
    if (a.x == b.x && (a.x == box.x.least || a.x == box.x.greatest))
        return a.x == box.x.greatest;
    if (a.z == b.z && (a.z == box.z.least || a.z == box.z.greatest))
        return 2 + (a.z == box.z.greatest);
    return RECTANGLE_SIDES;
}

static inline bool rectangle_meets(struct rectangle a, struct rectangle b) {
    return extent_meets(a.x, b.x) && extent_meets(a.z, b.z);
}
