/* Lets a steered walker skip the ends of its legs. Nobody chose those points, so one who is out of
 * the way does not go back to them, and does not walk into someone who stands on one. */
#include "render/crowd/lookout.h"

#include "render/shown_entity.h"

static bool has_strayed(const struct render *render, const struct walk *walk) {
    const struct playhead *head = &walk->activity.head;
    struct points leg = walk->route.points;
    struct point2 at = point2_of(walk_position(walk, playhead_at(head, render->now_us)));
    struct point2 start = point2_of(leg.items[0]);
    struct point2 end = point2_of(leg.items[leg.count - 1]);
    int64_t slack_mm = walk->activity.entity->kind->radius_mm / 8 + 2;
    return head->rate < FIXED_ONE ||
           fixed_abs(point2_side(start, end, at)) > slack_mm * point2_distance(start, end) ||
           walk_detour_after(walk, playhead_at(head, render->now_us)).count > 1;
}

static bool is_plain_leg(const struct job *job) {
    return job->op.kind == OP_ROUTE && walk_is_steered(job->walk) && !job->op.events.count &&
           job->op.channels.count == 1 && transits_next_us(job->walk) == NEVER_US;
}

/* Returns the leg that goes on from the end of this one, if it is waiting for nothing else. */
static struct walk *next_leg(const struct render *render, const struct walk *walk) {
    const struct activity *activity = &walk->activity;
    const struct shown_entity *entity = activity->entity;
    const struct job_part *part = OWNER_OF(entity->parts.first, struct job_part, in_entity);
    const struct job *next = part ? part->job : NULL;
    if (!next || !next->entry || !is_plain_leg(next) ||
        walk->next_event < activity->job->op.events.count || transits_next_us(walk) != NEVER_US ||
        entity->activities.first != entity->activities.last ||
        !shown_entity_is_moved_by(entity, &activity->job->op) ||
        queue_blocker(&render->queue, &next->entry->claims[0]) != activity->barrier)
        return NULL;
    return point_equal(next->op.points.items[0], walk_position(walk, walk->end_us)) ? next->walk
                                                                                    : NULL;
}

/* The walker's troubles go with it, so that a new leg does not renew its patience. `shift_us` is
 * from the one playhead to the other. */
static void inherit(struct avoider *next, const struct avoider *last, int64_t shift_us) {
    next->mark_us = last->mark_us + shift_us;
    next->stuck_us = last->stuck_us;
    next->opposed_us = last->opposed_us;
    next->squeeze = last->squeeze;
    next->squeeze_until_us = last->squeeze_until_us + shift_us;
    next->looked_us = last->looked_us;
}

/* Returns whether the walker is now on the next leg. */
static bool skip(struct render *render, struct walk *walk, struct walk *next) {
    const struct avoider last = walk->avoider;
    int64_t played_us = playhead_at(&walk->activity.head, render->now_us);
    const char **names = SCRATCH(render, const char *, last.overlapping.count);
    for (size_t i = 0; i < last.overlapping.count; i++)
        names[i] = last.overlapping.items[i];
    /* A leg that starts on time has a lag that is only sideways. Catching up would overshoot. */
    bool is_late = render->now_us - next->activity.job->op.stamp_us > CROWD_STEP_US;
    next->avoider.rate_limit = is_late ? 0 : FIXED_ONE;
    walk_hand_over(render, walk, next);
    if (!next->avoider.joined) {
        next->avoider.rate_limit = 0;
        return false;
    }
    inherit(&next->avoider, &last, next->activity.head.played_us - played_us);
    for (size_t i = 0; i < last.overlapping.count; i++)
        VEC_PUSH(&render->pool, &next->avoider.overlapping, names[i]);
    return true;
}

void legs_skip(struct render *render, struct walk *walk) {
    for (struct walk *next = NULL;
         has_strayed(render, walk) && (next = next_leg(render, walk)) && skip(render, walk, next);)
        walk = next;
}
