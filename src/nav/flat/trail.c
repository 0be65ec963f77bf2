/* Simplifies polylines. */
#include "nav/flat/trail.h"

/* Saving a point is worth this share of the radius in length. */
enum { MERGE_SHARE = 32 };

void trail_add(struct pool *pool, struct trail *trail, struct point2 at) {
    if (!trail->count || !point2_equal(trail->items[trail->count - 1], at))
        VEC_PUSH(pool, trail, at);
}

int64_t trail_length_mm(const struct trail *trail, size_t first, size_t last) {
    int64_t length_mm = 0;
    for (size_t i = first; i < last; i++)
        length_mm += point2_distance(trail->items[i], trail->items[i + 1]);
    return length_mm;
}

void trail_subdivide(struct pool *pool, const struct trail *trail, int64_t most_mm,
                     struct trail *cut) {
    cut->count = 0;
    trail_add(pool, cut, trail->items[0]);
    for (size_t i = 1; i < trail->count; i++) {
        struct point a = point2_at(trail->items[i - 1], 0);
        struct point b = point2_at(trail->items[i], 0);
        int64_t pieces = fixed_div_ceil(point_distance(a, b), most_mm);
        for (int64_t k = 1; k <= pieces; k++)
            trail_add(pool, cut, point2_of(point_between(a, b, k, pieces)));
    }
}

static void drop_needless_bends(struct trail *trail, const struct scene *scene) {
    struct point2 *points = trail->items;
    size_t kept = 1;
    for (size_t i = 1; i < trail->count; i++) {
        while (kept > 1 && scene_is_clear(scene, points[kept - 2], points[i]))
            kept--;
        points[kept++] = points[i];
    }
    trail->count = kept;
}

/* Finds one bend to replace b and c, where the legs on either side of them would meet. */
static bool merge_bends(const struct scene *scene, const struct point2 ends[2], struct point2 b,
                        struct point2 c, struct point2 *merged) {
    if (point2_distance(b, c) > scene->radius_mm)
        return false;
    struct unit in = unit_from_to(ends[0], b);
    struct unit out = unit_from_to(c, ends[1]);
    int64_t sine = unit_sine(in, out);
    if (!sine || unit_cosine(in, out) < UNIT_LEAST_COSINE)
        return false;
    int64_t further_mm = unit_ahead(unit_right(out), b, c) / sine;
    if (further_mm < 0 || further_mm > scene->radius_mm)
        return false;
    /* A millimetre outwards makes up for the rounding. */
    *merged = unit_step(unit_step(b, in, further_mm), unit_right(in), sine > 0 ? 1 : -1);
    int64_t added_mm = further_mm + point2_distance(*merged, c) - point2_distance(b, c);
    return added_mm <= scene->radius_mm / MERGE_SHARE + 2 && scene_has_room(scene, *merged) &&
           scene_is_clear(scene, ends[0], *merged) && scene_is_clear(scene, *merged, ends[1]);
}

void trail_simplify(struct trail *trail, const struct scene *scene) {
    drop_needless_bends(trail, scene);
    struct point2 *points = trail->items;
    size_t kept = 1;
    for (size_t i = 1; i < trail->count; i++) {
        struct point2 merged;
        if (kept > 1 && i + 1 < trail->count &&
            merge_bends(scene, (struct point2[]){points[kept - 2], points[i + 1]}, points[kept - 1],
                        points[i], &merged))
            points[kept - 1] = merged;
        else
            points[kept++] = points[i];
    }
    trail->count = kept;
}
