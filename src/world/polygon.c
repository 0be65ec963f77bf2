/* Convex polygons cut from a mesh's triangles. */
#include "world/polygon.h"

#include <string.h>

static void add_corner(struct polygon *polygon, struct point at) {
    int32_t *corner = polygon->corners[polygon->count++];
    corner[AXIS_X] = at.x;
    corner[AXIS_Y] = at.y;
    corner[AXIS_Z] = at.z;
}

static struct point corner_of(const struct polygon *polygon, size_t index) {
    const int32_t *corner = polygon->corners[index < polygon->count ? index : 0];
    return (struct point){corner[AXIS_X], corner[AXIS_Y], corner[AXIS_Z]};
}

void polygon_of_triangle(const struct mesh *mesh, size_t triangle, struct polygon *polygon) {
    polygon->count = 0;
    for (size_t i = 0; i < 3; i++)
        add_corner(polygon, mesh->vertices.items[mesh->triangles[triangle].corners[i]]);
}

void polygon_of_door(const struct doorway *door, size_t face, struct polygon *polygon) {
    polygon->count = 0;
    for (size_t i = 0; i < 4; i++) {
        size_t post = (face + (i == 1 || i == 2)) % DOOR_FACE_COUNT;
        struct point offset = {(post == 1 || post == 2 ? 1 : -1) * (door->width_mm + 1) / 2,
                               i < 2 ? 0 : door->height_mm,
                               (post < 2 ? -1 : 1) * (door->thickness_mm + 1) / 2};
        add_corner(polygon, point_offset(door->at, door->facing, offset));
    }
}

void polygon_over_line(struct point a, struct point b, struct extent heights,
                       struct polygon *polygon) {
    polygon->count = 0;
    for (size_t i = 0; i < 4; i++) {
        struct point corner = i == 1 || i == 2 ? b : a;
        corner.y += i < 2 ? heights.least : heights.greatest;
        add_corner(polygon, corner);
    }
}

void polygon_edge(const struct polygon *polygon, size_t index, struct point ends[2]) {
    ends[0] = corner_of(polygon, index);
    ends[1] = corner_of(polygon, index + 1);
}

/* Keeps what is at `limit` or beyond it in the direction of `sign`. A cut is worked out from the
 * inner corner, so that it is the same in both of the polygons that share an edge. */
static void cut(const struct polygon *polygon, enum axis axis, int64_t limit, int64_t sign,
                struct polygon *part) {
    part->count = 0;
    for (size_t i = 0; i < polygon->count && part->count + 2 <= POLYGON_CORNER_LIMIT; i++) {
        const int32_t *a = polygon->corners[i];
        const int32_t *b = polygon->corners[i + 1 < polygon->count ? i + 1 : 0];
        int64_t a_depth = (a[axis] - limit) * sign;
        int64_t b_depth = (b[axis] - limit) * sign;
        if (a_depth >= 0)
            memcpy(part->corners[part->count++], a, sizeof part->corners[0]);
        if (!(a_depth > 0 && b_depth < 0) && !(a_depth < 0 && b_depth > 0))
            continue;
        const int32_t *inner = a_depth > 0 ? a : b;
        const int32_t *outer = a_depth > 0 ? b : a;
        int64_t depth = fixed_max(a_depth, b_depth);
        int64_t whole = fixed_abs(a_depth - b_depth);
        int32_t *corner = part->corners[part->count++];
        for (size_t j = 0; j < 3; j++) {
            int64_t span = outer[j] - inner[j];
            int64_t half = span < 0 ? -whole / 2 : whole / 2;
            corner[j] = j == axis ? (int32_t)limit
                        : span    ? (int32_t)(inner[j] + (span * depth + half) / whole)
                                  : inner[j];
        }
    }
}

bool polygon_clip(const struct polygon *polygon, enum axis axis, int64_t least, int64_t greatest,
                  struct polygon *part) {
    struct polygon half;
    cut(polygon, axis, least, 1, &half);
    cut(&half, axis, greatest, -1, part);
    return part->count;
}

struct extent polygon_extent(const struct polygon *polygon, enum axis axis) {
    struct extent extent = {INT32_MAX, INT32_MIN};
    for (size_t i = 0; i < polygon->count; i++) {
        extent.least = (int32_t)fixed_min(extent.least, polygon->corners[i][axis]);
        extent.greatest = (int32_t)fixed_max(extent.greatest, polygon->corners[i][axis]);
    }
    return extent;
}

bool polygon_is_near(const struct polygon *polygon, struct point at, int64_t reach_mm) {
    for (size_t i = 0; i < polygon->count; i++) {
        struct point a = corner_of(polygon, i);
        struct point b = corner_of(polygon, i + 1);
        a.y = b.y = at.y;
        if (point_distance_squared(a, at) < (uint64_t)(reach_mm * reach_mm))
            return true;
        int64_t along = (int64_t)(at.x - a.x) * (b.x - a.x) + (int64_t)(at.z - a.z) * (b.z - a.z);
        int64_t squared = (int64_t)point_distance_squared(a, b);
        if (along > 0 && along < squared &&
            fixed_abs(point_side(a, b, at)) < reach_mm * fixed_sqrt((uint64_t)squared))
            return true;
    }
    return false;
}

/* (b - a) x (c - a) . (d - a) */
static int64_t volume(struct point a, struct point b, struct point c, struct point d) {
    int64_t x = (int64_t)(b.y - a.y) * (c.z - a.z) - (int64_t)(b.z - a.z) * (c.y - a.y);
    int64_t z = (int64_t)(b.x - a.x) * (c.y - a.y) - (int64_t)(b.y - a.y) * (c.x - a.x);
    return x * (d.x - a.x) - point_side(a, b, c) * (d.y - a.y) + z * (d.z - a.z);
}

int32_t polygon_height(const struct polygon *triangle, int64_t x, int64_t z) {
    struct point a = corner_of(triangle, 0);
    struct point b = corner_of(triangle, 1);
    struct point c = corner_of(triangle, 2);
    int64_t area = point_side(a, b, c);
    ENSURE(fixed_abs(area) > 0);
    int64_t rise = volume(a, b, c, (struct point){(int32_t)x, a.y, (int32_t)z});
    rise = fixed_div_floor((area < 0 ? -rise : rise) + fixed_abs(area) / 2, fixed_abs(area));
    return (int32_t)fixed_clamp(a.y + rise, fixed_min(a.y, fixed_min(b.y, c.y)),
                                fixed_max(a.y, fixed_max(b.y, c.y)));
}

bool polygon_covers(const struct polygon *triangle, struct point at) {
    bool left = false;
    bool right = false;
    for (size_t i = 0; i < 3; i++) {
        int64_t side = point_side(corner_of(triangle, i), corner_of(triangle, i + 1), at);
        left |= side > 0;
        right |= side < 0;
    }
    return left != right;
}

bool polygon_pierced(const struct polygon *polygon, struct point a, struct point b,
                     struct point *at) {
    int64_t from = volume(corner_of(polygon, 0), corner_of(polygon, 1), corner_of(polygon, 2), a);
    int64_t to = volume(corner_of(polygon, 0), corner_of(polygon, 1), corner_of(polygon, 2), b);
    if (!from || (to && (from < 0) == (to < 0)))
        return false;
    bool left = false;
    bool right = false;
    for (size_t i = 0; i < polygon->count; i++) {
        int64_t side = volume(a, b, corner_of(polygon, i), corner_of(polygon, i + 1));
        left |= side > 0;
        right |= side < 0;
    }
    *at = point_between(a, b, fixed_abs(from), fixed_abs(from - to));
    return !(left && right);
}
