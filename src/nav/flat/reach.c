/* Picks the nearest or a random point that a walker can reach, on a grid or on open ground. The
 * grid's islands give the answer if there are only walls and the body fits one cell. Otherwise
 * each candidate is tested by looking for a path to it. */
#include "nav/flat/planner.h"
#include "nav/grid/reachable.h"

enum {
    /* A random point is drawn this often, and then from a circle half as large. */
    DRAWS_A_CIRCLE = 24,
    /* After a ring with this many spots out of reach, it pays to find out how far the walker can go
       at all. */
    MANY_SPOTS = 2000,
    ROUNDING_MM = 2,
};

struct choice {
    struct flat_planner *planner;
    struct point from, to;
    int64_t within_mm;
    struct random *random;
    struct point at;
    bool found;
};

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

static struct reachable island_around(const struct flat_planner *planner, struct point centre,
                                      int64_t radius_mm) {
    const struct islands *islands = cell_planner_islands(planner->cells);
    return (struct reachable){planner->grid,
                              islands,
                              islands_at(islands, planner->start.floor.cell),
                              {centre.x, 0, centre.z},
                              fixed_clamp(radius_mm, 0, REACHABLE_ANY_MM)};
}

/* Returns a rectangle round all that the start can reach, as far as is known yet. */
static struct rectangle reachable_bounds(struct flat_planner *planner) {
    const struct trail *footholds = &planner->start.footholds;
    struct rectangle bounds = {EXTENT_EMPTY, EXTENT_EMPTY};
    end_complete(&planner->start, &planner->end_spots);
    for (size_t i = 0; i < footholds->count; i++)
        bounds = rectangle_union(bounds, detours_bounds(&planner->detours, footholds->items[i]));
    if (!planner->grid)
        return bounds;
    const struct reachable area = island_around(planner, planner->start.floor.at, 0);
    const struct cell_box box = islands_bounds(area.islands, area.island);
    const int32_t size = planner->grid->cell_mm;
    struct extent x = {box.low.column * size, (box.high.column + 1) * size};
    struct extent z = {box.low.row * size, (box.high.row + 1) * size};
    return (struct rectangle){extent_common(bounds.x, x), extent_common(bounds.z, z)};
}

/* Returns the greatest distance from a point to a rectangle's corners, or 0 if it is empty. */
static int64_t farthest_in(struct rectangle area, struct point2 from) {
    if (area.x.least > area.x.greatest || area.z.least > area.z.greatest)
        return 0;
    struct point2 corner = {from.x < extent_middle(area.x) ? area.x.greatest : area.x.least,
                            from.z < extent_middle(area.z) ? area.z.greatest : area.z.least};
    return point2_distance(from, corner);
}

/* ---- The nearest point */

/* Takes a spot if it can be reached. For one that is a little too far from the centre, takes the
 * point in reach that is nearest to it: the walker then ends nearer to something than its radius.
 */
static bool take_spot(struct choice *choice, struct point2 spot) {
    const struct point centre = {choice->to.x, 0, choice->to.z};
    choice->at = point2_at(spot, 0);
    int64_t distance_mm = point_distance(centre, choice->at);
    if (distance_mm > choice->within_mm)
        choice->at =
            point_between(centre, choice->at, fixed_max(choice->within_mm - 1, 0), distance_mm);
    return flat_reaches(choice->planner, choice->at);
}

/* Looks in ever wider rings, since the nearest spot is usually the answer. */
static bool take_nearest_spot(struct choice *choice, int64_t least_mm) {
    struct flat_planner *planner = choice->planner;
    const int64_t width_mm = INT64_C(2) * planner->scene.radius_mm + ROUNDING_MM;
    const struct extent all = {-POINT_LIMIT_MM, POINT_LIMIT_MM};
    struct ring ring = {point2_of(choice->to), least_mm - ROUNDING_MM, 0, {all, all}};
    for (int64_t step_mm = width_mm;; step_mm *= 2) {
        int64_t most_mm =
            fixed_min(choice->within_mm + width_mm, farthest_in(ring.bounds, ring.centre));
        if (ring.inner_mm >= most_mm)
            return false;
        ring.outer_mm = fixed_min(ring.inner_mm + step_mm, most_mm);
        spots_find(&planner->spots, &ring);
        for (size_t i = 0; i < planner->spots.found.count; i++)
            if (take_spot(choice, planner->spots.found.items[i].at))
                return true;
        ring.inner_mm = ring.outer_mm;
        if (planner->spots.found.count > MANY_SPOTS && planner->start.footholds.count)
            detours_explore(&planner->detours, planner->start.footholds.items[0],
                            planner->spots.found.items[0].at);
        if (planner->spots.found.count || !planner->start.footholds.count)
            ring.bounds = reachable_bounds(planner);
    }
}

static void choose_nearest(void *context) {
    struct choice *choice = context;
    struct flat_planner *planner = choice->planner;
    const struct scene *scene = &planner->scene;
    const struct point to = choice->to;
    choice->at = world_on_floor(planner->world, to) ? to : (struct point){to.x, 0, to.z};
    if (!flat_begin(planner, choice->from))
        return;
    if ((choice->found = flat_reaches(planner, choice->at)))
        return;
    struct reachable area = {0};
    struct grid_point floor = {.at = choice->at};
    if (planner->grid) {
        area = island_around(planner, to, choice->within_mm);
        if (!reachable_nearest(&area, &floor.at))
            return;
        grid_find_floor(planner->grid, floor.at, &floor);
    }
    if (scene->has_solids || !scene_fits_one_cell(scene)) {
        choice->found = take_nearest_spot(choice, point_ground_distance(to, floor.at));
        return;
    }
    choice->found = take_spot(choice, rounding_room_in_cell(scene->walls, floor, scene->radius_mm));
    if (!choice->found)
        choice->at = floor.at;
    choice->found = true;
}

bool flat_nearest_reachable(struct flat_planner *planner, struct point from, struct point to,
                            int64_t within_mm, struct point *at) {
    struct choice choice = {planner, from, to,
                            .within_mm = fixed_clamp(within_mm, 0, REACHABLE_ANY_MM)};
    struct error error;
    if (pool_run(planner->pool, choose_nearest, &choice, &error))
        return false;
    *at = choice.at;
    return choice.found;
}

/* ---- A random point */

static struct point draw(const struct choice *choice, int64_t radius_mm) {
    const struct flat_planner *planner = choice->planner;
    if (!planner->grid)
        return level_random_around(choice->from, radius_mm, choice->random);
    struct reachable area = island_around(planner, choice->from, radius_mm);
    return reachable_random(&area, choice->random);
}

/* Smaller circles are for a walker that is shut in a small part of the first. One with no room
 * anywhere in reach goes where it can, or else stays. */
static void choose_random(void *context) {
    struct choice *choice = context;
    struct flat_planner *planner = choice->planner;
    if (!(choice->found = flat_begin(planner, choice->from)))
        return;
    world_way_out(planner->world, choice->from, &choice->from);
    const struct point2 centre = point2_of(choice->from);
    for (int64_t radius_mm = choice->within_mm; 2 * radius_mm > planner->scene.radius_mm;) {
        for (int i = 0; i < DRAWS_A_CIRCLE; i++) {
            choice->at = draw(choice, radius_mm);
            if (scene_has_room(&planner->scene, point2_of(choice->at)) &&
                flat_reaches(planner, choice->at))
                return;
        }
        radius_mm = fixed_min(radius_mm / 2, farthest_in(reachable_bounds(planner), centre));
    }
    const struct trail *footholds = &planner->start.footholds;
    if (footholds->count && point2_distance(centre, footholds->items[0]) <= choice->within_mm &&
        !point2_equal(centre, footholds->items[0]))
        choice->at = point2_at(footholds->items[0], 0);
    else
        choice->at = draw(choice, choice->within_mm);
    if (!flat_reaches(planner, choice->at))
        choice->at = choice->from;
}

bool flat_random_reachable(struct flat_planner *planner, struct point from, int64_t within_mm,
                           struct random *random, struct point *at) {
    int64_t any_mm = planner->grid ? REACHABLE_ANY_MM : LEVEL_OPEN_GROUND_REACH_MM;
    struct choice choice = {planner, from,
                            .within_mm =
                                fixed_clamp(within_mm ? within_mm : any_mm, 0, REACHABLE_ANY_MM),
                            .random = random};
    struct error error;
    if (pool_run(planner->pool, choose_random, &choice, &error))
        return false;
    *at = choice.at;
    return choice.found;
}
