/* Keeps doors and root motion in the simulation's order on screen, when either is late. A clip
 * cannot halt at a door as a walker does, so one operation waits for the other. */
#include "render/activity.h"
#include "render/arb.h"
#include "render/door.h"
#include "render/job.h"

enum { LEAST_RETRY_US = 1000, ROUNDING_MM = 3 };

/* Finds the clip times at which a clip's root motion enters and leaves a door. */
static bool span_in_door(const struct world *world, const struct controller *clip, uint32_t door,
                         struct door_span *span) {
    const struct point *ends = clip->moves.items;
    int64_t whole = clip->moves.count ? point_distance(ends[0], ends[1]) : 0;
    for (struct door_crossing in = {.leave_mm = -1};
         whole && world_next_door(world, ends[0], ends[1], in.leave_mm, &in);) {
        if (in.door != door)
            continue;
        *span = (struct door_span){
            door, fixed_scale(controller_span_us(clip), in.enter_mm - ROUNDING_MM, whole),
            fixed_scale(controller_span_us(clip), in.leave_mm, whole)};
        return true;
    }
    return false;
}

/* Returns how much of a track is still to be played before a time in one of its clips. */
static int64_t left_to_play_us(const struct render *render, const struct job *arb,
                               const struct controller *clip, int64_t clip_us) {
    const struct arb_track *track = &arb->arb->tracks[clip->track];
    if (track->finished || track_clip(track) > clip)
        return 0;
    int64_t played_us = track->playing ? playhead_at(&track->activity.head, render->now_us) : -1;
    return track_clip(track) == clip
               ? clip_us - played_us
               : fixed_max(clip->start_us - track_clip(track)->start_us - played_us + clip_us, 1);
}

static bool waits_for_arb(struct render *render, struct job *job, const struct shown_door *door,
                          struct job *arb) {
    for (size_t i = 0; i < arb->op.controllers.count; i++) {
        const struct controller *clip = &arb->op.controllers.items[i];
        struct door_span span;
        if (!span_in_door(render->world, clip, door->def->number, &span) ||
            arb->op.stamp_us + clip->start_us + span.enter_us >= job->op.stamp_us)
            continue;
        /* The `stop` that sends the clip back through the door may enter next. */
        if (!job->forecast && job->entered_us == render->now_us) {
            job->forecast = true;
            job_retry_at(render, job, render->now_us);
            return true;
        }
        int64_t left_us = left_to_play_us(render, arb, clip, span.leave_us);
        if (left_us <= 0)
            continue;
        if (arb->stage == JOB_STARTED)
            job_retry_at(render, job, render->now_us + fixed_max(left_us, LEAST_RETRY_US));
        job->blame =
            (struct blame){CAUSE_PARTNER, arb->op.id, arb->parts[clip->track].entity->name};
        return job_wait_in(job, &arb->waiters);
    }
    return false;
}

bool door_waits_for_clips(struct render *render, struct job *job, const struct shown_door *door) {
    LIST_EACH (other, &render->admitted, struct job, in_render) {
        if (other->arb && other->op.id < job->op.id && waits_for_arb(render, job, door, other))
            return true;
    }
    return false;
}

/* Returns an operation that the simulation did before this one, and that has yet to open a door. */
static struct job *late_opener(const struct shown_door *door, const struct op *op) {
    LIST_EACH (job, &door->jobs, struct job, in_door) {
        if (job->op.open.value && !job->withdrawn && !job->shown_early && job->op.id < op->id &&
            job->op.stamp_us <= op->stamp_us)
            return job;
    }
    return NULL;
}

static bool waits_for_opener(struct render *render, struct job *job, const struct point ends[2]) {
    for (struct door_crossing in = {.leave_mm = -1};
         world_next_door(render->world, ends[0], ends[1], in.leave_mm, &in);) {
        const struct shown_door *door = door_numbered(render, in.door);
        struct job *opener = door_shown(render, door)->open ? NULL : late_opener(door, &job->op);
        if (opener) {
            job->blame = (struct blame){CAUSE_PARTNER, opener->op.id, door->name};
            return job_wait_in(job, &opener->waiters);
        }
    }
    return false;
}

bool arb_waits_for_doors(struct render *render, struct job *job) {
    job_stop_waiting(job);
    for (size_t i = 0; i < job->op.controllers.count; i++) {
        const struct points moves = job->op.controllers.items[i].moves;
        if (moves.count && waits_for_opener(render, job, moves.items))
            return true;
    }
    return false;
}
