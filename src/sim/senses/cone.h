/* A watcher's view cone: range and field of view, in integers. Inline, because it is the inner loop
 * of sight. */
#ifndef TROUPE_SIM_SENSES_CONE_H
#define TROUPE_SIM_SENSES_CONE_H

#include "base/fixed.h"
#include "base/point.h"
#include "content/compile/senses.h"

/* The facing as a vector, and the sine and cosine of half the field of view, scaled by
 * UNIT_LENGTH. */
struct cone {
    int64_t x, z, sine, cosine;
};

static inline void cone_open(struct cone *cone, const struct sight *sight) {
    /* Slightly wider, so that rounding cannot exclude a point exactly on the edge. */
    fixed_direction(fixed_min(sight->fov / 2 + 1, FULL_TURN / 2), &cone->sine, &cone->cosine);
}

/* Returns whether sin(h - a) >= 0, where a is the angle to the point and h is half the field of
 * view. The point must be in range. */
static inline bool cone_faces(const struct cone *cone, struct point from, struct point to) {
    enum { SPARE = 1 << 20 }; /* above SIGHT_RANGE_LIMIT_MM, so the products fit */
    int64_t x = (int64_t)to.x - from.x;
    int64_t z = (int64_t)to.z - from.z;
    int64_t along = (x * cone->x + z * cone->z) / SPARE;
    int64_t across = fixed_abs(x * cone->z - z * cone->x) / SPARE;
    return along * cone->sine >= across * cone->cosine;
}

static inline bool cone_reaches(int64_t range_mm, struct point from, struct point to) {
    int64_t x = (int64_t)to.x - from.x;
    int64_t y = (int64_t)to.y - from.y;
    int64_t z = (int64_t)to.z - from.z;
    return (uint64_t)(x * x) + (uint64_t)(y * y) + (uint64_t)(z * z) <=
           (uint64_t)(range_mm * range_mm);
}

static inline bool cone_holds(const struct sight *sight, const struct cone *cone, struct point from,
                              struct point to) {
    return cone_reaches(sight->range_mm, from, to) && cone_faces(cone, from, to);
}

/* Returns how far the cone extends in a direction, given its facing's components along and across
 * that direction. */
static inline int32_t cone_extent(const struct sight *sight, const struct cone *cone, int64_t along,
                                  int64_t across) {
    enum { MARGIN_MM = 10 };
    int64_t edge = (along * cone->cosine + fixed_abs(across) * cone->sine) / UNIT_LENGTH;
    int64_t part = along >= cone->cosine ? UNIT_LENGTH : fixed_max(edge, 0);
    return (int32_t)(sight->range_mm * part / UNIT_LENGTH + MARGIN_MM);
}

#endif
