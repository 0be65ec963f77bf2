/* Casts rays. On a grid, the first hit is found by bisection. */
#include "world/grid.h"
#include "world/mesh/collider.h"

struct ray_cast {
    const struct world *world;
    struct collider collider;
    struct point a, b;
    enum ray_stops stops;
    uint64_t nearest_squared;
};

static bool is_stopped_by(void *context, const struct facet *facet) {
    const struct ray_cast *cast = context;
    if (facet->door && (cast->stops == RAY_WALLS || world_door(cast->world, facet->door)->open))
        return false;
    return facet_side(facet, cast->a) && facet_side(facet, cast->b) &&
           collider_is_intact(&cast->collider, facet, cast->a, cast->b);
}

static bool keep_nearest(void *context, const struct facet *facet) {
    struct ray_cast *cast = context;
    if (is_stopped_by(cast, facet)) {
        uint64_t squared = point_distance_squared(cast->a, facet_crossing(facet, cast->a, cast->b));
        cast->nearest_squared = squared < cast->nearest_squared ? squared : cast->nearest_squared;
    }
    return false;
}

static bool is_clear_on_grid(const struct world *world, struct point a, struct point b,
                             enum ray_stops stops) {
    const struct grid *grid = world_grid(world);
    struct grid_point from;
    struct grid_point to;
    return grid_find_air(grid, a, &from) && grid_find_air(grid, b, &to) &&
           obstacles_clear(&grid->to_sound, from.at, to.at) &&
           (stops == RAY_WALLS || !grid->door_count ||
            !world_meets_closed_door(world, from.at, to.at));
}

bool rays_clear(const struct world *world, struct point a, struct point b, enum ray_stops stops) {
    if (world_grid(world))
        return is_clear_on_grid(world, a, b, stops);
    struct ray_cast cast = {world, collider_of(world), a, b, stops, 0};
    if (cast.collider.tree)
        return !facet_tree_along(cast.collider.tree, a, b, is_stopped_by, &cast);
    return !world_in_wall(world, a) && !world_in_wall(world, b);
}

bool rays_first_hit(const struct world *world, struct point a, struct point b, enum ray_stops stops,
                    int64_t *distance_mm) {
    struct ray_cast cast = {world, collider_of(world), a, b, stops, UINT64_MAX};
    if (cast.collider.tree) {
        facet_tree_along(cast.collider.tree, a, b, keep_nearest, &cast);
        *distance_mm = cast.nearest_squared == UINT64_MAX ? 0 : fixed_sqrt(cast.nearest_squared);
        return cast.nearest_squared != UINT64_MAX;
    }
    *distance_mm = 0;
    if (rays_clear(world, a, b, stops))
        return false;
    int64_t whole = point_distance(a, b);
    for (int64_t stopped = whole; stopped - *distance_mm > 1;) {
        int64_t middle = (*distance_mm + stopped) / 2;
        *(rays_clear(world, a, point_between(a, b, middle, whole), stops) ? distance_mm
                                                                          : &stopped) = middle;
    }
    return true;
}
