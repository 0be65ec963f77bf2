/* Finds the necks near a point, by trying every pair of the cell corners on the walls around it. */
#include "nav/grid/necks.h"

static uint64_t squared(int64_t length) {
    return (uint64_t)(length * length);
}

static struct point from_centre(const struct necks *necks, int64_t twice_x, int64_t twice_z) {
    return point_make(twice_x - INT64_C(2) * necks->centre.x, 0,
                      twice_z - INT64_C(2) * necks->centre.z);
}

/* Returns whether the low corner of a cell touches both wall and floor. */
static bool is_on_face(const struct obstacles *walls, int32_t column, int32_t row) {
    int blocked = 0;
    for (int i = 0; i < 4; i++)
        blocked += obstacles_at(walls, column - i % 2, row - i / 2);
    return blocked % 4;
}

/* Returns false, at once, if a point is nearer than `beyond_mm`. */
static bool find_wall_points(struct necks *necks, int64_t beyond_mm, int64_t within_mm) {
    const struct bitmap *rows = &necks->walls->rows;
    int64_t size = necks->walls->cell_mm;
    struct point centre = necks->centre;
    int64_t last_row = fixed_min((centre.z + within_mm) / size, rows->lines);
    necks->wall_points.count = 0;
    for (int32_t row = (int32_t)fixed_max(fixed_div_ceil(centre.z - within_mm, size), 0);
         row <= last_row; row++) {
        int64_t half_mm = fixed_sqrt(squared(within_mm) - squared(row * size - centre.z));
        int64_t last = fixed_min((centre.x + half_mm) / size, rows->places);
        for (int32_t column = (int32_t)fixed_max(fixed_div_ceil(centre.x - half_mm, size), 0);
             column <= last; column++) {
            int64_t wall = fixed_min(bitmap_next(rows, row - 1, column - 1),
                                     bitmap_next(rows, row, column - 1));
            column = (int32_t)fixed_max(column, wall);
            if (column > last || !is_on_face(necks->walls, column, row))
                continue;
            struct point at = from_centre(necks, 2 * size * column, 2 * size * row);
            if (point_distance_squared(at, (struct point){0}) < squared(2 * beyond_mm))
                return false;
            VEC_PUSH(necks->pool, &necks->wall_points, at);
        }
    }
    return true;
}

bool necks_find(struct necks *necks, struct point centre, int64_t radius_mm, int64_t reach_mm) {
    necks->centre = centre;
    necks->found.count = 0;
    /* Both ends are a radius from the centre, so a neck can be near it only near its own middle. */
    if (!find_wall_points(necks, fixed_max(radius_mm - reach_mm, 0), radius_mm + 2 * reach_mm))
        return false;
    const struct point *points = necks->wall_points.items;
    for (size_t i = 0; i < necks->wall_points.count; i++) {
        for (size_t k = 0; k < i; k++) {
            struct point opposite = {-points[k].x, 0, -points[k].z};
            if (point_distance_squared(points[i], points[k]) < squared(4 * radius_mm) &&
                point_distance_squared(points[i], opposite) <= squared(8 * reach_mm))
                VEC_PUSH(necks->pool, &necks->found, (struct neck){{points[i], points[k]}});
        }
    }
    return true;
}

/* Returns -1, 0 or 1 for the side of the line from a to b that a point is on. */
static int side_of(struct point a, struct point b, struct point at) {
    int64_t cross = (int64_t)(b.x - a.x) * (at.z - a.z) - (int64_t)(b.z - a.z) * (at.x - a.x);
    return (cross > 0) - (cross < 0);
}

bool necks_part(const struct necks *necks, int64_t twice_x, int64_t twice_z) {
    const struct point centre = {0};
    struct point place = from_centre(necks, twice_x, twice_z);
    for (size_t i = 0; i < necks->found.count; i++) {
        const struct point *ends = necks->found.items[i].ends;
        if (side_of(ends[0], ends[1], centre) * side_of(ends[0], ends[1], place) < 0 &&
            side_of(centre, place, ends[0]) * side_of(centre, place, ends[1]) <= 0)
            return true;
    }
    return false;
}
