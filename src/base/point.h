/* 3D points and polylines, in millimetres. The axes are right-handed, with Y up. */
#pragma once

#include "base/fixed.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The largest magnitude of a coordinate. It lets a squared distance fit in 64 unsigned bits. */
enum { POINT_LIMIT_MM = 1000000000 };

struct point {
    int32_t x, y, z;
};

struct points {
    const struct point *items;
    size_t count;
};

static inline bool point_equal(struct point a, struct point b) {
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

/* Compares by x, then y, then z, for sorting. Returns -1, 0 or 1. */
static inline int point_order(struct point a, struct point b) {
    if (a.x != b.x)
        return a.x < b.x ? -1 : 1;
    return a.y != b.y ? (a.y > b.y) - (a.y < b.y) : (a.z > b.z) - (a.z < b.z);
}

static inline uint64_t point_distance_squared(struct point a, struct point b) {
    int64_t x = (int64_t)a.x - b.x;
    int64_t y = (int64_t)a.y - b.y;
    int64_t z = (int64_t)a.z - b.z;
    return (uint64_t)(x * x) + (uint64_t)(y * y) + (uint64_t)(z * z);
}

/* Clamps each coordinate to the limit. */
static inline struct point point_make(int64_t x, int64_t y, int64_t z) {
    return (struct point){(int32_t)fixed_clamp(x, -POINT_LIMIT_MM, POINT_LIMIT_MM),
                          (int32_t)fixed_clamp(y, -POINT_LIMIT_MM, POINT_LIMIT_MM),
                          (int32_t)fixed_clamp(z, -POINT_LIMIT_MM, POINT_LIMIT_MM)};
}

int64_t point_distance(struct point a, struct point b);
int64_t points_length(struct points points);
/* Interpolates: returns a + (b - a) * part / whole. */
struct point point_between(struct point a, struct point b, int64_t part, int64_t whole);
/* Returns the facing from a to b, or `otherwise` if they have the same x and z. */
int64_t point_heading(struct point a, struct point b, int64_t otherwise);
/* Converts `offset` from the local frame of an entity at `origin`, whose +Z points along `facing`,
 * to world coordinates. */
struct point point_offset(struct point origin, int64_t facing, struct point offset);
