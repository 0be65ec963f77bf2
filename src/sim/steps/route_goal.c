/* Turns a `route` step's target into a question for the path planner. */
#include "sim/steps/route_goal.h"

#include "sim/schedule/interaction.h"
#include "sim/state/solid.h"
#include "sim/steps/approach.h"
#include "sim/steps/journey.h"
#include "sim/steps/standing_place.h"
#include "world/sweep.h"

#include <string.h>

static bool is_in_the_way(const struct sim *sim, const struct solid *solid, struct point floor) {
    return solid && (solid->blocks & BLOCKS_WALKERS) &&
           solid_is_level_with(solid, floor.y, level_walker_height_mm(sim->content->level));
}

/* A walker stops beside a solid that is its target, or that has the target in it or on it. A solid
 * is reached at any side, but something else on it only if that is within reach. */
static void end_beside_solid(const struct standing_search *search, bool is_whole) {
    struct route_goal *goal = search->goal;
    const struct route_goal before = *goal;
    const struct solid *own = solid_of(search->target);
    const struct solid *solid = is_whole && is_in_the_way(search->sim, own, goal->target)
                                    ? own
                                    : world_solid_around(search->sim->world, goal->target, 1);
    if (!solid || (solid != own &&
                   -solid_distance_mm(solid, point2_of(goal->target)) >= goal->question.reach_mm))
        return;
    if (!standing_place_beside(search, solid, is_whole && solid == own))
        return;
    if (goal->near_mm > point_ground_distance(goal->question.to, goal->target)) {
        goal->facing = before.facing;
        return;
    }
    goal->near_mm = 0;
    standing_place_queue(search);
}

struct route_goal route_goal_of(struct sim *sim, const struct route_wish *wish) {
    const struct entity *entity = wish->to.entity;
    struct point aim = entity && route_is_on_link(pose_carrier(entity))
                           ? route_foothold(sim, pose_carrier(entity))
                           : wish->spot.approach;
    struct route_goal goal = {
        .question = {.from = wish->from,
                     .to = aim,
                     .radius_mm = wish->radius_mm,
                     .reach_mm = fixed_max(wish->near_mm, entity ? ARMS_REACH_MM : 0),
                     .even_if_cut_off = true},
        .aim = aim,
        .target = aim,
        .near_mm = wish->near_mm};
    struct standing_search search = {sim, wish->walker, entity, &goal, wish->alone};
    if (goal.question.reach_mm)
        goal.target = world_floor_below(sim->world, aim);
    if (sim->content->has_solids && goal.question.reach_mm)
        end_beside_solid(&search, !wish->to.part);
    if (goal.question.reach_mm || goal.near_mm)
        approach_end_in_range(&search);
    if (wish->spot.facing.set)
        goal.facing = wish->spot.facing;
    return goal;
}

/* One draw seeds the question, so the state does not depend on how it is answered. */
static struct route_goal random_goal(struct sim *sim, struct entity *walker, struct point from,
                                     const struct step *step) {
    struct random stream = random_stream(sim->seed, walker->name, "route");
    stream.draws = (uint64_t)walker->fields->draws;
    struct route_goal goal = {.question = {.from = from,
                                           .radius_mm = walker->kind->radius_mm,
                                           .anywhere = true,
                                           .stream.key = random_next(&stream),
                                           .reach_mm = step->within_mm},
                              .near_mm = step->near_mm};
    journal_set_int(&sim->journal, walker->row, FIELD_ENTITY_DRAWS, (int64_t)stream.draws);
    return goal;
}

bool route_goal_choose(struct attempt *attempt, struct entity *walker, struct point from,
                       struct route_goal *goal) {
    const struct step *step = attempt->step;
    if (step->to.kind == REF_RANDOM) {
        *goal = random_goal(attempt->sim, walker, from, step);
        return true;
    }
    struct route_wish wish = {.walker = walker,
                              .from = from,
                              .radius_mm = walker->kind->radius_mm,
                              .to = role_of(attempt->sim, attempt->interaction, &step->to),
                              .near_mm = step->near_mm};
    if (!attempt_target(attempt, &step->to, &wish.spot))
        return false;
    *goal = route_goal_of(attempt->sim, &wish);
    return true;
}

static const void *scratch_copy(struct sim *sim, const void *items, size_t count, size_t size) {
    return count ? memcpy(arena_alloc(&sim->scratch, count, size), items, count * size) : NULL;
}

struct way route_goal_way(struct sim *sim, struct route_goal *goal) {
    if (goal->is_planned)
        return goal->way;
    struct way way = sim_ask_way(sim, &goal->question);
    way.points.items = scratch_copy(sim, way.points.items, way.points.count, sizeof(struct point));
    way.crossings.items =
        scratch_copy(sim, way.crossings.items, way.crossings.count, sizeof(struct way_crossing));
    goal->is_planned = true;
    return goal->way = way;
}

/* A path to something off the floor already ends short of it. */
int64_t route_goal_shortfall_mm(const struct route_goal *goal, struct points way) {
    struct point end = way.items[way.count - 1];
    return goal->near_mm - (goal->question.anywhere ? 0 : point_ground_distance(end, goal->target));
}

struct point route_goal_end(struct sim *sim, const struct way *way, int64_t short_mm) {
    struct journey later = {0};
    return journey_end(journey_split(sim, way, short_mm, &later.legs), &later);
}

int64_t route_goal_walk_mm(struct sim *sim, const struct entity *walker, struct resolved_role to,
                           int64_t near_mm) {
    struct route_wish wish = {.walker = walker,
                              .from = route_foothold(sim, walker),
                              .radius_mm = walker->kind->radius_mm,
                              .to = to,
                              .near_mm = near_mm,
                              .alone = true};
    if (!role_spot(sim, to, &wish.spot))
        return -1;
    struct route_goal goal = route_goal_of(sim, &wish);
    struct points way = route_goal_way(sim, &goal).points;
    if (way.count < 2)
        return -1;
    return fixed_max(points_length(way) - fixed_max(route_goal_shortfall_mm(&goal, way), 0), 0);
}

bool route_goal_is_lost(const struct sim *sim, const struct entity *walker, struct point end) {
    int32_t room_mm = (int32_t)fixed_max(walker->kind->radius_mm - SOLID_TOUCH_MM, 0);
    return !world_on_floor_for(sim->world, end, walker->kind->radius_mm) ||
           world_solid_around(sim->world, end, room_mm);
}

bool route_goal_has_choice(const struct step *step) {
    return step->to.kind != REF_RANDOM && (step->near_mm || step->to.kind != REF_POINT);
}
