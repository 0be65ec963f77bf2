/* Finds a follower's meeting, and decides whether the follower waits for it. */
#include "sim/steps/meeting.h"

#include "sim/schedule/lineup.h"

/* A meeting that is more steps away than this is found only when it is ready to start. */
enum { MOST_STEPS_AHEAD = 256 };

bool meeting_could_be(const struct interaction *interaction, const struct entity *target) {
    return lineup_first_of(target, interaction) != NULL;
}

/* A late role that has not been taken is only passed over by a step that does not name it. */
struct lane *meeting_lane(const struct interaction *interaction, int64_t position,
                          const struct entity *entity) {
    const struct step *step = lane_step_at(interaction->program, position);
    struct lane *first = NULL;
    LINEUP_EACH_OF (lane, entity, interaction) {
        size_t index = lane_index(lane);
        if (indexes_have(lane->entity ? step->lanes : step->named, index) &&
            lane_at(interaction, index, position) == lane && (!first || index < lane_index(first)))
            first = lane;
    }
    return first;
}

/* Returns the first position after `position` that is left on a lane that overlaps `own`, or 0. */
static int64_t next_overlapping(const struct lane *own, int64_t position) {
    int64_t least = 0;
    LINEUP_EACH_OF (lane, own->entity, own->interaction) {
        if (!(lane->fields->mask & own->fields->mask) || !lane->fields->next)
            continue;
        int64_t next = lane->fields->next > position
                           ? lane->fields->next
                           : lane_next_after(own->interaction->program, lane_index(lane), position);
        if (next && (!least || next < least) && (!lane->copy || next < lane->copy->ends))
            least = next;
    }
    return least;
}

struct meeting meeting_of(const struct follower *follower) {
    const struct interaction *interaction = follower->lane->interaction;
    int64_t position = 0;
    for (int i = 0; (position = next_overlapping(follower->lane, position)); i++) {
        const struct step *step = lane_step_at(interaction->program, position);
        if (i == MOST_STEPS_AHEAD)
            return (struct meeting){position, NULL, false};
        if (step->kind == STEP_ROUTE &&
            lane_at(interaction, step->subject_lane, position)->entity == follower->walker)
            break;
        struct lane *lane = meeting_lane(interaction, position, follower->target);
        if (lane)
            return (struct meeting){position, lane, i == 0};
    }
    return (struct meeting){0};
}

bool meeting_is_ready(struct meeting meeting) {
    const struct lane *lane = meeting.lane;
    return lane && lane->entity && lane->fields->next == meeting.position && !lane_occupant(lane) &&
           lane_is_clear(lane);
}

bool meeting_is_in_ring(const struct sim *sim, const struct follower *follower) {
    const struct entity *first = follower->walker;
    for (size_t i = 0; i < sim->follower_count; i++) {
        const struct entity *ahead = pose_carrier(follower->target);
        const struct lane *next = follow_lane(ahead);
        if (ahead == first || !next)
            return ahead == first;
        follower = next->follower;
    }
    return true;
}

static bool has_open_loop(struct block block, size_t lane) {
    for (const struct step *step = block.steps; block.count--; step++)
        if (indexes_have(step->lanes, lane) &&
            (step->leaves_loop || step->skips < 0 || has_open_loop(step->body, lane)))
            return true;
    return false;
}

/* Returns whether the target has a step in progress that is worth waiting for. Another follower's
 * may be waiting for this one, and an `until` loop for a step that the walker has yet to take. */
static bool is_occupied(const struct sim *sim, const struct follower *follower,
                        struct meeting meeting) {
    const struct lane *occupant = lane_occupant(meeting.lane);
    if (!occupant)
        return false;
    if (occupant == follow_lane(follower->target) &&
        (occupant->fields->until_us == FOLLOW_STANDING_US || meeting_is_in_ring(sim, follower)))
        return false;
    const struct program *program = occupant->interaction->program;
    return meeting.is_next || (occupant->fields->until_us != FOLLOW_STANDING_US &&
                               !has_open_loop(program->steps, lane_index(occupant)) &&
                               !has_open_loop(program->on_cancel, lane_index(occupant)));
}

/* Something that is carried or thrown can be taken in passing, but not used for any time. */
static bool is_in_transit(const struct follower *follower, struct meeting meeting,
                          bool is_last_word) {
    const struct entity *target = follower->target;
    const struct entity *carrier = pose_carrier(target);
    const struct lane *lane = follower->lane;
    int64_t use = meeting.position;
    if (!use && claim_is_by(target, lane->interaction))
        use = lane->fields->next;
    if (!use || (carrier == target && target->kind->actor))
        return false;
    const struct step *step = lane_step_at(lane->interaction->program, use);
    if (!step_takes_time(step) || step->kind == STEP_ROUTE)
        return false;
    return carrier->route ||
           (!is_last_word && carrier != target && (carrier->queued.first || steer_is_on(carrier)));
}

bool meeting_keeps_waiting(const struct sim *sim, const struct follower *follower,
                           struct meeting meeting, bool is_last_word) {
    if (is_in_transit(follower, meeting, is_last_word))
        return true;
    if (!meeting.lane)
        return false;
    if (!meeting.lane->entity) /* a late role whose step waits for a third one */
        return meeting.is_next && pose_carrier(follower->target)->route &&
               !meeting_is_in_ring(sim, follower);
    return is_last_word ? is_occupied(sim, follower, meeting) : !meeting_is_ready(meeting);
}
