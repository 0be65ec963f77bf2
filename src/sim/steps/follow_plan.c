/* Starts a pursuit, and plans a follower's walks: to a target at rest, to head one off, or along
 * with one. */
#include "sim/schedule/interaction.h"
#include "sim/schedule/timer.h"
#include "sim/state/solid.h"
#include "sim/steps/in_range.h"
#include "sim/steps/intercept.h"
#include "sim/steps/journey.h"
#include "sim/steps/meeting.h"
#include "sim/steps/quarry.h"

enum {
    /* A walk along with the target ends this long after the target's own, so that the follower need
     * not stop before the next. */
    TRAIL_LATE_US = 20000,
    LOST_RETRY_US = 1000000,
    LOST_PATIENCE_US = 10000000,
    ROUNDING_MM = 2,
    MOST_CIRCLES = 200,
};

/* Walks with the target to where it will stop, at about its pace. */
static bool plan_trail(const struct quarry *quarry, struct point aim, int64_t near_mm,
                       struct itinerary *plan) {
    const struct entity *carrier = pose_carrier(quarry->target.entity);
    const struct route_fields *route = pose_route(carrier);
    if (!intercept_plan_to(quarry->sim, quarry->walker, quarry->target, aim, near_mm, plan))
        return false;
    int64_t left_us = motion_end_us(carrier) - quarry->sim->now_us;
    int64_t pace = journey_lane(carrier)
                       ? journey_lane(carrier)->fields->journey.speed
                       : fixed_scale(walking_length_mm(plan), SECOND_US, left_us + TRAIL_LATE_US);
    int64_t least = fixed_max((route->speed ? route->speed : plan->journey.speed) / 2, 1);
    plan->journey.speed = fixed_min(plan->journey.speed, fixed_max(pace, least));
    return true;
}

static bool plan_pursuit(const struct quarry *quarry, bool trails, struct point *aim,
                         struct itinerary *plan) {
    struct sim *sim = quarry->sim;
    int64_t near_mm = fixed_max(quarry->range_mm - QUARRY_MARGIN_MM, 0);
    struct point from = pose_position(sim, quarry->walker);
    if (range_from_body_mm(sim->world, from, quarry->place) <= quarry->range_mm &&
        !quarry_is_in_reach(quarry, 0))
        near_mm = 0;
    if (!trails && intercept_plan(sim, quarry->walker, quarry->target, near_mm, aim, plan))
        return true;
    *aim = intercept_last_place(sim, quarry->target);
    return trails ? plan_trail(quarry, *aim, near_mm, plan)
                  : intercept_plan_to(sim, quarry->walker, quarry->target, *aim, near_mm, plan);
}

static bool plan_approach(const struct quarry *quarry, struct itinerary *plan) {
    struct route_wish wish = {.walker = quarry->walker,
                              .from = walking_planning_start(quarry->sim, quarry->walker),
                              .radius_mm = quarry->walker->kind->radius_mm,
                              .to = quarry->target,
                              .near_mm = quarry->step->near_mm};
    /* Unlike the first plan, a later one rounds inwards, so that its end is never out of range. */
    if (pursuit_is_on(&quarry->lane->fields->pursuit) && wish.near_mm > ROUNDING_MM)
        wish.near_mm -= ROUNDING_MM;
    role_spot(quarry->sim, quarry->target, &wish.spot);
    struct route_goal goal = route_goal_of(quarry->sim, &wish);
    plan->journey.facing = goal.facing;
    return walking_plan(quarry->sim, quarry->walker, &goal, plan);
}

/* Makes a plan and notes it in the pursuit. Returns false if there is no way. */
static bool make_plan(const struct quarry *quarry, bool trails, struct pursuit *pursuit,
                      struct itinerary *plan) {
    int64_t now_us = quarry->sim->now_us;
    pursuit->aim = quarry->place;
    bool found = quarry->moves ? plan_pursuit(quarry, trails, &pursuit->aim, plan)
                               : plan_approach(quarry, plan);
    pursuit->settled = found && !quarry->moves;
    pursuit->planned_us = now_us;
    pursuit->look_us = found ? 0 : now_us + LOST_RETRY_US;
    if (found || !pursuit->lost_us.set)
        pursuit->lost_us = found ? (struct maybe_int){0} : SOME_INT(now_us);
    return found;
}

/* Returns whether a target that cannot be reached may soon come out again. */
static bool may_return(const struct quarry *quarry, const struct pursuit *pursuit) {
    const struct entity *target = quarry->target.entity;
    return quarry->sim->now_us - pursuit->lost_us.value < LOST_PATIENCE_US &&
           (quarry->moves ||
            (target->busy.first && meeting_could_be(quarry->lane->interaction, target)));
}

struct pursuit follow_pursuit_of(const struct attempt *attempt, const struct entity *walker,
                                 const bool *follows) {
    const struct step *step = attempt->step;
    struct interaction *interaction = attempt->interaction;
    struct resolved_role to = role_of(attempt->sim, interaction, &step->to);
    struct pursuit pursuit = {.gives_up_us =
                                  step->for_us ? attempt->sim->now_us + step->for_us : 0};
    if (entity_is_alive(to.entity) && (!to.part || kind_part(to.entity->kind, to.part)) &&
        !pose_carries(walker, to.entity) &&
        (follows
             ? *follows
             : claim_is_by(to.entity, interaction) || meeting_could_be(interaction, to.entity))) {
        pursuit.target = to.entity->name;
        pursuit.part = to.part ? kind_part(to.entity->kind, to.part)->name : NULL;
    }
    pursuit.step = pursuit.target || step->for_us ? interaction->starting : 0;
    return pursuit;
}

bool follow_plan_start(struct attempt *attempt, struct pursuit *pursuit, struct itinerary *plan) {
    struct sim *sim = attempt->sim;
    struct quarry quarry =
        quarry_for(sim, attempt_lane(attempt, attempt->step->subject_lane), pursuit);
    if (quarry.moves && quarry_is_in_reach(&quarry, 0))
        pursuit->aim = quarry.place;
    else if (make_plan(&quarry, false, pursuit, plan))
        return true;
    else if (!may_return(&quarry, pursuit))
        return walking_fail(attempt, quarry.walker);
    /* A walk of no length still orders the step in the renderer. */
    struct point *ends = SCRATCH(sim, struct point, 2);
    ends[0] = ends[1] = route_foothold(sim, quarry.walker);
    *plan =
        (struct itinerary){.whole = true, .walk = {ends, 2}, .journey.speed = plan->journey.speed};
    return true;
}

void follow_begin(struct sim *sim, struct lane *lane, const struct pursuit *pursuit) {
    for (struct link *link = lane->entity->follows.first; link;) {
        struct lane *other = OWNER_OF(link, struct follower, in_walker)->lane;
        link = link->next;
        if (other->interaction == lane->interaction)
            follow_drop(sim, other);
    }
    if (!pursuit->step)
        return;
    follow_set(sim, lane, pursuit);
    if (!pursuit->settled)
        follow_look_again(sim, lane);
}

void follow_give_up(struct sim *sim, struct lane *lane, struct attempt *attempt) {
    route_stop(sim, lane);
    interaction_fail(attempt);
}

void follow_stand(struct sim *sim, struct lane *lane) {
    if (lane->fields->until_us == FOLLOW_STANDING_US)
        return;
    walking_stop(sim, lane);
    lane_resume(sim, lane, FOLLOW_STANDING_US, 0);
    hook_note_busy(sim, lane->entity);
}

bool follow_plan(const struct quarry *quarry, bool trails) {
    struct sim *sim = quarry->sim;
    struct lane *lane = quarry->lane;
    struct attempt attempt = walking_attempt(sim, lane);
    struct pursuit pursuit = lane->fields->pursuit;
    struct itinerary plan = {.journey.speed = quarry->step->speed ? quarry->step->speed
                                                                  : quarry->walker->kind->speed};
    follow_stand(sim, lane);
    bool goes_on = true;
    if (meeting_is_in_ring(sim, lane->follower) && ++pursuit.circles > MOST_CIRCLES) {
        goes_on = attempt_fail(&attempt, OUTCOME_UNREACHABLE, quarry->walker->name,
                               "is going round in circles with those who follow it");
    } else if (!make_plan(quarry, trails, &pursuit, &plan)) {
        goes_on = may_return(quarry, &pursuit) || walking_fail(&attempt, quarry->walker);
    } else if (pursuit.settled || walking_length_mm(&plan)) {
        goes_on =
            !pursuit.settled ||
            attempt_facing(&attempt, journey_end(plan.walk, &plan.journey), &plan.journey.facing);
        if (goes_on) {
            solid_lift(sim, quarry->walker);
            walking_take(sim, lane, &plan);
        }
    }
    if (goes_on)
        follow_set(sim, lane, &pursuit);
    else
        follow_give_up(sim, lane, &attempt);
    return goes_on;
}

bool follow_plan_again(struct sim *sim, struct lane *lane) {
    struct quarry quarry = quarry_of(sim, lane);
    bool goes_on = follow_plan(&quarry, false);
    follow_look_again(sim, lane);
    return goes_on;
}
