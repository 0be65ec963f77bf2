/* The geometry of one solid. */
#include "world/solid.h"

enum { CORNERS = 4, WHOLE = 1 << 30 };

void solid_prepare(struct solid *solid) {
    int32_t left = -(solid->size.x / 2);
    int32_t back = -(solid->size.z / 2);
    int32_t right = left + solid->size.x;
    int32_t front = back + solid->size.z;
    const struct point local[CORNERS] = {
        {left, 0, back}, {right, 0, back}, {right, 0, front}, {left, 0, front}};
    for (size_t i = 0; i < CORNERS; i++)
        solid->corners[i] = point2_of(point_offset(solid->at, solid->facing, local[i]));
    solid->bounds = rectangle_around(solid->corners, CORNERS);
    solid->y = (struct extent){solid->at.y, solid->at.y + solid->size.y};
}

static struct point2 corner_after(const struct solid *solid, size_t i) {
    return solid->corners[(i + 1) % CORNERS];
}

static bool covers(const struct solid *solid, struct point2 at) {
    if (!extent_holds(solid->bounds.x, at.x) || !extent_holds(solid->bounds.z, at.z))
        return false;
    for (size_t i = 0; i < CORNERS; i++)
        if (point2_side(solid->corners[i], corner_after(solid, i), at) < 0)
            return false;
    return true;
}

struct point2 solid_nearest(const struct solid *solid, struct point2 to) {
    return covers(solid, to) ? to : outline_nearest(solid->corners, CORNERS, to);
}

int64_t solid_distance_mm(const struct solid *solid, struct point2 at) {
    int64_t distance_mm = point2_distance(at, outline_nearest(solid->corners, CORNERS, at));
    return covers(solid, at) ? -distance_mm : distance_mm;
}

/* A part of a segment, in units of 1 / WHOLE of its length. */
struct stretch {
    int64_t from, to;
};

/* Keeps the part where a linear function, given at the segment's ends, is not negative. */
static bool keep_inside(struct stretch *stretch, int64_t at_a, int64_t at_b) {
    if (at_a < 0 && at_b < 0)
        return false;
    if (at_a < 0)
        stretch->from = fixed_max(stretch->from, fixed_scale(WHOLE, -at_a, at_b - at_a));
    if (at_b < 0)
        stretch->to = fixed_min(stretch->to, fixed_scale(WHOLE, at_a, at_a - at_b));
    return stretch->from <= stretch->to;
}

static bool keep_over_footprint(struct stretch *stretch, const struct solid *solid, struct point2 a,
                                struct point2 b) {
    for (size_t i = 0; i < CORNERS; i++)
        if (!keep_inside(stretch, point2_side(solid->corners[i], corner_after(solid, i), a),
                         point2_side(solid->corners[i], corner_after(solid, i), b)))
            return false;
    return true;
}

int64_t solid_segment_distance_mm(const struct solid *solid, struct point2 a, struct point2 b) {
    if (keep_over_footprint(&(struct stretch){0, WHOLE}, solid, a, b))
        return 0;
    int64_t least = fixed_min(solid_distance_mm(solid, a), solid_distance_mm(solid, b));
    for (size_t i = 0; i < CORNERS; i++)
        least = fixed_min(
            least, point2_distance(solid->corners[i], point2_nearest(a, b, solid->corners[i])));
    return least;
}

bool solid_is_level_with(const struct solid *solid, int32_t feet_y, int32_t height_mm) {
    return solid->y.greatest > feet_y + SOLID_TOUCH_MM &&
           solid->y.least < feet_y + height_mm - SOLID_TOUCH_MM;
}

bool solid_blocks_leg(const struct solid *solid, struct point a, struct point b, int32_t radius_mm,
                      int32_t height_mm) {
    const struct point2 ends[] = {point2_of(a), point2_of(b)};
    int32_t low = (int32_t)fixed_min(a.y, b.y);
    return rectangle_meets(rectangle_grown(solid->bounds, radius_mm), rectangle_around(ends, 2)) &&
           solid_is_level_with(solid, low, (int32_t)fixed_max(a.y, b.y) - low + height_mm) &&
           solid_segment_distance_mm(solid, ends[0], ends[1]) <=
               fixed_max(radius_mm - SOLID_TOUCH_MM, 0);
}

bool solid_stops(const struct solid *solid, struct point a, struct point b, int64_t *enter_mm) {
    struct stretch inside = {0, WHOLE};
    if (!keep_inside(&inside, (int64_t)a.y - solid->y.least, (int64_t)b.y - solid->y.least) ||
        !keep_inside(&inside, (int64_t)solid->y.greatest - a.y, (int64_t)solid->y.greatest - b.y) ||
        !keep_over_footprint(&inside, solid, point2_of(a), point2_of(b)) || inside.to == 0 ||
        inside.from == WHOLE)
        return false;
    if (enter_mm)
        *enter_mm = fixed_scale(point_distance(a, b), inside.from, WHOLE);
    return true;
}

/* Returns whether all of `other` is outside one edge of `solid`, or nearly so. */
static bool has_parting_edge(const struct solid *solid, const struct solid *other) {
    for (size_t i = 0; i < CORNERS; i++) {
        int64_t deepest = INT64_MIN;
        for (size_t j = 0; j < CORNERS; j++)
            deepest = fixed_max(
                deepest, point2_side(solid->corners[i], corner_after(solid, i), other->corners[j]));
        if (deepest <= SOLID_TOUCH_MM * point2_distance(solid->corners[i], corner_after(solid, i)))
            return true;
    }
    return false;
}

bool solids_overlap(const struct solid *a, const struct solid *b) {
    return solid_is_level_with(a, b->y.least, b->size.y) && rectangle_meets(a->bounds, b->bounds) &&
           !has_parting_edge(a, b) && !has_parting_edge(b, a);
}

int solid_order(const struct solid *a, const struct solid *b) {
    if (!point_equal(a->at, b->at))
        return point_order(a->at, b->at);
    return a->facing == b->facing ? point_order(a->size, b->size) : a->facing < b->facing ? -1 : 1;
}

bool solid_is_same(const struct solid *a, const struct solid *b) {
    return a && b ? !solid_order(a, b) && a->blocks == b->blocks : a == b;
}
