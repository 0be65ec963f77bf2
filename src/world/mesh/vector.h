/* 3D vectors: differences between points. The cross product of two always fits in 64 bits. */
#ifndef TROUPE_WORLD_MESH_VECTOR_H
#define TROUPE_WORLD_MESH_VECTOR_H

#include "base/fixed.h"
#include "base/point.h"

struct vector {
    int64_t x, y, z;
};

static inline struct vector vector_between(struct point from, struct point to) {
    return (struct vector){(int64_t)to.x - from.x, (int64_t)to.y - from.y, (int64_t)to.z - from.z};
}

static inline struct vector vector_sum(struct vector a, struct vector b) {
    return (struct vector){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline struct vector vector_cross(struct vector a, struct vector b) {
    return (struct vector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

/* Returns the normal on the side from which the corners go anticlockwise. Its length is twice the
 * area. */
static inline struct vector triangle_normal(struct point a, struct point b, struct point c) {
    return vector_cross(vector_between(a, b), vector_between(a, c));
}

/* The caller must make sure that the result fits in 64 bits. */
static inline int64_t vector_dot(struct vector a, struct vector b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline bool vector_is_zero(struct vector vector) {
    return !(vector.x | vector.y | vector.z);
}

/* Returns nearly the same direction with each component below 2^29, so that its dot product with a
 * difference of points fits. */
static inline struct vector vector_shortened(struct vector vector) {
    int64_t excess = (fixed_abs(vector.x) | fixed_abs(vector.y) | fixed_abs(vector.z)) >> 29;
    if (!excess)
        return vector;
    return (struct vector){vector.x / (excess + 1), vector.y / (excess + 1),
                           vector.z / (excess + 1)};
}

#endif
