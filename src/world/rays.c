/* Casts rays. On a grid, the first hit is found by bisection. */
#include "world/grid.h"
#include "world/mesh/collider.h"
#include "world/screen.h"

enum stopping_doors { NO_DOORS, CLOSED_DOORS, ALL_DOORS };

struct ray_cast {
    const struct world *world;
    struct collider collider;
    struct point a, b;
    enum stopping_doors doors;
    uint64_t nearest_squared;
};

static bool is_stopped_by(void *context, const struct facet *facet) {
    const struct ray_cast *cast = context;
    if (facet->door && (cast->doors == NO_DOORS || (cast->doors == CLOSED_DOORS &&
                                                    world_door(cast->world, facet->door)->open)))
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

static bool meets_door(const struct world *world, struct point a, struct point b,
                       enum stopping_doors doors) {
    return doors == ALL_DOORS ? world_next_door(world, a, b, -1, &(struct door_crossing){0})
                              : world_meets_closed_door(world, a, b);
}

static bool is_clear_on_grid(const struct world *world, struct point a, struct point b,
                             enum stopping_doors doors) {
    const struct grid *grid = world_grid(world);
    struct grid_point from;
    struct grid_point to;
    return grid_find_air(grid, a, &from) && grid_find_air(grid, b, &to) &&
           obstacles_clear(&grid->to_sound, from.at, to.at) &&
           (doors == NO_DOORS || !grid->door_count || !meets_door(world, from.at, to.at, doors));
}

static bool is_clear(const struct world *world, struct point a, struct point b,
                     enum stopping_doors doors) {
    if (world_grid(world))
        return is_clear_on_grid(world, a, b, doors);
    struct ray_cast cast = {world, collider_of(world), a, b, doors, 0};
    if (cast.collider.tree)
        return !facet_tree_along(cast.collider.tree, a, b, is_stopped_by, &cast);
    return !world_in_wall(world, a) && !world_in_wall(world, b);
}

static bool first_hit(const struct world *world, struct point a, struct point b,
                      enum stopping_doors doors, int64_t *distance_mm) {
    struct ray_cast cast = {world, collider_of(world), a, b, doors, UINT64_MAX};
    if (cast.collider.tree) {
        facet_tree_along(cast.collider.tree, a, b, keep_nearest, &cast);
        *distance_mm = cast.nearest_squared == UINT64_MAX ? 0 : fixed_sqrt(cast.nearest_squared);
        return cast.nearest_squared != UINT64_MAX;
    }
    *distance_mm = 0;
    if (is_clear(world, a, b, doors))
        return false;
    int64_t whole = point_distance(a, b);
    for (int64_t stopped = whole; stopped - *distance_mm > 1;) {
        int64_t middle = (*distance_mm + stopped) / 2;
        *(is_clear(world, a, point_between(a, b, middle, whole), doors) ? distance_mm : &stopped) =
            middle;
    }
    return true;
}

bool rays_clear(const struct world *world, struct point a, struct point b, enum ray_stops stops) {
    return is_clear(world, a, b, stops == RAY_WALLS ? NO_DOORS : CLOSED_DOORS);
}

bool rays_first_hit(const struct world *world, struct point a, struct point b, enum ray_stops stops,
                    int64_t *distance_mm) {
    return first_hit(world, a, b, stops == RAY_WALLS ? NO_DOORS : CLOSED_DOORS, distance_mm);
}

bool sound_rays_clear(const struct sound_rays *rays, struct point a, struct point b) {
    return is_clear(rays->screens.world, a, b, rays->shuts_doors ? ALL_DOORS : CLOSED_DOORS) &&
           !screens_stop(&rays->screens, a, b);
}

bool sound_rays_first_hit_level(const struct sound_rays *rays, struct point a, struct point b,
                                int64_t *distance_mm) {
    return first_hit(rays->screens.world, a, b, rays->shuts_doors ? ALL_DOORS : CLOSED_DOORS,
                     distance_mm);
}

bool sound_rays_first_hit(const struct sound_rays *rays, struct point a, struct point b,
                          int64_t *distance_mm) {
    bool hits_level = sound_rays_first_hit_level(rays, a, b, distance_mm);
    int64_t screen_mm = 0;
    if (!screens_first_hit(&rays->screens, a, b, &screen_mm))
        return hits_level;
    *distance_mm = hits_level ? fixed_min(*distance_mm, screen_mm) : screen_mm;
    return true;
}
