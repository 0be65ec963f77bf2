/* Picks the nearest or a random point that a walker can reach, on a grid or on open ground. */
#include "nav/flat/planner.h"
#include "nav/grid/reachable.h"

static bool find_area(struct flat_planner *planner, struct point from, struct point centre,
                      int64_t radius_mm, struct reachable *area) {
    uint32_t island = flat_island(planner, from);
    *area = (struct reachable){planner->grid,
                               cell_planner_islands(planner->cells),
                               island - 1,
                               {centre.x, 0, centre.z},
                               fixed_clamp(radius_mm, 0, REACHABLE_ANY_MM)};
    return island;
}

uint32_t flat_island(struct flat_planner *planner, struct point at) {
    struct error error;
    struct grid_point spot;
    if (!planner->grid)
        return world_on_floor(planner->world, at);
    world_way_out(planner->world, at, &at);
    if (flat_planner_refresh(planner, &error) || !grid_find_floor(planner->grid, at, &spot))
        return 0;
    return islands_at(cell_planner_islands(planner->cells), spot.cell) + 1;
}

/* Moves a point of the area away from the walls, unless that takes it out of the area. */
static struct point with_room(const struct flat_planner *planner, const struct reachable *area,
                              struct point at) {
    struct grid_point spot;
    int32_t radius_mm = (int32_t)fixed_min(planner->radius_mm, planner->grid->cell_mm / 2);
    grid_find_floor(planner->grid, at, &spot);
    struct point moved = point2_at(rounding_room_in_cell(planner->scene.walls, spot, radius_mm), 0);
    return point_distance(area->centre, moved) < area->radius_mm ? moved : at;
}

bool flat_nearest_reachable(struct flat_planner *planner, struct point from, struct point to,
                            int64_t within_mm, struct point *at) {
    *at = world_on_floor(planner->world, to) ? to : (struct point){to.x, 0, to.z};
    if (!planner->grid)
        return world_on_floor(planner->world, from);
    struct reachable area;
    struct grid_point spot;
    if (!find_area(planner, from, to, within_mm, &area))
        return false;
    if (grid_find_floor(planner->grid, *at, &spot) &&
        islands_at(area.islands, spot.cell) == area.island)
        return true;
    if (!reachable_nearest(&area, at))
        return false;
    *at = with_room(planner, &area, *at);
    return true;
}

bool flat_random_reachable(struct flat_planner *planner, struct point from, int64_t within_mm,
                           struct random *random, struct point *at) {
    if (!planner->grid) {
        *at = level_random_around(from, within_mm ? within_mm : LEVEL_OPEN_GROUND_REACH_MM, random);
        return world_on_floor(planner->world, from);
    }
    struct reachable area;
    world_way_out(planner->world, from, &from);
    if (!find_area(planner, from, from, within_mm ? within_mm : REACHABLE_ANY_MM, &area))
        return false;
    for (int i = 0; i < 16; i++) {
        struct point drawn = reachable_random(&area, random);
        *at = with_room(planner, &area, drawn);
        if (point_equal(*at, drawn))
            break;
    }
    return true;
}
