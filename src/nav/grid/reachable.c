/* Picks the nearest or a random point on a walker's own island of a grid. */
#include "nav/grid/reachable.h"

enum { QUICK_TRIES = 24, THOROUGH_TRIES = 24 };

static uint64_t radius_squared(const struct reachable *area) {
    return (uint64_t)(area->radius_mm * area->radius_mm);
}

static bool is_inside(const struct reachable *area, struct point at) {
    struct grid_point spot;
    return point_distance_squared(area->centre, at) <= radius_squared(area) &&
           grid_find_floor(area->grid, at, &spot) && point_equal(spot.at, at) &&
           islands_at(area->islands, spot.cell) == area->island;
}

/* Returns the cells that the area may touch. */
static struct cell_box box_of(const struct reachable *area) {
    struct cell_box box = islands_bounds(area->islands, area->island);
    int64_t size = area->grid->cell_mm;
    int64_t radius = area->radius_mm + 1;
    box.low.column = (int32_t)fixed_max(box.low.column, (area->centre.x - radius) / size);
    box.low.row = (int32_t)fixed_max(box.low.row, (area->centre.z - radius) / size);
    box.high.column = (int32_t)fixed_min(box.high.column, (area->centre.x + radius) / size);
    box.high.row = (int32_t)fixed_min(box.high.row, (area->centre.z + radius) / size);
    return box;
}

static struct run_scan scan_start(const struct reachable *area) {
    return islands_scan(area->islands, area->island, box_of(area));
}

bool reachable_nearest(const struct reachable *area, struct point *at) {
    int64_t size = area->grid->cell_mm;
    uint64_t least = UINT64_MAX;
    for (struct run_scan scan = scan_start(area); islands_scan_next(&scan);) {
        int64_t x = scan.first.column * size;
        int64_t z = scan.first.row * size;
        struct point near = point_make(fixed_clamp(area->centre.x, x, x + scan.length * size), 0,
                                       fixed_clamp(area->centre.z, z, z + size));
        if (point_distance_squared(area->centre, near) >= least)
            continue;
        /* A pinch may belong to another island. */
        if (!is_inside(area, near))
            near.z--;
        if (is_inside(area, near)) {
            least = point_distance_squared(area->centre, near);
            *at = near;
        }
    }
    return least < UINT64_MAX;
}

static struct point anywhere_in_box(const struct reachable *area, struct random *random) {
    struct cell_box box = box_of(area);
    int64_t size = area->grid->cell_mm;
    int64_t radius = area->radius_mm + OBSTACLES_TOLERANCE_MM;
    int64_t x = random_between(random, fixed_max(box.low.column * size, area->centre.x - radius),
                               fixed_min((box.high.column + 1) * size, area->centre.x + radius));
    int64_t z = random_between(random, fixed_max(box.low.row * size, area->centre.z - radius),
                               fixed_min((box.high.row + 1) * size, area->centre.z + radius));
    return point_make(x, 0, z);
}

static struct point in_nth_cell(const struct reachable *area, int64_t nth, struct random *random) {
    struct run_scan scan = scan_start(area);
    while (islands_scan_next(&scan) && nth >= scan.length)
        nth -= scan.length;
    scan.first.column += (int32_t)nth;
    return grid_random_in_cell(area->grid, scan.first, random);
}

struct point reachable_random(const struct reachable *area, struct random *random) {
    for (int i = 0; i < QUICK_TRIES; i++) {
        struct point at = anywhere_in_box(area, random);
        if (is_inside(area, at))
            return at;
    }
    /* The island fills little of the box, so pick among its own cells. */
    int64_t cells = 0;
    for (struct run_scan scan = scan_start(area); islands_scan_next(&scan);)
        cells += scan.length;
    for (int i = 0; i < THOROUGH_TRIES && cells; i++) {
        struct point at = in_nth_cell(area, random_between(random, 0, cells - 1), random);
        if (is_inside(area, at))
            return at;
    }
    return area->centre;
}
