/* Lets a steered walker skip the ends of its legs. Nobody chose those points, so one who is out of
 * the way does not go back to them, and does not walk into someone who stands on one. */
#include "render/crowd/lookout.h"

#include "render/shown_entity.h"

bool legs_has_strayed(const struct render *render, const struct walk *walk) {
    const struct playhead *head = &walk->activity.head;
    return walk_is_steered(walk) &&
           (head->rate < FIXED_ONE ||
            walk_detour_after(walk, playhead_at(head, render->now_us)).count);
}

static bool is_plain_leg(const struct job *job) {
    return job->op.kind == OP_ROUTE && walk_is_steered(job->walk) && !job->op.events.count &&
           job->op.channels.count == 1 && !job->walk->transits;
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

void legs_skip(struct render *render, struct walk *walk) {
    for (struct walk *next = NULL;
         legs_has_strayed(render, walk) && (next = next_leg(render, walk)); walk = next) {
        struct avoider was = walk->avoider;
        int64_t played_us = playhead_at(&walk->activity.head, render->now_us);
        walk->avoider.overlapping = next->avoider.overlapping; /* none */
        if (!walk_hand_over(render, walk, next)) {
            walk->avoider.overlapping = was.overlapping;
            break;
        }
        if (!next->avoider.joined) {
            VEC_RELEASE(&render->pool, &was.overlapping);
            break;
        }
        int64_t shift_us = next->activity.head.played_us - played_us;
        next->avoider.overlapping = was.overlapping;
        next->avoider.mark_us = was.mark_us + shift_us;
        next->avoider.stuck_us = was.stuck_us;
        next->avoider.opposed_us = was.opposed_us;
        next->avoider.squeeze = was.squeeze;
        next->avoider.squeeze_until_us = was.squeeze_until_us + shift_us;
    }
}
