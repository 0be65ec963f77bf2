/* Exact tests of points and segments against a facet, with a slow path for products beyond 64
 * bits. */
#include "world/mesh/facet.h"

enum { LIMB = 1 << 22 };

/* Returns the sign of the dot product, by long multiplication with `wide` in three limbs. */
static int long_dot_sign(struct vector wide, struct vector narrow) {
    int64_t carry = 0;
    bool has_rest = false;
    for (int limb = 0; limb < 2; limb++) {
        carry += vector_dot((struct vector){wide.x % LIMB, wide.y % LIMB, wide.z % LIMB}, narrow);
        wide = (struct vector){wide.x / LIMB, wide.y / LIMB, wide.z / LIMB};
        has_rest |= carry % LIMB != 0;
        carry = fixed_div_floor(carry, LIMB);
    }
    carry += vector_dot(wide, narrow);
    return carry < 0 ? -1 : carry > 0 || has_rest;
}

/* Returns a number with the sign of wide . narrow. `wide` is a cross product, and `narrow` is a
 * difference of points. */
static inline int64_t dot_sign(struct vector wide, struct vector narrow) {
    int64_t x = 0;
    int64_t y = 0;
    int64_t z = 0;
    if (__builtin_mul_overflow(wide.x, narrow.x, &x) ||
        __builtin_mul_overflow(wide.y, narrow.y, &y) ||
        __builtin_mul_overflow(wide.z, narrow.z, &z) || __builtin_add_overflow(x, y, &x) ||
        __builtin_add_overflow(x, z, &x))
        return long_dot_sign(wide, narrow);
    return x;
}

int facet_side(const struct facet *facet, struct point at) {
    int64_t side = dot_sign(facet->normal, vector_between(facet->corners[0], at));
    return (side > 0) - (side < 0);
}

static inline bool is_facing(const struct facet *facet, struct point at) {
    int64_t side = dot_sign(facet->normal, vector_between(facet->corners[0], at));
    if (side)
        return side > 0;
    if (facet->normal.y)
        return facet->normal.y > 0;
    return (facet->normal.x ? facet->normal.x : facet->normal.z) > 0;
}

bool facet_is_facing(const struct facet *facet, struct point at) {
    return is_facing(facet, at);
}

static bool goes_through(const struct facet *facet, struct point front, struct point back) {
    struct vector line = vector_between(front, back);
    struct vector first = vector_between(front, facet->corners[0]);
    struct vector second = vector_between(front, facet->corners[1]);
    struct vector third = vector_between(front, facet->corners[2]);
    return dot_sign(vector_cross(third, first), line) <= 0 &&
           dot_sign(vector_cross(first, second), line) <= 0 &&
           dot_sign(vector_cross(second, third), line) <= 0;
}

bool facet_is_crossed_exactly(const struct facet *facet, const struct point ends[2]) {
    bool faces_first = is_facing(facet, ends[0]);
    return faces_first != is_facing(facet, ends[1]) &&
           goes_through(facet, ends[!faces_first], ends[faces_first]);
}

struct point facet_crossing(const struct facet *facet, struct point a, struct point b) {
    struct vector normal = vector_shortened(facet->normal);
    int64_t before = fixed_abs(vector_dot(normal, vector_between(facet->corners[0], a)));
    int64_t after = fixed_abs(vector_dot(normal, vector_between(facet->corners[0], b)));
    return point_between(a, b, before, before + after);
}
