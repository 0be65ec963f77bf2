/* Distances between points, segments and convex quadrilaterals. */
#include "nav/flat/block.h"

static bool is_within(struct point2 a, struct point2 b, int64_t limit_mm) {
    return point2_dot(a, b, b) < limit_mm * limit_mm;
}

bool segment_is_near(struct point2 a, struct point2 b, struct point2 at, int64_t limit_mm) {
    int64_t area = fixed_abs(point2_side(a, b, at));
    if (area > limit_mm * (fixed_abs((int64_t)b.x - a.x) + fixed_abs((int64_t)b.z - a.z)))
        return false;
    int64_t squared = point2_dot(a, b, b);
    int64_t along = point2_dot(a, b, at);
    if (along <= 0 || along >= squared)
        return is_within(along <= 0 ? a : b, at, limit_mm);
    /* The distance is area / length. A rounded length is exact enough only if it is long. */
    if (squared >> 32)
        return area < limit_mm * fixed_sqrt((uint64_t)squared);
    return area * area < limit_mm * limit_mm * squared;
}

static bool block_meets(const struct point2 corners[BLOCK_CORNERS], struct point2 a,
                        struct point2 b) {
    int sides = 0;
    for (size_t i = 0; i < BLOCK_CORNERS; i++) {
        struct point2 next = corners[(i + 1) % BLOCK_CORNERS];
        if (point2_side(corners[i], next, a) < 0 && point2_side(corners[i], next, b) < 0)
            return false;
        int64_t side = point2_side(a, b, corners[i]);
        sides += (side > 0) - (side < 0);
    }
    return fixed_abs(sides) < BLOCK_CORNERS;
}

bool block_is_near(const struct point2 corners[BLOCK_CORNERS], struct point2 a, struct point2 b,
                   int64_t limit_mm) {
    if (block_meets(corners, a, b))
        return true;
    bool is_point = point2_equal(a, b);
    for (size_t i = 0; i < BLOCK_CORNERS; i++) {
        struct point2 next = corners[(i + 1) % BLOCK_CORNERS];
        if (segment_is_near(corners[i], next, a, limit_mm) ||
            (!is_point && (segment_is_near(a, b, corners[i], limit_mm) ||
                           segment_is_near(corners[i], next, b, limit_mm))))
            return true;
    }
    return false;
}

struct point2 block_nearest(const struct block *block, struct point2 to) {
    return block_meets(block->corners, to, to) ? to
                                               : outline_nearest(block->corners, BLOCK_CORNERS, to);
}

static bool have_opposite_signs(int64_t a, int64_t b) {
    return (a < 0 && b > 0) || (a > 0 && b < 0);
}

static bool find_crossing(const struct block *a, const struct block *b, struct point2 *at) {
    for (size_t i = 0; i < (size_t)BLOCK_CORNERS * BLOCK_CORNERS; i++) {
        struct point2 p = a->corners[i / BLOCK_CORNERS];
        struct point2 q = block_corner_after(a, i / BLOCK_CORNERS);
        struct point2 u = b->corners[i % BLOCK_CORNERS];
        struct point2 v = block_corner_after(b, i % BLOCK_CORNERS);
        int64_t before = point2_side(u, v, p);
        int64_t after = point2_side(u, v, q);
        if (have_opposite_signs(before, after) &&
            have_opposite_signs(point2_side(p, q, u), point2_side(p, q, v))) {
            *at = point2_of(point_between(point2_at(p, 0), point2_at(q, 0), fixed_abs(before),
                                          fixed_abs(before - after)));
            return true;
        }
    }
    return false;
}

struct gap block_gap(const struct block *a, const struct block *b) {
    struct gap best = {a->corners[0], b->corners[0]};
    if (find_crossing(a, b, &best.a))
        return (struct gap){best.a, best.a};
    for (size_t i = 0; i < BLOCK_CORNERS; i++) {
        const struct gap gaps[] = {{a->corners[i], block_nearest(b, a->corners[i])},
                                   {block_nearest(a, b->corners[i]), b->corners[i]}};
        for (size_t k = 0; k < COUNT_OF(gaps); k++)
            if (point2_dot(gaps[k].a, gaps[k].b, gaps[k].b) < point2_dot(best.a, best.b, best.b))
                best = gaps[k];
    }
    return best;
}
