/* Lists places round a solid or a point, and asks for paths to the best few. */
#include "sim/steps/standing_place.h"

#include "base/sort.h"
#include "sim/senses/senses.h"
#include "sim/steps/in_range.h"
#include "world/solid_fit.h"
#include "world/sweep.h"

enum {
    ELBOW_ROOM_MM = 50, /* between two bodies */
    /* Between a body and a solid. A mesh's floor stops this far short of its radius. */
    SOLID_GAP_MM = 80,
    LEAST_STRIDE_MM = 100,
    PLACES_EACH_WAY = 32, /* along a ring or a side, from the best place */
    MORE_RINGS = 8,       /* outwards, and also inwards */
    QUEUE_PLACES = 256,
    MOST_FAILED_PATHS = 16,
    WHOLE_RING_MM = 8000, /* on a wider ring, only the places near the best are tried */
    SIDES = 4,
};

static int64_t radius_of(const struct standing_search *search) {
    return search->goal->question.radius_mm;
}

static int64_t spacing_mm(const struct standing_search *search) {
    return 2 * radius_of(search) + ELBOW_ROOM_MM;
}

static int64_t stride_mm(const struct standing_search *search) {
    return fixed_max(spacing_mm(search) / 4, LEAST_STRIDE_MM);
}

static bool is_taken(const struct standing_search *search, struct point at, int64_t more_mm) {
    const struct entity *const ignored[] = {search->walker,
                                            search->target ? pose_carrier(search->target) : NULL};
    return radius_of(search) && !search->alone &&
           destinations_overlap(search->sim, at, radius_of(search) + more_mm, ignored);
}

int64_t standing_place_walk_mm(const struct standing_search *search, struct point to) {
    struct path_question question = search->goal->question;
    question.to = to;
    question.reach_mm = 0;
    struct points way = sim_ask_way(search->sim, &question).points;
    return way.count >= 2 ? points_length(way) : INT64_MAX;
}

static struct point raised(struct point at, int64_t by_mm) {
    return point_make(at.x, at.y + by_mm, at.z);
}

bool standing_place_fits(const struct standing_search *search, struct point *at) {
    const struct world *world = search->sim->world;
    *at = world_floor_below(world, raised(*at, level_walker_height_mm(world_level(world)) / 2));
    return world_on_floor_for(world, *at, (int32_t)radius_of(search)) &&
           world_has_room(world, *at, (int32_t)radius_of(search));
}

/* Puts `at` on the floor. Returns whether a body fits there, on the storey of `seen` and with no
 * wall between. */
static bool has_room(const struct standing_search *search, struct point seen, struct point *at) {
    const struct world *world = search->sim->world;
    int32_t half_height_mm = level_walker_height_mm(world_level(world)) / 2;
    return standing_place_fits(search, at) &&
           fixed_abs((int64_t)at->y - seen.y) <=
               half_height_mm + point_ground_distance(*at, seen) &&
           range_is_clear(world, *at, seen);
}

void standing_place_take(const struct standing_search *search, struct point at,
                         struct point faced) {
    struct route_goal *goal = search->goal;
    goal->question.to = at;
    goal->question.reach_mm = 0;
    goal->is_planned = false;
    int64_t heading = point_heading(at, faced, -1);
    goal->facing = heading < 0 ? (struct maybe_int){0} : SOME_INT(heading);
}

/* ---- In a queue */

static void join_queue(const struct standing_search *search) {
    struct route_goal *goal = search->goal;
    struct way way = route_goal_way(search->sim, goal);
    if (way.points.count < 2)
        return;
    int64_t shortfall_mm = route_goal_shortfall_mm(goal, way.points);
    int64_t length_mm = points_length(way.points);
    int64_t short_mm = fixed_max(shortfall_mm, 0);
    for (int i = 0; i < QUEUE_PLACES && short_mm < length_mm; i++) {
        short_mm += stride_mm(search);
        if (!is_taken(search, route_goal_end(search->sim, &way, short_mm), ELBOW_ROOM_MM)) {
            goal->near_mm += short_mm - shortfall_mm;
            goal->facing = (struct maybe_int){0};
            return;
        }
    }
}

void standing_place_queue(const struct standing_search *search) {
    if (is_taken(search, search->goal->question.to, 0))
        join_queue(search);
}

/* ---- Beside a solid */

struct side_place {
    struct point at;
    struct point faced; /* the nearest point of the solid */
    int64_t distance_mm;
    size_t side;
};

static int by_distance(const void *first, const void *second) {
    const struct side_place *a = first;
    const struct side_place *b = second;
    return a->distance_mm != b->distance_mm ? compare_numbers(a->distance_mm, b->distance_mm)
                                            : point_order(a->at, b->at);
}

struct side_places {
    struct side_place *items;
    size_t count;
};

/* Lists places along a side, from the one that is nearest to `best`. On a long side they spread
 * out, so that a wall which divides the side hides only some. */
static void list_side(const struct standing_search *search, const struct solid *solid, size_t side,
                      int64_t gap_mm, struct point best, struct side_places *places) {
    struct point2 a = solid->corners[side];
    struct point2 b = solid->corners[(side + 1) % SIDES];
    struct point2 out = point2_leftwards(b, a, gap_mm);
    struct point2 skin = point2_leftwards(b, a, INT64_C(2) * SOLID_TOUCH_MM);
    int64_t length_mm = point2_distance(a, b);
    int64_t inset_mm = fixed_min(radius_of(search), length_mm / 2);
    int64_t first_mm = fixed_clamp(point2_distance(a, point2_nearest(a, b, point2_of(best))),
                                   inset_mm, length_mm - inset_mm);
    int64_t step_mm = fixed_max(stride_mm(search), length_mm / PLACES_EACH_WAY);
    int32_t y = search->goal->target.y;
    for (int64_t i = -PLACES_EACH_WAY; i <= PLACES_EACH_WAY; i++) {
        int64_t along_mm = first_mm + i * step_mm;
        if (along_mm < 0 || along_mm > length_mm)
            continue;
        struct point2 on =
            point2_of(point_between(point2_at(a, 0), point2_at(b, 0), along_mm, length_mm));
        struct point at = point2_at(point2_moved(on, out), y);
        places->items[places->count++] = (struct side_place){
            at, point2_at(point2_moved(on, skin), y), point_ground_distance(at, best), side};
    }
}

struct beside_search {
    const struct standing_search *search;
    const struct solid *solid;
    bool any_side, shuns_others;
    int failures;
};

static bool try_beside(struct beside_search *beside, int64_t gap_mm) {
    const struct standing_search *search = beside->search;
    struct point best = beside->any_side ? search->goal->question.from : search->goal->target;
    struct side_place room[SIDES * (2 * PLACES_EACH_WAY + 1)];
    struct side_places places = {room, 0};
    for (size_t side = 0; side < SIDES; side++)
        list_side(search, beside->solid, side, gap_mm, best, &places);
    sort_items(places.items, places.count, sizeof *places.items, by_distance);
    int64_t least_mm = INT64_MAX;
    unsigned reached_sides = 0;
    for (size_t i = 0; i < places.count && beside->failures < MOST_FAILED_PATHS; i++) {
        struct side_place place = places.items[i];
        if (reached_sides && (!beside->any_side || place.distance_mm >= least_mm))
            break;
        if (reached_sides >> place.side & 1 || !has_room(search, place.faced, &place.at) ||
            (beside->shuns_others && is_taken(search, place.at, ELBOW_ROOM_MM)))
            continue;
        int64_t length_mm = standing_place_walk_mm(search, place.at);
        beside->failures += length_mm == INT64_MAX;
        reached_sides |= (unsigned)(length_mm != INT64_MAX) << place.side;
        if (length_mm < least_mm)
            standing_place_take(search, place.at, place.faced);
        least_mm = fixed_min(least_mm, length_mm);
    }
    return reached_sides != 0;
}

bool standing_place_beside(const struct standing_search *search, const struct solid *solid,
                           bool any_side) {
    const struct route_goal before = *search->goal;
    struct beside_search beside = {search, solid, any_side, false, 0};
    int64_t gap_mm = radius_of(search) + SOLID_GAP_MM;
    if (!try_beside(&beside, gap_mm))
        return false;
    const struct route_goal alone = *search->goal;
    if (!is_taken(search, alone.question.to, 0))
        return true;
    beside.shuns_others = true;
    *search->goal = before;
    for (int64_t ring = 0; ring <= MORE_RINGS; ring++)
        if (try_beside(&beside, gap_mm + ring * spacing_mm(search)))
            return true;
    *search->goal = alone;
    return true;
}

/* ---- Round a point */

struct ring_search {
    const struct standing_search *search;
    int64_t heading;    /* from the target to where the walk would have ended */
    int64_t longest_mm; /* of a walk that is not a long way round */
    int failures;
};

static bool try_ring(struct ring_search *ring, int64_t distance_mm) {
    const struct standing_search *search = ring->search;
    struct point target = search->goal->target;
    int64_t step = fixed_max(fixed_heading(stride_mm(search), distance_mm), 1);
    if (distance_mm <= WHOLE_RING_MM)
        step = fixed_max(step, FULL_TURN / (2 * PLACES_EACH_WAY));
    for (int64_t i = 0; i <= INT64_C(2) * PLACES_EACH_WAY && ring->failures < MOST_FAILED_PATHS;
         i++) {
        int64_t turn = (i + 1) / 2 * step;
        if (turn > FULL_TURN / 2)
            break;
        struct point at =
            point_offset(target, fixed_wrap_angle(ring->heading + (i % 2 ? turn : -turn)),
                         point_make(0, 0, distance_mm));
        if (is_taken(search, at, ELBOW_ROOM_MM) || !has_room(search, target, &at) ||
            is_taken(search, at, ELBOW_ROOM_MM))
            continue;
        if (standing_place_walk_mm(search, at) <= ring->longest_mm + 4 * distance_mm) {
            standing_place_take(search, at, target);
            search->goal->near_mm = 0;
            return true;
        }
        ring->failures++;
    }
    return false;
}

void standing_place_apart(const struct standing_search *search, int64_t near_mm) {
    struct route_goal *goal = search->goal;
    struct way way = route_goal_way(search->sim, goal);
    struct point end = route_goal_end(search->sim, &way, route_goal_shortfall_mm(goal, way.points));
    if (!is_taken(search, end, 0))
        return;
    struct ring_search ring = {search, point_heading(goal->target, end, 0),
                               points_length(way.points), 0};
    int64_t first_mm = fixed_min(near_mm - 1, point_ground_distance(goal->target, end));
    int64_t spacing = spacing_mm(search) + SOLID_TOUCH_MM;
    if (try_ring(&ring, first_mm))
        return;
    for (int64_t i = 1; i <= MORE_RINGS && first_mm - i * spacing >= spacing; i++)
        if (try_ring(&ring, first_mm - i * spacing))
            return;
    for (int64_t i = 1; i <= MORE_RINGS; i++)
        if (try_ring(&ring, first_mm + i * spacing))
            return;
    join_queue(search);
}
