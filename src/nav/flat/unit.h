/* Unit vectors in the ground plane, and the points with which a path goes round a corner. */
#pragma once

#include "world/plane.h"

/* The product of this with the distance between any two points fits in 64 bits. */
enum { UNIT_BITS = 28, UNIT = 1 << UNIT_BITS };

/* One point draws a turn of up to 60 degrees, and so is at most 1.16 radii from its corner. */
enum { UNIT_LEAST_COSINE = UNIT / 2 };

struct unit {
    int32_t x, z;
};

/* Returns the direction of a vector whose parts are below 2^31, or (0, 0) if it has none. */
static inline struct unit unit_towards(int64_t x, int64_t z) {
    if (!x || !z)
        return (struct unit){((x > 0) - (x < 0)) * UNIT, ((z > 0) - (z < 0)) * UNIT};
    int64_t scale = INT64_C(1) << (__builtin_clzll((uint64_t)(fixed_abs(x) | fixed_abs(z))) - 33);
    x *= scale;
    z *= scale;
    int64_t length = fixed_sqrt((uint64_t)(x * x) + (uint64_t)(z * z));
    return (struct unit){(int32_t)(x * UNIT / length), (int32_t)(z * UNIT / length)};
}

static inline struct unit unit_from_to(struct point2 a, struct point2 b) {
    return unit_towards((int64_t)b.x - a.x, (int64_t)b.z - a.z);
}

static inline struct unit unit_halfway(struct unit a, struct unit b) {
    return unit_towards((int64_t)a.x + b.x, (int64_t)a.z + b.z);
}

static inline struct unit unit_right(struct unit a) {
    return (struct unit){a.z, -a.x};
}

/* These return the cosine and the sine of the turn from a to b, times UNIT. Left is positive. */
static inline int64_t unit_cosine(struct unit a, struct unit b) {
    return ((int64_t)a.x * b.x + (int64_t)a.z * b.z) / UNIT;
}

static inline int64_t unit_sine(struct unit a, struct unit b) {
    return ((int64_t)a.x * b.z - (int64_t)a.z * b.x) / UNIT;
}

/* Returns how far b is beyond a in a direction, times UNIT. */
static inline int64_t unit_ahead(struct unit direction, struct point2 a, struct point2 b) {
    return direction.x * ((int64_t)b.x - a.x) + direction.z * ((int64_t)b.z - a.z);
}

static inline int32_t unit_rounded(int64_t value, int64_t divisor) {
    return (int32_t)((value + (value < 0 ? -divisor : divisor) / 2) / divisor);
}

static inline struct point2 unit_step(struct point2 from, struct unit direction, int64_t by_mm) {
    return (struct point2){from.x + unit_rounded(direction.x * by_mm, UNIT),
                           from.z + unit_rounded(direction.z * by_mm, UNIT)};
}

/* Returns where two tangents of a circle meet. Their outward normals are at most a right angle
 * apart. */
static inline struct point2 unit_mitre(struct point2 centre, int64_t radius_mm, struct unit a,
                                       struct unit b) {
    int64_t divisor = UNIT + unit_cosine(a, b);
    return (struct point2){centre.x + unit_rounded(((int64_t)a.x + b.x) * radius_mm, divisor),
                           centre.z + unit_rounded(((int64_t)a.z + b.z) * radius_mm, divisor)};
}
