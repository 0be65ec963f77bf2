/* Points in millimetres: right-handed, Y up. */
#include "base/point.h"

int64_t point_distance(struct point a, struct point b) {
    return fixed_sqrt(point_distance_squared(a, b));
}

int64_t points_length(struct points points) {
    int64_t length = 0;
    for (size_t i = 1; i < points.count; i++)
        length += point_distance(points.items[i - 1], points.items[i]);
    return length;
}

struct point point_between(struct point a, struct point b, int64_t part, int64_t whole) {
    if (part == whole)
        return b;
    return point_make(a.x + fixed_scale((int64_t)b.x - a.x, part, whole),
                      a.y == b.y ? a.y : a.y + fixed_scale((int64_t)b.y - a.y, part, whole),
                      a.z + fixed_scale((int64_t)b.z - a.z, part, whole));
}

int64_t point_heading(struct point a, struct point b, int64_t otherwise) {
    if (a.x == b.x && a.z == b.z)
        return otherwise;
    return fixed_heading((int64_t)b.x - a.x, (int64_t)b.z - a.z);
}

struct point point_offset(struct point origin, int64_t facing, struct point offset) {
    int64_t sine = 0;
    int64_t cosine = 0;
    fixed_direction(facing, &sine, &cosine);
    return point_make(origin.x + fixed_scale(offset.x * cosine + offset.z * sine, 1, UNIT_LENGTH),
                      (int64_t)origin.y + offset.y,
                      origin.z + fixed_scale(offset.z * cosine - offset.x * sine, 1, UNIT_LENGTH));
}
