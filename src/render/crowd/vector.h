/* Offsets in the ground plane. Their coordinates are below 2^22, so no product overflows. */
#pragma once

#include "world/plane.h"

static inline int64_t square(int64_t value) {
    return value * value;
}

static inline int64_t squared_length(struct point2 vector) {
    return (int64_t)vector.x * vector.x + (int64_t)vector.z * vector.z;
}

static inline int64_t dot_product(struct point2 a, struct point2 b) {
    return (int64_t)a.x * b.x + (int64_t)a.z * b.z;
}

static inline struct point2 difference(struct point2 a, struct point2 b) {
    return (struct point2){a.x - b.x, a.z - b.z};
}

/* Returns the least squared length of an offset that changes steadily from a to b. If it only
 * grows, returns that of b: what is past cannot be helped, and parting sooner is better. */
static inline int64_t nearest_squared(struct point2 a, struct point2 b) {
    struct point2 change = difference(b, a);
    int64_t towards = -dot_product(a, change);
    if (towards <= 0 || dot_product(b, change) <= 0)
        return squared_length(b);
    int64_t part = towards * 4096 / squared_length(change);
    return squared_length((struct point2){(int32_t)(a.x + change.x * part / 4096),
                                          (int32_t)(a.z + change.z * part / 4096)});
}
