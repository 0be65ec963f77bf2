/* Turns a `route` step's target into a question for the path planner. */
#include "sim/steps/route_goal.h"

#include "sim/schedule/interaction.h"
#include "sim/state/solid.h"
#include "sim/steps/journey.h"
#include "sim/steps/standing_place.h"
#include "world/sweep.h"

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

bool route_goal_choose(struct attempt *attempt, struct entity *walker, struct point from,
                       struct route_goal *goal) {
    struct sim *sim = attempt->sim;
    const struct step *step = attempt->step;
    *goal = (struct route_goal){.question = {.from = from, .radius_mm = walker->kind->radius_mm},
                                .near_mm = step->near_mm};
    struct path_question *question = &goal->question;
    if (step->to.kind == REF_RANDOM) {
        /* One draw seeds the question, so the state does not depend on how it is answered. */
        struct random stream = random_stream(sim->seed, walker->name, "route");
        stream.draws = (uint64_t)walker->fields->draws;
        question->anywhere = true;
        question->stream.key = random_next(&stream);
        question->reach_mm = step->within_mm;
        journal_set_int(&sim->journal, walker->row, FIELD_ENTITY_DRAWS, (int64_t)stream.draws);
        return true;
    }
    struct spot spot;
    if (!attempt_target(attempt, &step->to, &spot))
        return false;
    struct resolved_role role = role_of(sim, attempt->interaction, &step->to);
    if (role.entity && route_is_on_link(pose_carrier(role.entity)))
        spot.approach = route_foothold(sim, pose_carrier(role.entity));
    question->to = goal->target = spot.approach;
    question->reach_mm = fixed_max(step->near_mm, role.entity ? ARMS_REACH_MM : 0);
    struct standing_search search = {sim, walker, role.entity, goal};
    if (step->near_mm || sim->content->has_solids)
        goal->target = world_floor_below(sim->world, spot.approach);
    if (sim->content->has_solids && question->reach_mm)
        end_beside_solid(&search, !role.part);
    if (goal->near_mm)
        standing_place_apart(&search);
    if (spot.facing.set)
        goal->facing = spot.facing;
    return true;
}

/* A path to something off the floor already ends short of it. */
int64_t route_goal_shortfall_mm(const struct route_goal *goal, struct points way) {
    struct point end = way.items[way.count - 1];
    return goal->near_mm - (goal->question.anywhere ? 0 : point_ground_distance(end, goal->target));
}

bool route_goal_is_lost(const struct sim *sim, const struct entity *walker, struct point end) {
    int32_t room_mm = (int32_t)fixed_max(walker->kind->radius_mm - SOLID_TOUCH_MM, 0);
    return !world_on_floor_for(sim->world, end, walker->kind->radius_mm) ||
           world_solid_around(sim->world, end, room_mm);
}

bool route_goal_has_choice(const struct sim *sim, const struct step *step) {
    return sim->content->has_solids && step->to.kind != REF_RANDOM &&
           (step->near_mm || step->to.kind != REF_POINT);
}
