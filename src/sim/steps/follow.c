/* Decides when a follower walks, stands, arrives or gives up. */
#include "sim/steps/follow.h"

#include "sim/schedule/interaction.h"
#include "sim/schedule/late.h"
#include "sim/schedule/timer.h"
#include "sim/senses/senses.h"
#include "sim/state/solid.h"
#include "sim/steps/in_range.h"
#include "sim/steps/intercept.h"
#include "sim/steps/journey.h"
#include "sim/steps/meeting.h"

enum {
    TOUCH_MM = 50,   /* the least range from a target that is moving */
    MARGIN_MM = 100, /* a walk aims this far inside the range, so that an error does no harm */
    TRAIL_MM = 500,  /* this far beyond the range, a follower only keeps pace */
    /* It ends this long after the target's walk, so that it need not stop before the next one. */
    TRAIL_LATE_US = 20000,
    /* The least time between two plans for a moving target, for one who walks, and one who stands.
     */
    WALK_ON_US = 200000,
    STAND_ON_US = 50000,
    PAUSE_US = 300000,    /* it stands for this long if the target is coming */
    OBSCURED_US = 100000, /* between looks at a target that is in range, but behind something */
    LOST_RETRY_US = 1000000,
    LOST_PATIENCE_US = 10000000,
    ROUNDING_MM = 2,
    MOST_CIRCLES = 200,
};

/* What a follower knows at one instant. */
struct sighted {
    struct sim *sim;
    struct lane *lane;
    struct entity *walker;
    const struct step *step;
    struct resolved_role target;
    struct point place; /* where a route to the target leads now */
    bool moves;
    int64_t range_mm;
};

static struct sighted observe(struct sim *sim, struct lane *lane, const struct pursuit *pursuit) {
    struct entity *target = entity_named(sim, pursuit->target);
    const struct part *part = pursuit->part ? kind_part(target->kind, pursuit->part) : NULL;
    struct sighted seen = {.sim = sim,
                           .lane = lane,
                           .walker = lane->entity,
                           .step = lane_step_at(lane->interaction->program, pursuit->step),
                           .target = {.entity = target, .part = part ? part->name : NULL},
                           .moves = pose_carrier(target)->route != NULL};
    seen.place = intercept_place_at(seen.target, sim->now_us);
    seen.range_mm = fixed_max(seen.step->near_mm - 1, seen.moves ? TOUCH_MM : 0);
    const struct solid *solid = seen.moves && !part ? target->kind->solid : NULL;
    if (solid)
        seen.range_mm = fixed_max(seen.range_mm, fixed_max(solid->size.x, solid->size.z) / 2 +
                                                     seen.walker->kind->radius_mm + MARGIN_MM);
    return seen;
}

static struct sighted observe_lane(struct sim *sim, struct lane *lane) {
    return observe(sim, lane, &lane->fields->pursuit);
}

static bool is_in_reach(const struct sighted *seen, int64_t more_mm) {
    return !route_is_on_link(seen->walker) &&
           is_in_range(seen->sim->world, pose_position(seen->sim, seen->walker), seen->place,
                       seen->range_mm + more_mm);
}

/* Returns whether the route was planned for the target as it now stands. */
static bool is_settled(const struct sighted *seen) {
    const struct pursuit *pursuit = &seen->lane->fields->pursuit;
    return pursuit->settled && !seen->moves && point_equal(pursuit->aim, seen->place);
}

static bool is_jostling(const struct sighted *seen) {
    const struct entity *const ignored[] = {seen->walker, pose_carrier(seen->target.entity)};
    int32_t radius_mm = seen->walker->kind->radius_mm;
    return radius_mm && destinations_overlap(seen->sim, pose_position(seen->sim, seen->walker),
                                             radius_mm, ignored);
}

/* A walk to a target at rest ends where any route would, which may be beyond `near`. */
static bool is_there(const struct sighted *seen) {
    if (is_settled(seen))
        return !seen->lane->fields->journey.legs.count && walking_lane(seen->walker) != seen->lane;
    return is_in_reach(seen, 0) && (seen->moves || !is_jostling(seen));
}

/* Returns false while it crosses a link, or has yet to plan again after being placed. */
static bool can_change_plan(const struct lane *lane) {
    return walking_lane(lane->entity) == lane ||
           (!lane->fields->journey.legs.count && !lane->entity->route && !lane->entity->parent);
}

/* ---- Planning */

/* Walks with the target to where it will stop, at about its pace. */
static bool plan_trail(const struct sighted *seen, struct point aim, int64_t near_mm,
                       struct itinerary *plan) {
    const struct entity *carrier = pose_carrier(seen->target.entity);
    const struct route_fields *route = pose_route(carrier);
    if (!intercept_plan_to(seen->sim, seen->walker, seen->target, aim, near_mm, plan))
        return false;
    int64_t left_us = route->start_us + course_duration_us(&route->course) - seen->sim->now_us;
    int64_t pace = journey_lane(carrier)
                       ? journey_lane(carrier)->fields->journey.speed
                       : fixed_scale(walking_length_mm(plan), SECOND_US, left_us + TRAIL_LATE_US);
    int64_t least = fixed_max((route->speed ? route->speed : plan->journey.speed) / 2, 1);
    plan->journey.speed = fixed_min(plan->journey.speed, fixed_max(pace, least));
    return true;
}

static bool plan_pursuit(const struct sighted *seen, bool trails, struct point *aim,
                         struct itinerary *plan) {
    struct sim *sim = seen->sim;
    int64_t near_mm = fixed_max(seen->range_mm - MARGIN_MM, 0);
    struct point from = pose_position(sim, seen->walker);
    if (range_from_body_mm(sim->world, from, seen->place) <= seen->range_mm &&
        !is_in_reach(seen, 0))
        near_mm = 0;
    if (!trails && intercept_plan(sim, seen->walker, seen->target, near_mm, aim, plan))
        return true;
    *aim = intercept_last_place(sim, seen->target);
    return trails ? plan_trail(seen, *aim, near_mm, plan)
                  : intercept_plan_to(sim, seen->walker, seen->target, *aim, near_mm, plan);
}

static bool plan_approach(const struct sighted *seen, struct itinerary *plan) {
    struct route_wish wish = {.walker = seen->walker,
                              .from = walking_planning_start(seen->sim, seen->walker),
                              .radius_mm = seen->walker->kind->radius_mm,
                              .to = seen->target,
                              .near_mm = seen->step->near_mm};
    /* Unlike the first plan, a later one rounds inwards, so that its end is never out of range. */
    if (pursuit_is_on(&seen->lane->fields->pursuit) && wish.near_mm > ROUNDING_MM)
        wish.near_mm -= ROUNDING_MM;
    role_spot(seen->sim, seen->target, &wish.spot);
    struct route_goal goal = route_goal_of(seen->sim, &wish);
    plan->journey.facing = goal.facing;
    return walking_plan(seen->sim, seen->walker, &goal, plan);
}

/* Makes a plan and notes it in the pursuit. Returns false if there is no way. */
static bool make_plan(const struct sighted *seen, bool trails, struct pursuit *pursuit,
                      struct itinerary *plan) {
    int64_t now_us = seen->sim->now_us;
    pursuit->aim = seen->place;
    bool found =
        seen->moves ? plan_pursuit(seen, trails, &pursuit->aim, plan) : plan_approach(seen, plan);
    pursuit->settled = found && !seen->moves;
    pursuit->planned_us = now_us;
    pursuit->look_us = found ? 0 : now_us + LOST_RETRY_US;
    if (found || !pursuit->lost_us.set)
        pursuit->lost_us = found ? (struct maybe_int){0} : SOME_INT(now_us);
    return found;
}

/* Returns whether a target that cannot be reached may soon come out again. */
static bool may_return(const struct sighted *seen, const struct pursuit *pursuit) {
    const struct entity *target = seen->target.entity;
    return seen->sim->now_us - pursuit->lost_us.value < LOST_PATIENCE_US &&
           (seen->moves ||
            (target->busy.first && meeting_could_be(seen->lane->interaction, target)));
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
    struct sighted seen = observe(sim, attempt_lane(attempt, attempt->step->subject_lane), pursuit);
    if (seen.moves && is_in_reach(&seen, 0))
        pursuit->aim = seen.place;
    else if (make_plan(&seen, false, pursuit, plan))
        return true;
    else if (!may_return(&seen, pursuit))
        return walking_fail(attempt, seen.walker);
    /* A walk of no length still orders the step in the renderer. */
    struct point *ends = SCRATCH(sim, struct point, 2);
    ends[0] = ends[1] = route_foothold(sim, seen.walker);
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

static void give_up(struct sim *sim, struct lane *lane, struct attempt *attempt) {
    route_stop(sim, lane);
    interaction_fail(attempt);
}

static void stand(struct sim *sim, struct lane *lane) {
    if (lane->fields->until_us == FOLLOW_STANDING_US)
        return;
    walking_stop(sim, lane);
    lane_resume(sim, lane, FOLLOW_STANDING_US, 0);
    hook_note_busy(sim, lane->entity);
}

/* Returns false if the step fails. */
static bool plan_again(const struct sighted *seen, bool trails) {
    struct sim *sim = seen->sim;
    struct lane *lane = seen->lane;
    struct attempt attempt = walking_attempt(sim, lane);
    struct pursuit pursuit = lane->fields->pursuit;
    struct itinerary plan = {.journey.speed =
                                 seen->step->speed ? seen->step->speed : seen->walker->kind->speed};
    stand(sim, lane);
    bool goes_on = true;
    if (meeting_is_in_ring(sim, lane->follower) && ++pursuit.circles > MOST_CIRCLES) {
        goes_on = attempt_fail(&attempt, OUTCOME_UNREACHABLE, seen->walker->name,
                               "is going round in circles with those who follow it");
    } else if (!make_plan(seen, trails, &pursuit, &plan)) {
        goes_on = may_return(seen, &pursuit) || walking_fail(&attempt, seen->walker);
    } else if (pursuit.settled || walking_length_mm(&plan)) {
        goes_on =
            !pursuit.settled ||
            attempt_facing(&attempt, journey_end(plan.walk, &plan.journey), &plan.journey.facing);
        if (goes_on) {
            solid_lift(sim, seen->walker);
            walking_take(sim, lane, &plan);
        }
    }
    if (goes_on)
        follow_set(sim, lane, &pursuit);
    else
        give_up(sim, lane, &attempt);
    return goes_on;
}

bool follow_plan_again(struct sim *sim, struct lane *lane) {
    struct sighted seen = observe_lane(sim, lane);
    bool goes_on = plan_again(&seen, false);
    follow_look_again(sim, lane);
    return goes_on;
}

/* ---- Arriving */

static void face_on_arrival(const struct sighted *seen) {
    struct attempt attempt = walking_attempt(seen->sim, seen->lane);
    struct pose pose = pose_of(seen->sim, seen->walker);
    struct spot spot;
    role_spot(seen->sim, seen->target, &spot);
    struct maybe_int facing =
        spot.facing.set ? spot.facing : SOME_INT(point_heading(pose.at, spot.at, pose.facing));
    attempt_facing(&attempt, pose.at, &facing);
    walking_turn(seen->sim, seen->lane, facing.value);
}

static void arrive(const struct sighted *seen, struct meeting meeting) {
    struct lane *lane = seen->lane;
    bool is_planned = is_settled(seen);
    walking_stop(seen->sim, lane);
    if (!is_planned || seen->target.part)
        face_on_arrival(seen);
    struct pursuit ended = lane->fields->pursuit;
    ended.aim = seen->place;
    ended.settled = true;
    ended.awaits = meeting.position != 0;
    ended.arrived = claim_is_by(seen->target.entity, lane->interaction) &&
                    (!meeting.lane || meeting_is_ready(meeting));
    ended.look_us = 0;
    follow_set(seen->sim, lane, ended.awaits || ended.arrived ? &ended : &(struct pursuit){0});
}

/* Ends the route if it can. Returns false if it goes on. */
static bool try_to_arrive(const struct sighted *seen, bool is_last_word) {
    struct sim *sim = seen->sim;
    struct lane *lane = seen->lane;
    if (!is_there(seen))
        return false;
    struct meeting meeting = meeting_of(lane->follower);
    if (meeting.lane && !meeting.lane->entity) {
        lane_take_on_arrival(sim, lane, meeting.lane);
        if (!pursuit_is_on(&lane->fields->pursuit))
            return true;
        meeting = meeting_of(lane->follower);
        struct sighted after = observe_lane(sim, lane);
        if (after.moves != seen->moves) /* it was pre-empted in mid-walk */
            return try_to_arrive(&after, is_last_word);
    }
    if (meeting_keeps_waiting(sim, lane->follower, meeting, is_last_word))
        return false;
    arrive(seen, meeting);
    return true;
}

bool follow_has_caught_up(const struct sim *sim, const struct lane *lane) {
    if (!lane->entity || follow_lane(lane->entity) != lane)
        return false;
    struct sighted seen = observe_lane((struct sim *)sim, (struct lane *)lane);
    return is_there(&seen) || is_in_reach(&seen, 0);
}

bool follow_resume(struct sim *sim, struct lane *lane) {
    if (follow_lane(lane->entity) != lane)
        return false;
    struct sighted seen = observe_lane(sim, lane);
    if (!try_to_arrive(&seen, false)) {
        stand(sim, lane);
        follow_look_again(sim, lane);
    }
    /* On arriving, this keeps the step only until its alarm fires again at this instant. */
    return true;
}

/* ---- Opening a route again */

static bool has_strayed(const struct sighted *seen) {
    const struct pursuit *pursuit = &seen->lane->fields->pursuit;
    return !(pursuit->settled && point_equal(pursuit->aim, seen->place)) && !is_in_reach(seen, 0);
}

static bool reopen(const struct sighted *seen) {
    struct sim *sim = seen->sim;
    struct lane *lane = seen->lane;
    const struct entity *walker = seen->walker;
    if (lane_occupant(lane) || walker->route || walker->parent || journey_lane(walker) ||
        follow_lane(walker))
        return false;
    struct pursuit pursuit = lane->fields->pursuit;
    pursuit.awaits = pursuit.arrived = false;
    if (pursuit.gives_up_us && pursuit.gives_up_us <= sim->now_us)
        pursuit.gives_up_us = sim->now_us + seen->step->for_us;
    journal_set_int(&sim->journal, lane->row, FIELD_WAIT_STEP, pursuit.step);
    follow_set(sim, lane, &pursuit);
    lane_resume(sim, lane, FOLLOW_STANDING_US, 0);
    follow_look_again(sim, lane);
    return true;
}

/* A route is opened only to wait at most once an instant, or two followers could take turns. */
static void look_before_meeting(const struct sighted *seen) {
    struct follower *follower = seen->lane->follower;
    bool is_again = follower->reopened_us.set && follower->reopened_us.value == seen->sim->now_us;
    struct meeting meeting = meeting_of(follower);
    if (meeting.is_next &&
        (has_strayed(seen) ||
         (!is_again && meeting_keeps_waiting(seen->sim, follower, meeting, true))) &&
        reopen(seen))
        follower->reopened_us = SOME_INT(seen->sim->now_us);
}

/* Returns a follower whose route has ended, and whose walker plays the step's lane with that index.
 * Its target must be in the step too. Returns NULL if there is none. */
static struct follower *awaiting(const struct interaction *interaction, int64_t position,
                                 size_t index) {
    const struct entity *walker = lane_at(interaction, index, position)->entity;
    if (!entity_is_alive(walker))
        return NULL;
    LIST_EACH (follower, &walker->follows, struct follower, in_walker) {
        if (follower->lane->interaction == interaction && follower_pursuit(follower)->awaits &&
            meeting_lane(interaction, position, follower->target))
            return follower;
    }
    return NULL;
}

static struct indexes lanes_to_meet(const struct sim *sim, const struct interaction *interaction,
                                    int64_t position) {
    return sim->follower_count ? lane_step_at(interaction->program, position)->lanes
                               : (struct indexes){0};
}

bool follow_reopen_for(struct sim *sim, struct interaction *interaction, int64_t position) {
    struct indexes lanes = lanes_to_meet(sim, interaction, position);
    bool reopened = false;
    for (size_t i = 0; i < lanes.count; i++) {
        const struct follower *follower = awaiting(interaction, position, lanes.items[i]);
        if (!follower)
            continue;
        struct sighted seen = observe_lane(sim, follower->lane);
        reopened |= has_strayed(&seen) && meeting_of(follower).is_next && reopen(&seen);
    }
    return reopened;
}

void follow_meet(struct sim *sim, struct interaction *interaction, int64_t position) {
    struct indexes lanes = lanes_to_meet(sim, interaction, position);
    for (size_t i = 0; i < lanes.count; i++) {
        const struct follower *follower = awaiting(interaction, position, lanes.items[i]);
        if (!follower)
            continue;
        struct pursuit pursuit = *follower_pursuit(follower);
        pursuit.awaits = false;
        pursuit.arrived = claim_is_by(follower->target, interaction);
        follow_set(sim, follower->lane, pursuit.arrived ? &pursuit : &(struct pursuit){0});
    }
}

/* ---- Looking */

/* Returns whether the walk, or standing still, is still a good way to meet a moving target. */
static bool plan_serves(const struct sighted *seen, bool trails, int64_t contact_us) {
    const struct lane *lane = seen->lane;
    int64_t now_us = seen->sim->now_us;
    bool walks = walking_lane(seen->walker) == lane;
    int64_t stops_us = walks ? lane->fields->until_us : now_us;
    struct point aim = lane->fields->pursuit.aim;
    if (!trails && contact_us > now_us && contact_us - PAUSE_US <= stops_us)
        return true;
    return walks &&
           point_distance(aim, intercept_last_place(seen->sim, seen->target)) <=
               (trails ? 0 : point_distance(pose_position(seen->sim, seen->walker), aim) / 4);
}

static int64_t contact_us(const struct sighted *seen) {
    return intercept_contact_us(seen->sim, seen->walker, seen->target, seen->range_mm);
}

static void set_look(struct sim *sim, struct lane *lane, int64_t look_us) {
    struct pursuit pursuit = lane->fields->pursuit;
    pursuit.look_us = look_us == NEVER_US ? 0 : look_us;
    pursuit.settled = false;
    follow_set(sim, lane, &pursuit);
}

static void pursue(const struct sighted *seen) {
    struct sim *sim = seen->sim;
    struct lane *lane = seen->lane;
    const struct pursuit *pursuit = &lane->fields->pursuit;
    struct meeting meeting = meeting_of(lane->follower);
    bool is_late = meeting.lane && !meeting.lane->entity;
    bool trails = is_in_reach(seen, is_late ? 0 : TRAIL_MM) &&
                  meeting_keeps_waiting(sim, lane->follower, meeting, true);
    int64_t pause_us = walking_lane(seen->walker) == lane && !trails ? WALK_ON_US : STAND_ON_US;
    int64_t look_us = pursuit->planned_us + pause_us;
    if (plan_serves(seen, trails, contact_us(seen))) {
        look_us = NEVER_US;
    } else if (look_us <= sim->now_us) {
        if (!plan_again(seen, trails))
            return;
        look_us = pursuit->look_us ? pursuit->look_us : NEVER_US;
    }
    int64_t next_us = contact_us(seen);
    if (next_us == sim->now_us)
        next_us = is_in_reach(seen, 0) ? NEVER_US : sim->now_us + OBSCURED_US;
    if (is_late && trails) /* nothing tells it when the step's other roles are ready */
        next_us = fixed_min(next_us, sim->now_us + OBSCURED_US);
    set_look(sim, lane, fixed_min(look_us, next_us));
}

static void wait_beside(const struct sighted *seen) {
    if (!point_equal(seen->lane->fields->pursuit.aim, seen->place))
        stand(seen->sim, seen->lane);
    set_look(seen->sim, seen->lane, NEVER_US);
}

static void keep_up(const struct sighted *seen) {
    struct lane *lane = seen->lane;
    if (!can_change_plan(lane)) {
        if (is_settled(seen))
            return;
        set_look(seen->sim, lane, NEVER_US);
        journey_spoil(seen->sim, seen->walker);
    } else if (try_to_arrive(seen, true) || is_settled(seen)) {
        return;
    } else {
        struct sighted now = observe_lane(seen->sim, lane);
        if (now.moves)
            pursue(&now);
        else if (!is_there(&now))
            plan_again(&now, false);
        else
            wait_beside(&now);
    }
}

void follow_glance(struct sim *sim, struct alarm *alarm) {
    const struct follower *follower = OWNER_OF(alarm, struct follower, glance);
    struct lane *lane = follower->lane;
    if (follow_lane(follower->walker) != lane || !can_change_plan(lane) ||
        !meeting_is_ready(meeting_of(follower)))
        return;
    struct sighted seen = observe_lane(sim, lane);
    try_to_arrive(&seen, false);
}

void follow_look(struct sim *sim, struct alarm *alarm) {
    const struct follower *follower = OWNER_OF(alarm, struct follower, look);
    struct lane *lane = follower->lane;
    const struct pursuit *pursuit = &lane->fields->pursuit;
    if (follower->target &&
        (!entity_is_alive(follower->walker) || pose_carries(follower->walker, follower->target))) {
        follow_abandon(sim, lane);
    } else if (follower->target) {
        struct sighted seen = observe_lane(sim, lane);
        (pursuit->awaits ? look_before_meeting : keep_up)(&seen);
    }
    if (!pursuit_is_on(pursuit))
        return;
    if (!pursuit->gives_up_us || pursuit->gives_up_us > sim->now_us) {
        follow_schedule(sim, lane->follower);
        return;
    }
    struct attempt attempt = walking_attempt(sim, lane);
    attempt_fail(&attempt, OUTCOME_UNREACHABLE, lane->entity->name, "did not get there in time");
    give_up(sim, lane, &attempt);
}
