/* Tries the path to the target first, and then places on rings round the target. */
#include "sim/steps/approach.h"

#include "base/sort.h"
#include "sim/steps/in_range.h"
#include "world/mesh.h"
#include "world/sweep.h"

enum {
    STEP_MM = 100,          /* between the places that are tried along a path or a ring */
    MOST_STEPS = 64,        /* along a path's end, and round a ring */
    INTO_DOOR_MM = 50,      /* a door at a walk's very end would stay shut */
    RINGS = 4,              /* evenly spaced, out to the range */
    MOST_PATHS = 12,        /* to places on the rings */
    WORTH_SAVING_MM = 2000, /* a shorter walk is not looked for unless it could save this much */
    ON_TARGET_MM = 10,
};

struct ring_place {
    struct point at;
    int64_t distance_mm; /* from the walker */
};

struct ring_places {
    struct ring_place items[2 * RINGS * MOST_STEPS + 1];
    size_t count;
};

static int by_distance(const void *first, const void *second) {
    const struct ring_place *a = first;
    const struct ring_place *b = second;
    return a->distance_mm != b->distance_mm ? compare_numbers(a->distance_mm, b->distance_mm)
                                            : point_order(a->at, b->at);
}

/* Something that is off the floor, or on furniture, can be used from an arm's reach. */
static bool is_near_enough(const struct standing_search *search, struct point at) {
    const struct route_goal *goal = search->goal;
    const struct world *world = search->sim->world;
    bool is_aloft = !world_on_floor(world, goal->target) ||
                    world_solid_around(world, goal->target, goal->question.radius_mm) ||
                    (search->target && !search->target->kind->actor &&
                     (int64_t)goal->aim.y - at.y >= ON_FURNITURE_MM);
    int64_t range_mm = is_aloft ? fixed_max(goal->question.reach_mm, goal->near_mm) : goal->near_mm;
    return range_from_body_mm(world, at, goal->target) <= range_mm + SWEEP_SLACK_MM;
}

static bool may_end_at(const struct standing_search *search, struct point at) {
    return is_near_enough(search, at) && range_is_clear(search->sim->world, at, search->goal->aim);
}

static void list_ring(const struct route_goal *goal, int64_t radius_mm, int32_t y,
                      int64_t longest_mm, struct ring_places *places) {
    int64_t count = fixed_clamp(radius_mm * 6 / STEP_MM, 4, MOST_STEPS);
    int64_t first = point_heading(goal->target, goal->question.from, 0);
    for (int64_t i = 0; i < count; i++) {
        struct point at =
            point_offset(goal->target, fixed_wrap_angle(first + i * FULL_TURN / count),
                         point_make(0, 0, radius_mm));
        at.y = y;
        int64_t distance_mm = point_ground_distance(goal->question.from, at);
        if (distance_mm < longest_mm)
            places->items[places->count++] = (struct ring_place){at, distance_mm};
    }
}

/* From such a place, the walk is no shorter than the target's own path makes it. */
static bool leads_straight_to_target(const struct standing_search *search, struct point at) {
    const struct route_goal *goal = search->goal;
    struct point end =
        world_sweep(search->sim->world, &(struct sweep){.from = at,
                                                        .to = goal->target,
                                                        .radius_mm = goal->question.radius_mm,
                                                        .opens_doors = true});
    return point_distance(end, goal->target) <= goal->question.radius_mm + ON_TARGET_MM;
}

/* Lists places that are less than `longest_mm` from the walker, nearest first. */
static struct ring_places *list_rings(const struct standing_search *search, int64_t range_mm,
                                      int64_t longest_mm) {
    const struct route_goal *goal = search->goal;
    struct point from = goal->question.from;
    struct ring_places *places = SCRATCH(search->sim, struct ring_places, 1);
    if (point_ground_distance(from, goal->target) <= range_mm)
        places->items[places->count++] = (struct ring_place){from, 0};
    for (int64_t ring = 1; ring <= RINGS; ring++) {
        int64_t radius_mm = range_mm * ring / RINGS - SWEEP_SLACK_MM;
        list_ring(goal, radius_mm, goal->target.y, longest_mm, places);
        if (from.y - goal->target.y > ON_FURNITURE_MM)
            list_ring(goal, radius_mm, from.y, longest_mm, places);
    }
    sort_items(places->items, places->count, sizeof *places->items, by_distance);
    return places;
}

/* Returns whether the target is behind the level's scenery, where no floor has a view of it. Such a
 * thing is in a wall that has only one face. */
static bool is_behind_scenery(const struct standing_search *search) {
    const struct route_goal *goal = search->goal;
    if (!level_mesh(search->sim->content->level) ||
        world_on_floor(search->sim->world, goal->target))
        return false;
    struct ring_places *places = list_rings(search, goal->question.reach_mm, INT64_MAX);
    for (struct ring_place *place = places->items; place < places->items + places->count; place++)
        if (standing_place_fits(search, &place->at) && may_end_at(search, place->at))
            return false;
    return true;
}

/* Looks for a place in range with a walk shorter than `longest_mm`, and makes it the goal. */
static bool try_rings(const struct standing_search *search, int64_t range_mm, int64_t longest_mm) {
    struct route_goal *goal = search->goal;
    struct ring_places *places = list_rings(search, range_mm, longest_mm);
    struct maybe_point best = {0};
    int paths = 0;
    for (struct ring_place *place = places->items; place < places->items + places->count; place++) {
        if (paths == MOST_PATHS || place->distance_mm >= longest_mm)
            break;
        if (!standing_place_fits(search, &place->at) ||
            leads_straight_to_target(search, place->at) || !may_end_at(search, place->at))
            continue;
        paths++;
        int64_t length_mm = standing_place_walk_mm(search, place->at);
        if (length_mm < longest_mm)
            best = SOME_POINT(place->at);
        longest_mm = fixed_min(longest_mm, length_mm);
    }
    if (best.set) {
        standing_place_take(search, best.value, goal->aim);
        goal->near_mm = 0;
    }
    return best.set;
}

/* Cuts the way as short as `near` allows with nothing between. Returns the length of the walk. */
static int64_t cut_where_clear(const struct standing_search *search, const struct way *way) {
    struct route_goal *goal = search->goal;
    const struct world *world = search->sim->world;
    struct point last = way->points.items[way->points.count - 1];
    int64_t gap_mm = point_ground_distance(last, goal->target);
    int64_t length_mm = points_length(way->points);
    int64_t short_mm = fixed_min(goal->near_mm - point_distance(last, goal->target), length_mm);
    int64_t step_mm = fixed_max(STEP_MM, short_mm / MOST_STEPS);
    for (; short_mm > 0; short_mm -= step_mm) {
        struct point end = route_goal_end(search->sim, way, short_mm);
        if (!range_is_clear(world, end, goal->aim))
            continue;
        uint32_t door = world_door_at(world, end);
        if (door && !world_door(world, door)->open && door != world_door_at(world, goal->aim))
            short_mm -= INTO_DOOR_MM;
        break;
    }
    if (short_mm < length_mm)
        goal->near_mm = fixed_max(short_mm, 0) + gap_mm;
    return length_mm - fixed_max(short_mm, 0);
}

void approach_end_in_range(const struct standing_search *search) {
    struct route_goal *goal = search->goal;
    struct way way = route_goal_way(search->sim, goal);
    if (way.points.count < 2)
        return;
    struct point last = way.points.items[way.points.count - 1];
    int64_t near_mm = goal->near_mm;
    bool is_exact = !goal->question.reach_mm || point_distance(last, goal->target) <= ON_TARGET_MM;
    if (!is_exact && !may_end_at(search, last) &&
        !(is_near_enough(search, last) && is_behind_scenery(search))) {
        if (!try_rings(search, goal->question.reach_mm, INT64_MAX)) {
            goal->way = (struct way){0};
            return;
        }
    } else if (near_mm) {
        int64_t longest_mm = cut_where_clear(search, &way) - WORTH_SAVING_MM;
        if (longest_mm > fixed_max(point_distance(goal->question.from, goal->target) - near_mm, 0))
            try_rings(search, near_mm, longest_mm);
    }
    if (near_mm)
        standing_place_apart(search, near_mm);
}
