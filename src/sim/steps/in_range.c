/* Tests one line, which is as level as it can be at the height of a walker's chest. */
#include "sim/steps/in_range.h"

#include "world/solid.h"

enum {
    ABOVE_SURFACE_MM = 50, /* clear of whatever the target stands on */
    EXIT_STEP_MM = 20,
    MOST_EXIT_STEPS = 256,
};

int64_t range_from_body_mm(const struct world *world, struct point feet, struct point target) {
    int64_t head = (int64_t)feet.y + level_walker_height_mm(world_level(world));
    return point_distance(point_make(feet.x, fixed_clamp(target.y, feet.y, head), feet.z), target);
}

/* Returns the first point from `from` to `to` that is not inside a wall. */
static struct point out_of_wall(const struct world *world, struct point from, struct point to) {
    int64_t length_mm = point_distance(from, to);
    int64_t step_mm = fixed_max(EXIT_STEP_MM, length_mm / MOST_EXIT_STEPS);
    for (int64_t mm = 0; mm < length_mm; mm += step_mm)
        if (!world_in_wall(world, point_between(from, to, mm, length_mm)))
            return point_between(from, to, mm ? fixed_min(mm + EXIT_STEP_MM, length_mm) : 0,
                                 length_mm);
    return to;
}

static bool has_door_between(const struct world *world, struct point feet, struct point target) {
    for (struct door_crossing met = {.leave_mm = -1};
         world_next_door(world, feet, target, met.leave_mm, &met);)
        if (!world_door(world, met.door)->open && met.door != world_door_at(world, feet) &&
            met.door != world_door_at(world, target))
            return true;
    return false;
}

struct line {
    struct point chest, target;
};

static bool stops_line(void *context, const struct solid *solid) {
    const struct line *line = context;
    return solid_distance_mm(solid, point2_of(line->target)) > SOLID_TOUCH_MM &&
           solid_distance_mm(solid, point2_of(line->chest)) > SOLID_TOUCH_MM &&
           solid_stops(solid, line->chest, line->target, NULL);
}

bool range_is_clear(const struct world *world, struct point feet, struct point target) {
    int64_t chest_mm = level_walker_height_mm(world_level(world)) * INT64_C(3) / 4;
    struct line line = {.chest = point_make(feet.x, feet.y + chest_mm, feet.z)};
    int64_t least_y = (int64_t)target.y + ABOVE_SURFACE_MM;
    line.target =
        point_make(target.x, fixed_clamp(line.chest.y, least_y, least_y + chest_mm), target.z);
    if (has_door_between(world, feet, point_make(target.x, line.target.y - chest_mm, target.z)) ||
        world_solids_along(world, point2_of(feet), point2_of(target), 0, BLOCKS_WALKERS, stops_line,
                           &line))
        return false;
    return rays_clear(world, line.chest, line.target, RAY_WALLS) ||
           (world_in_wall(world, line.target) &&
            rays_clear(world, line.chest, out_of_wall(world, line.target, line.chest), RAY_WALLS));
}
