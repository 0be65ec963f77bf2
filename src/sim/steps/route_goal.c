#include "sim/steps/route_goal.h"

#include "sim/schedule/interaction.h"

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
    bool to_entity = role_of(sim, attempt->interaction, &step->to).entity != NULL;
    question->to = goal->target = spot.approach;
    question->reach_mm = fixed_max(step->near_mm, to_entity ? ARMS_REACH_MM : 0);
    goal->facing = spot.facing;
    return true;
}

/* A path to something off the floor already ends short of it. */
int64_t route_goal_shortfall_mm(const struct route_goal *goal, struct points way) {
    struct point end = way.items[way.count - 1];
    return goal->near_mm - (goal->question.anywhere ? 0 : point_ground_distance(end, goal->target));
}

bool route_goal_is_lost(const struct sim *sim, const struct entity *walker, struct point end) {
    (void)walker;
    return !world_on_floor(sim->world, end) || world_solid_around(sim->world, end, 0);
}
