/* The `route` step: how it starts, and how it goes on when the world or its walker is changed.
 * walking.h makes its operations, journey.h crosses links, and follow.h keeps up with a target. */
#include "content/compile/compiler.h"
#include "sim/schedule/interaction.h"
#include "sim/state/solid.h"
#include "sim/steps/effect.h"
#include "sim/steps/follow.h"
#include "sim/steps/journey.h"
#include "sim/steps/refit.h"
#include "sim/steps/upset.h"
#include "sim/steps/walking.h"

/* How far beyond `near` a walk may end, because of furniture and of others who stand there. */
enum { CROWDED_OUT_MM = 2 * ARMS_REACH_MM };

void route_compile(struct scope *scope, struct node *map, struct step *step) {
    struct reader *in = scope->in;
    step_read_subject(scope, map, step, ALLOW_PART);
    step_read_to(scope, map, step, ALLOW_PLACE | ALLOW_RANDOM);
    step_read_face(scope, node_get(map, "face"), "face", step);
    step->speed = node_number_or(in, map, "speed", &range_speed, 0);
    step->near_mm = node_number_or(in, map, "near", &range_length, 0);
    step->within_mm = node_number_or(in, map, "within", &range_reach, 0);
    step->for_us = node_number_or(in, map, "for", &range_duration, 0);
    if (step->within_mm && step->to.kind != REF_RANDOM)
        reader_fail(in, node_get(map, "within")->at,
                    "\"within\" goes with \"to: random\"; to stop short of a target, use \"near\"");
    struct node *follow = node_get(map, "follow");
    if (!follow)
        return;
    bool follows = node_boolean(in, follow, "follow");
    if (step->to.kind == REF_POINT || step->to.kind == REF_RANDOM)
        reader_fail(in, follow->at,
                    "\"follow\" has no effect, because a point does not move; remove it, or make "
                    "\"to\" an entity or a role");
    if (step->to.kind == step->subject.kind && step->to.role == step->subject.role &&
        text_equal(step->to.entity, step->subject.entity))
        reader_fail(in, follow->at, "\"follow\" has no effect, because the target is the walker");
    step->own = reader_keep_copy(in, follow->at, &follows, 1, sizeof follows);
}

static bool plan_goal(struct attempt *attempt, const struct entity *walker, struct route_goal *goal,
                      struct itinerary *plan) {
    if (!walking_plan(attempt->sim, walker, goal, plan))
        return walking_fail(attempt, walker);
    plan->journey.facing = goal->facing;
    return true;
}

static bool plan_step(struct attempt *attempt, struct entity *walker, struct itinerary *plan) {
    struct route_goal goal;
    return route_goal_choose(attempt, walker, walking_planning_start(attempt->sim, walker),
                             &goal) &&
           plan_goal(attempt, walker, &goal, plan);
}

bool route_start(struct attempt *attempt) {
    struct sim *sim = attempt->sim;
    const struct step *step = attempt->step;
    struct resolved_role role;
    if (!attempt_subject(attempt, &step->subject, &role))
        return false;
    solid_lift(sim, role.entity);
    struct itinerary plan = {.journey.speed = step->speed ? step->speed : role.entity->kind->speed};
    struct pursuit pursuit = follow_pursuit_of(attempt, role.entity, step->own);
    if (!(pursuit.target ? follow_plan_start(attempt, &pursuit, &plan)
                         : plan_step(attempt, role.entity, &plan)) ||
        !walking_begin(attempt, role, &plan))
        return false;
    follow_begin(sim, attempt_lane(attempt, step->subject_lane), &pursuit);
    return true;
}

void route_stop(struct sim *sim, struct lane *lane) {
    follow_drop(sim, lane);
    walking_stop(sim, lane);
}

/* Returns the lane whose step is the entity's route, or NULL. It may be between two walks. */
static struct lane *route_lane(const struct entity *entity) {
    struct lane *lane = walking_lane(entity);
    lane = lane ? lane : journey_lane(entity);
    return lane ? lane : follow_lane(entity);
}

/* A walk in a queue's line is no route: the queue sends a stopped walker on. */
static bool is_in_line(const struct lane *lane) {
    return lane_step_at(lane->interaction->program, lane->fields->step)->kind != STEP_ROUTE;
}

void route_interrupt(struct sim *sim, struct entity *entity) {
    struct lane *lane = route_lane(entity);
    if (lane)
        route_stop(sim, lane);
    steer_yield(sim, entity);
}

/* ---- Planning again */

/* Returns the end, speed and facing of the lane's route, as a journey that needs a new way. */
static struct journey remainder_of(struct sim *sim, const struct lane *lane) {
    const struct journey *old = &lane->fields->journey;
    const struct route_fields *route = pose_route(lane->entity);
    struct point *ends = SCRATCH(sim, struct point, 2);
    struct journey_leg *leg = SCRATCH(sim, struct journey_leg, 1);
    ends[0] = ends[1] = route_destination(sim, lane->entity);
    leg->points = (struct points){ends, 2};
    return (struct journey){.legs = {leg, 1},
                            .speed = old->legs.count ? old->speed : route->speed,
                            .facing = old->legs.count ? old->facing : route->facing,
                            .stale = true,
                            .displaced = old->displaced};
}

/* Returns whether the route's old end was only the best from where its walker used to be. That is
 * so if it is short of a target that is still there, or was drawn `within` a distance. */
static bool depends_on_start(struct attempt *attempt, struct point end) {
    const struct step *step = attempt->step;
    struct sim *sim = attempt->sim;
    if (step->to.kind == REF_RANDOM)
        return step->within_mm != 0;
    struct resolved_role target = role_of(sim, attempt->interaction, &step->to);
    struct spot spot;
    return role_spot(sim, target, &spot) &&
           !(target.entity && pose_carrier(target.entity)->route) &&
           (step->near_mm || (target.entity && solid_of(target.entity))) &&
           point_distance(spot.approach, end) <= step->near_mm + ARMS_REACH_MM;
}

/* Returns whether the step's target is no longer where the walk to it ends. */
static bool has_left(struct attempt *attempt, struct point end) {
    const struct step *step = attempt->step;
    if (step->to.kind == REF_RANDOM || step->to.kind == REF_POINT)
        return false;
    struct resolved_role target = role_of(attempt->sim, attempt->interaction, &step->to);
    struct spot spot;
    if (!role_spot(attempt->sim, target, &spot))
        return true;
    const struct solid *solid = target.entity ? target.entity->kind->solid : NULL;
    int64_t size_mm = solid ? ((int64_t)solid->size.x + solid->size.z) / 2 : 0;
    return point_distance(spot.approach, end) > step->near_mm + size_mm + CROWDED_OUT_MM;
}

/* A route that does not follow must not learn where its target has gone. */
static bool choose_again(struct attempt *attempt, struct entity *walker, struct point end,
                         struct itinerary *plan) {
    if (!has_left(attempt, end))
        return plan_step(attempt, walker, plan);
    struct route_wish wish = {.walker = walker,
                              .from = walking_planning_start(attempt->sim, walker),
                              .radius_mm = walker->kind->radius_mm,
                              .spot = {.at = end, .approach = end},
                              .near_mm = ARMS_REACH_MM};
    struct route_goal goal = route_goal_of(attempt->sim, &wish);
    return plan_goal(attempt, walker, &goal, plan);
}

/* Plans a way to the same end. If that is no longer a place to stand, or was one of several and is
 * cut off, the step chooses again. Returns false if the step fails. */
static bool plan_remainder(struct attempt *attempt, struct entity *walker,
                           const struct journey *rest, struct itinerary *plan) {
    struct sim *sim = attempt->sim;
    const struct step *step = attempt->step;
    struct point end = rest->legs.items->points.items[0];
    struct route_goal goal = {.question = {.from = walking_planning_start(sim, walker),
                                           .to = end,
                                           .radius_mm = walker->kind->radius_mm}};
    *plan = (struct itinerary){.journey = {.speed = rest->speed, .facing = rest->facing}};
    if (!route_goal_is_lost(sim, walker, end) &&
        !(rest->displaced && depends_on_start(attempt, end))) {
        if (walking_plan(sim, walker, &goal, plan))
            return true;
        if (!route_goal_has_choice(step) && !(rest->displaced && step->to.kind == REF_RANDOM))
            return walking_fail(attempt, walker);
    }
    if (!choose_again(attempt, walker, end, plan))
        return false;
    if (!plan->journey.facing.set || step->facing.set || step->face.kind != REF_NONE)
        plan->journey.facing = rest->facing;
    return !rest->displaced ||
           attempt_facing(attempt, journey_end(plan->walk, &plan->journey), &plan->journey.facing);
}

/* Stops the lane's walk, and continues its step on a new way. Returns false if the step fails. */
static bool walk_again(struct sim *sim, struct lane *lane, struct maybe_point from) {
    struct entity *walker = lane->entity;
    struct journey rest = remainder_of(sim, lane);
    struct attempt attempt = walking_attempt(sim, lane);
    struct itinerary plan;
    int64_t outer = sim->journal.op;
    bool goes_on = true;
    walking_stop(sim, lane);
    route_put(sim, walker, from);
    if (is_in_line(lane))
        return true;
    if (follow_lane(walker) == lane) {
        goes_on = follow_plan_again(sim, lane);
    } else if ((goes_on = plan_remainder(&attempt, walker, &rest, &plan))) {
        walking_take(sim, lane, &plan);
    } else {
        follow_drop(sim, lane);
        interaction_fail(&attempt);
    }
    sim->journal.op = outer;
    return goes_on;
}

bool route_resume(struct sim *sim, struct lane *lane) {
    const struct entity *walker = lane->entity;
    if (lane->fields->journey.legs.count && walker->route && motion_end_us(walker) > sim->now_us) {
        lane_resume(sim, lane, motion_end_us(walker), 0); /* another part has moved it aside */
        return true;
    }
    /* Whatever else moves a walker also ends its route, except in a damaged snapshot. */
    if (!entity_is_alive(walker) || walker->route || walker->parent)
        return false;
    if (!lane->fields->journey.legs.count)
        return follow_resume(sim, lane);
    if (!walking_next_leg(sim, lane))
        walk_again(sim, lane, (struct maybe_point){0});
    follow_look_again(sim, lane);
    return true;
}

void route_plan_again(struct sim *sim, struct entity *walker) {
    struct lane *lane = walking_lane(walker);
    if (lane)
        walk_again(sim, lane, (struct maybe_point){0});
    else if (!journey_spoil(sim, walker))
        steer_yield(sim, walker);
}

bool route_refit(struct sim *sim, struct entity *walker, struct maybe_point from) {
    struct lane *lane = walking_lane(walker);
    if (lane)
        return walk_again(sim, lane, from);
    steer_yield(sim, walker);
    route_put(sim, walker, from);
    return true;
}

struct interaction *route_interaction(const struct entity *walker) {
    const struct lane *lane = walking_lane(walker);
    return lane ? lane->interaction : NULL;
}

/* ---- A walker who is moved by something else */

void route_put(struct sim *sim, struct entity *entity, struct maybe_point at) {
    if (at.set)
        effect_emit(
            sim, &(struct timer_fields){.op = {.kind = OP_PLACE, .actor = entity->name, .at = at}});
}

/* The new way is planned when the step's time is up: at this instant, or after a link's time. */
void route_displace(struct sim *sim, struct entity *entity) {
    struct lane *lane = walking_lane(entity);
    lane = lane ? lane : journey_lane(entity);
    if (lane) {
        struct journey rest = remainder_of(sim, lane);
        rest.displaced = true;
        if (walking_lane(entity))
            walking_stop(sim, lane);
        journey_set(sim, lane, is_in_line(lane) ? &(struct journey){0} : &rest);
    }
    steer_yield(sim, entity);
}

void route_suspend(struct sim *sim, struct entity *entity) {
    struct lane *lane = follow_lane(entity);
    route_displace(sim, entity);
    if (lane)
        follow_unsettle(sim, lane);
}

/* The reason is the walker's name, `what` and `whom`. */
static void cancel_route(struct sim *sim, const struct lane *lane, const char *what,
                         const char *whom) {
    struct attempt attempt = walking_attempt(sim, lane);
    attempt_fail(&attempt, OUTCOME_CANCELLED, what, whom);
    attempt_fail(&attempt, OUTCOME_CANCELLED, lane->entity->name, attempt.reason);
    if (!lane->interaction->fields->outcome)
        upset_cancel(sim, lane->interaction, lane->entity, attempt.reason);
    else
        interaction_fail(&attempt);
}

void route_replace(struct sim *sim, struct entity *entity, const struct interaction *by) {
    struct lane *lane = route_lane(entity);
    if (lane && lane->interaction != by && !is_in_line(lane))
        cancel_route(sim, lane, "was sent elsewhere by", by->program->name);
    route_interrupt(sim, entity);
}

void route_pick_up(struct sim *sim, struct entity *entity, const struct entity *parent) {
    struct lane *lane = route_lane(entity);
    if (lane)
        cancel_route(sim, lane, "was picked up by", parent->name);
    route_interrupt(sim, entity);
}
