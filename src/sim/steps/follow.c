/* Decides when a follower arrives, sets off again, changes its plan or gives up. */
#include "sim/steps/follow.h"

#include "sim/schedule/interaction.h"
#include "sim/schedule/late.h"
#include "sim/steps/in_range.h"
#include "sim/steps/intercept.h"
#include "sim/steps/journey.h"
#include "sim/steps/meeting.h"
#include "sim/steps/quarry.h"
#include "sim/steps/upset.h"

enum {
    TRAIL_MM = 500, /* this far beyond the range, a follower only keeps pace */
    /* The least time between two plans for a moving target: while walking, and while standing. */
    WALK_ON_US = 200000,
    STAND_ON_US = 50000,
    PAUSE_US = 300000, /* it stands for this long if the target is coming */
    POLL_US = 100000,  /* between looks, when nothing would tell it that it can arrive */
};

/* ---- Arriving */

static void face_on_arrival(const struct quarry *quarry) {
    struct attempt attempt = walking_attempt(quarry->sim, quarry->lane);
    struct pose pose = pose_of(quarry->sim, quarry->walker);
    struct spot spot;
    role_spot(quarry->sim, quarry->target, &spot);
    struct maybe_int facing =
        spot.facing.set ? spot.facing : SOME_INT(point_heading(pose.at, spot.at, pose.facing));
    attempt_facing(&attempt, pose.at, &facing);
    walking_turn(quarry->sim, quarry->lane, facing.value);
}

static void arrive(const struct quarry *quarry, struct meeting meeting) {
    struct lane *lane = quarry->lane;
    bool is_planned = quarry_is_settled(quarry);
    walking_stop(quarry->sim, lane);
    if (!is_planned || quarry->target.part)
        face_on_arrival(quarry);
    struct pursuit ended = lane->fields->pursuit;
    ended.aim = quarry->place;
    ended.settled = true;
    ended.awaits = meeting.position != 0;
    ended.arrived = claim_is_by(quarry->target.entity, lane->interaction) &&
                    (!meeting.lane || meeting_is_ready(meeting));
    ended.look_us = 0;
    follow_set(quarry->sim, lane, ended.awaits || ended.arrived ? &ended : &(struct pursuit){0});
}

/* Ends the route if it can. Returns false if it goes on. */
static bool try_to_arrive(const struct quarry *quarry, bool is_last_word) {
    struct sim *sim = quarry->sim;
    struct lane *lane = quarry->lane;
    if (!quarry_is_reached(quarry))
        return false;
    struct meeting meeting = meeting_of(lane->follower);
    if (meeting.lane && !meeting.lane->entity) {
        lane_take_on_arrival(sim, lane, meeting.lane);
        if (!pursuit_is_on(&lane->fields->pursuit))
            return true;
        meeting = meeting_of(lane->follower);
        struct quarry after = quarry_of(sim, lane);
        if (after.moves != quarry->moves) /* it was pre-empted in mid-walk */
            return try_to_arrive(&after, is_last_word);
    }
    if (meeting_keeps_waiting(sim, lane->follower, meeting, is_last_word))
        return false;
    arrive(quarry, meeting);
    return true;
}

bool follow_has_caught_up(const struct sim *sim, const struct lane *lane) {
    if (!lane->entity || follow_lane(lane->entity) != lane)
        return false;
    struct quarry quarry = quarry_of((struct sim *)sim, (struct lane *)lane);
    return quarry_is_reached(&quarry) || quarry_is_in_reach(&quarry, 0);
}

bool follow_resume(struct sim *sim, struct lane *lane) {
    if (follow_lane(lane->entity) != lane)
        return false;
    struct quarry quarry = quarry_of(sim, lane);
    if (!try_to_arrive(&quarry, false)) {
        follow_stand(sim, lane);
        follow_look_again(sim, lane);
    }
    /* On arriving, this keeps the step only until its alarm fires again at this instant. */
    return true;
}

/* ---- Opening a route again */

/* Returns whether a door or a solid has come between the two since the last plan. */
static bool is_walled_off(const struct quarry *quarry) {
    struct point feet = pose_position(quarry->sim, quarry->walker);
    return quarry->lane->fields->pursuit.planned_us < quarry->sim->now_us &&
           quarry->step->near_mm &&
           range_from_body_mm(quarry->sim->world, feet, quarry->place) <= quarry->step->near_mm &&
           !range_is_clear(quarry->sim->world, feet, quarry->place);
}

static bool has_strayed(const struct quarry *quarry) {
    const struct pursuit *pursuit = &quarry->lane->fields->pursuit;
    if (is_walled_off(quarry))
        return true;
    return !(pursuit->settled && point_equal(pursuit->aim, quarry->place)) &&
           !quarry_is_in_reach(quarry, 0);
}

static bool can_reopen(const struct lane *lane) {
    const struct entity *walker = lane->entity;
    return !lane_occupant(lane) && !walker->route && !walker->parent && !journey_lane(walker) &&
           !follow_lane(walker);
}

static void reopen(const struct quarry *quarry) {
    struct sim *sim = quarry->sim;
    struct lane *lane = quarry->lane;
    struct pursuit pursuit = lane->fields->pursuit;
    pursuit.awaits = pursuit.arrived = false;
    pursuit.settled = pursuit.settled && !is_walled_off(quarry);
    if (pursuit.gives_up_us && pursuit.gives_up_us <= sim->now_us)
        pursuit.gives_up_us = sim->now_us + quarry->step->for_us;
    journal_set_int(&sim->journal, lane->row, FIELD_WAIT_STEP, pursuit.step);
    follow_set(sim, lane, &pursuit);
    lane_resume(sim, lane, FOLLOW_STANDING_US, 0);
    turn_note_start(sim, quarry->walker);
    follow_look_again(sim, lane);
}

/* Two interactions that both await a meeting would fetch their walker to and fro. */
static bool is_awaited_elsewhere(const struct follower *own) {
    LIST_EACH (other, &own->walker->follows, struct follower, in_walker) {
        if (other->lane->interaction != own->lane->interaction && follower_pursuit(other)->awaits &&
            meeting_of(other).is_next)
            return true;
    }
    return false;
}

/* A route is opened only to wait at most once an instant, or two followers could take turns. */
static void look_before_meeting(const struct quarry *quarry) {
    struct follower *follower = quarry->lane->follower;
    bool is_again = follower->reopened_us.set && follower->reopened_us.value == quarry->sim->now_us;
    struct meeting meeting = meeting_of(follower);
    if (meeting.is_next && can_reopen(quarry->lane) && !is_awaited_elsewhere(follower) &&
        (has_strayed(quarry) ||
         (!is_again && meeting_keeps_waiting(quarry->sim, follower, meeting, true)))) {
        reopen(quarry);
        follower->reopened_us = SOME_INT(quarry->sim->now_us);
    }
}

/* Returns whether the step is one that the follower takes at the thing that it has claimed. */
static bool uses_claim(const struct follower *follower, int64_t position) {
    const struct interaction *interaction = follower->lane->interaction;
    const struct step *step = lane_step_at(interaction->program, position);
    return step_takes_time(step) && step->kind != STEP_ROUTE && !interaction->fields->outcome &&
           position == follower->lane->fields->next && claim_is_by(follower->target, interaction) &&
           !meeting_of(follower).position;
}

/* Returns a follower whose route has ended, and whose walker plays the step's lane with that index.
 * The step must need its target too. Returns NULL if there is none. */
static struct follower *awaiting(const struct interaction *interaction, int64_t position,
                                 size_t index) {
    const struct entity *walker = lane_at(interaction, index, position)->entity;
    if (!entity_is_alive(walker))
        return NULL;
    LIST_EACH (follower, &walker->follows, struct follower, in_walker) {
        if (follower->lane->interaction == interaction && follower_pursuit(follower)->awaits &&
            (meeting_lane(interaction, position, follower->target) ||
             uses_claim(follower, position)))
            return follower;
    }
    return NULL;
}

static struct indexes lanes_to_meet(const struct sim *sim, const struct interaction *interaction,
                                    int64_t position) {
    return sim->follower_count ? lane_step_at(interaction->program, position)->lanes
                               : (struct indexes){0};
}

/* Returns the lane whose route must be opened again for the step's lane with that index, or NULL.
 */
static struct lane *stray_lane(struct sim *sim, const struct interaction *interaction,
                               int64_t position, size_t index) {
    const struct follower *follower = awaiting(interaction, position, index);
    if (!follower || !(follower->walker->parent || can_reopen(follower->lane)))
        return NULL;
    struct quarry quarry = quarry_of(sim, follower->lane);
    return has_strayed(&quarry) && (meeting_of(follower).is_next || uses_claim(follower, position))
               ? follower->lane
               : NULL;
}

bool follow_must_reopen(struct sim *sim, const struct interaction *interaction, int64_t position) {
    struct indexes lanes = lanes_to_meet(sim, interaction, position);
    for (size_t i = 0; i < lanes.count; i++)
        if (stray_lane(sim, interaction, position, lanes.items[i]))
            return true;
    return false;
}

/* A walker who has been carried off cannot go back. */
static void end_carried(const struct quarry *quarry) {
    struct sim *sim = quarry->sim;
    struct interaction *interaction = quarry->lane->interaction;
    if (!interaction->fields->outcome)
        upset_by(sim, interaction, quarry->walker, "was carried off");
    follow_drop(sim, quarry->lane);
    interaction_wake(sim, interaction);
}

void follow_reopen_for(struct sim *sim, struct interaction *interaction, int64_t position) {
    struct indexes lanes = lanes_to_meet(sim, interaction, position);
    for (size_t i = 0; i < lanes.count; i++) {
        struct lane *lane = stray_lane(sim, interaction, position, lanes.items[i]);
        if (!lane)
            continue;
        struct quarry quarry = quarry_of(sim, lane);
        (lane->entity->parent ? end_carried : reopen)(&quarry);
    }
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

/* Returns false while it crosses a link, or has yet to plan again after being placed. */
static bool can_change_plan(const struct lane *lane) {
    return walking_lane(lane->entity) == lane ||
           (!lane->fields->journey.legs.count && !lane->entity->route && !lane->entity->parent);
}

/* Returns whether the walk, or standing still, is still a good way to meet a moving target. */
static bool plan_serves(const struct quarry *quarry, bool trails, int64_t contact_us) {
    const struct lane *lane = quarry->lane;
    int64_t now_us = quarry->sim->now_us;
    bool walks = walking_lane(quarry->walker) == lane;
    int64_t stops_us = walks ? lane->fields->until_us : now_us;
    struct point aim = lane->fields->pursuit.aim;
    if (!trails && contact_us > now_us && contact_us - PAUSE_US <= stops_us)
        return true;
    return walks &&
           point_distance(aim, intercept_last_place(quarry->sim, quarry->target)) <=
               (trails ? 0 : point_distance(pose_position(quarry->sim, quarry->walker), aim) / 4);
}

static int64_t contact_us(const struct quarry *quarry) {
    return intercept_contact_us(quarry->sim, quarry->walker, quarry->target, quarry->range_mm);
}

static void set_look(struct sim *sim, struct lane *lane, int64_t look_us) {
    struct pursuit pursuit = lane->fields->pursuit;
    pursuit.look_us = look_us == NEVER_US ? 0 : look_us;
    pursuit.settled = false;
    follow_set(sim, lane, &pursuit);
}

static void pursue(const struct quarry *quarry) {
    struct sim *sim = quarry->sim;
    struct lane *lane = quarry->lane;
    const struct pursuit *pursuit = &lane->fields->pursuit;
    struct meeting meeting = meeting_of(lane->follower);
    bool is_late = meeting.lane && !meeting.lane->entity;
    bool trails = quarry_is_in_reach(quarry, is_late ? 0 : TRAIL_MM) &&
                  meeting_keeps_waiting(sim, lane->follower, meeting, true);
    int64_t pause_us = walking_lane(quarry->walker) == lane && !trails ? WALK_ON_US : STAND_ON_US;
    int64_t look_us = pursuit->planned_us + pause_us;
    if (plan_serves(quarry, trails, contact_us(quarry))) {
        look_us = NEVER_US;
    } else if (look_us <= sim->now_us) {
        if (!follow_plan(quarry, trails))
            return;
        look_us = pursuit->look_us ? pursuit->look_us : NEVER_US;
    }
    int64_t next_us = contact_us(quarry);
    if (next_us == sim->now_us)
        next_us = quarry_is_in_reach(quarry, 0) ? NEVER_US : sim->now_us + POLL_US;
    if (is_late && trails) /* nothing tells it when the step's other roles are ready */
        next_us = fixed_min(next_us, sim->now_us + POLL_US);
    set_look(sim, lane, fixed_min(look_us, next_us));
}

static void wait_beside(const struct quarry *quarry) {
    if (!point_equal(quarry->lane->fields->pursuit.aim, quarry->place))
        follow_stand(quarry->sim, quarry->lane);
    set_look(quarry->sim, quarry->lane, NEVER_US);
}

static void keep_up(const struct quarry *quarry) {
    struct lane *lane = quarry->lane;
    if (!can_change_plan(lane)) {
        if (quarry_is_settled(quarry))
            return;
        set_look(quarry->sim, lane, NEVER_US);
        journey_spoil(quarry->sim, quarry->walker);
    } else if (try_to_arrive(quarry, true) || quarry_is_settled(quarry)) {
        return;
    } else {
        struct quarry now = quarry_of(quarry->sim, lane);
        if (now.moves)
            pursue(&now);
        else if (!quarry_is_reached(&now))
            follow_plan(&now, false);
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
    struct quarry quarry = quarry_of(sim, lane);
    try_to_arrive(&quarry, false);
}

void follow_look(struct sim *sim, struct alarm *alarm) {
    const struct follower *follower = OWNER_OF(alarm, struct follower, look);
    struct lane *lane = follower->lane;
    const struct pursuit *pursuit = &lane->fields->pursuit;
    if (follower->target &&
        (!entity_is_alive(follower->walker) || pose_carries(follower->walker, follower->target))) {
        follow_abandon(sim, lane);
    } else if (follower->target) {
        struct quarry quarry = quarry_of(sim, lane);
        (pursuit->awaits ? look_before_meeting : keep_up)(&quarry);
    }
    if (!pursuit_is_on(pursuit))
        return;
    if (!pursuit->gives_up_us || pursuit->gives_up_us > sim->now_us) {
        follow_schedule(sim, lane->follower);
        return;
    }
    struct attempt attempt = walking_attempt(sim, lane);
    attempt_fail(&attempt, OUTCOME_UNREACHABLE, lane->entity->name, "did not get there in time");
    follow_give_up(sim, lane, &attempt);
}
