/* Unit vectors, in fixed point with a length of UNIT, for placing waypoints and pulling paths. */
#pragma once

#include "world/mesh/facet.h"

enum { UNIT = 1 << 24 };

static inline struct vector unit_along(struct vector vector) {
    vector = vector_shortened(vector);
    int64_t length = fixed_max(fixed_sqrt((uint64_t)vector_dot(vector, vector)), 1);
    return (struct vector){vector.x * UNIT / length, vector.y * UNIT / length,
                           vector.z * UNIT / length};
}

static inline struct vector unit_reversed(struct vector unit) {
    return (struct vector){-unit.x, -unit.y, -unit.z};
}

static inline struct point moved(struct point at, struct vector unit, int64_t by_mm) {
    return point_make(at.x + fixed_div_floor(unit.x * by_mm + UNIT / 2, UNIT),
                      at.y + fixed_div_floor(unit.y * by_mm + UNIT / 2, UNIT),
                      at.z + fixed_div_floor(unit.z * by_mm + UNIT / 2, UNIT));
}

/* Returns the component of (to - from) along the unit vector. */
static inline int64_t along(struct vector unit, struct point from, struct point to) {
    return vector_dot(unit, vector_between(from, to)) / UNIT;
}

/* Returns the length of the component of (to - from) perpendicular to the unit vector. */
static inline int64_t across(struct vector unit, struct point from, struct point to) {
    return point_distance(moved(from, unit, along(unit, from, to)), to);
}
