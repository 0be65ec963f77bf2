/* Orders an ARB's clips: sync groups, skippable filler, the release of roles, and stops. */
#include "render/arb.h"

#include "render/activity.h"
#include "render/job.h"
#include "render/shown_entity.h"
#include "world/plane.h"

#include <string.h>

static const struct controller *clip_at(const struct job *job, size_t index) {
    return &job->op.controllers.items[index];
}

void arb_lay_out(struct job *job) {
    struct arb_state *arb = job->arb = JOB_NEW(job, struct arb_state, 1);
    arb->tracks = JOB_NEW(job, struct arb_track, job->part_count);
    arb->groups = JOB_NEW(job, struct sync_group, job->op.controllers.count + 1);
    arb->unreleased = arb->unfinished = job->part_count;
    for (size_t i = 0; i < job->op.controllers.count; i++) {
        const struct controller *clip = clip_at(job, i);
        struct arb_track *track = &arb->tracks[clip->track];
        if (!track->end) {
            *track = (struct arb_track){.first = i, .current = i, .stop_us = NEVER_US};
            activity_lay_out(&track->activity, &clip_kind, &job->parts[clip->track]);
        }
        track->end = track->kept_end = i + 1;
        if (clip->moves.count)
            track->destination = SOME_POINT(clip->moves.items[1]);
        arb->groups[clip->sync].members++;
        job->stoppable_us = fixed_max(job->stoppable_us,
                                      job->op.stamp_us + clip->start_us + controller_span_us(clip));
    }
}

void arb_prepare(struct render *render, struct job *job) {
    for (size_t i = 0; i < job->part_count; i++)
        activity_prepare(render, &job->arb->tracks[i].activity);
}

bool track_is_on_last(const struct arb_track *track) {
    const struct controller *clip = track_clip(track);
    return !clip->skippable && (track->current + 1 >= track->kept_end || clip[1].skippable);
}

void track_release(struct render *render, struct arb_track *track) {
    struct job *job = track->activity.job;
    if (track->released)
        return;
    track->released = true;
    activity_release(render, &track->activity);
    if (!--job->arb->unreleased)
        job_release_holds(render, job, true);
}

static void finish(struct render *render, struct arb_track *track) {
    struct job *job = track->activity.job;
    if (track->finished)
        return;
    track->finished = true;
    struct shown_entity *entity = track->activity.entity;
    if (track->destination.set && !point_equal(entity->at, track->destination.value))
        shown_entity_halt(render, entity, &job->op, track->destination.value);
    if (!--job->arb->unfinished)
        job_end(render, job);
}

void track_defer_event(struct render *render, struct arb_track *track, size_t index,
                       int64_t due_us) {
    struct job *job = track->activity.job;
    int64_t in_order_us =
        fixed_min(event_stamp_us(job, index) + track->tail_lag_us, track->tail_end_us);
    event_defer(render, job, index, fixed_max(due_us, in_order_us));
}

void track_defer_events(struct render *render, struct arb_track *track, size_t first) {
    struct job *job = track->activity.job;
    for (size_t i = first; i < track->end; i++)
        for (size_t k = event_first(job, i); k < job->op.events.count; k = job->events[k].next)
            if (job->op.events.items[k].slot)
                track_defer_event(render, track, k, render->now_us);
}

/* Drops the clips from the current one on. Their events that have handlers still fire. */
static void end_track(struct render *render, struct arb_track *track) {
    struct job *job = track->activity.job;
    for (size_t i = track->current; i < track->end; i++)
        record_put(render->records, RECORD_SKIP, &(struct skip){job->op.id, (int64_t)i});
    track_defer_events(render, track, track->current);
    track->current = track->end - 1;
    finish(render, track);
    /* Leave the entity's list first, because the jobs that this releases look there. */
    list_remove(&track->activity.entity->activities, &track->activity.in_entity);
    track_release(render, track);
    activity_end(render, &track->activity);
}

static int64_t catch_up_rate_of(const struct arb_track *track) {
    const struct controller *clip = track_clip(track);
    bool may =
        shown_entity_catch_up(track->activity.entity).enabled && !clip->loop && !clip->skippable;
    return may ? fixed_max(clip->max_rate, FIXED_ONE) : FIXED_ONE;
}

static void join_group(struct render *render, struct arb_track *track) {
    struct job *job = track->activity.job;
    int64_t number = track_clip(track)->sync;
    struct sync_group *group = &job->arb->groups[number];
    int64_t rate = catch_up_rate_of(track);
    group->rate = group->ready++ ? fixed_min(group->rate, rate) : rate;
    for (size_t i = 0; group->ready == group->members && i < job->part_count; i++) {
        struct arb_track *member = &job->arb->tracks[i];
        if (!member->playing && !member->finished && track_clip(member)->sync == number)
            clip_begin(render, member, group->rate);
    }
}

static void begin_current(struct render *render, struct arb_track *track) {
    struct activity *activity = &track->activity;
    if (track->current >= track->kept_end) {
        end_track(render, track);
        return;
    }
    const struct controller *clip = track_clip(track);
    if (clip->skippable &&
        (render->playing_out || jobs_want(activity->entity, activity->mask, false))) {
        end_track(render, track);
    } else if (clip->sync) {
        join_group(render, track);
    } else {
        if (clip->skippable)
            finish(render, track);
        clip_begin(render, track, catch_up_rate_of(track));
    }
}

void track_advance(struct render *render, struct arb_track *track, bool giving_way) {
    track->playing = false;
    track->current++;
    if (giving_way)
        end_track(render, track);
    else
        begin_current(render, track);
}

void arb_start(struct render *render, struct job *job) {
    struct arb_track *tracks = job->arb->tracks;
    for (size_t i = 0; i < job->part_count; i++) {
        activity_begin(render, &tracks[i].activity);
        size_t moving = tracks[i].first;
        while (moving < tracks[i].end && !clip_at(job, moving)->moves.count)
            moving++;
        if (moving < tracks[i].end)
            shown_entity_claim_standing(render, tracks[i].activity.entity, &job->op,
                                        clip_at(job, moving)->moves.items[0]);
    }
    for (size_t i = 0; i < job->part_count; i++)
        begin_current(render, &tracks[i]);
}

static void withdraw_events(struct render *render, struct job *job, const struct op *stop,
                            const struct ending *ending) {
    const struct arb_track *track =
        &job->arb->tracks[clip_at(job, (size_t)ending->controller)->track];
    size_t first = (size_t)ending->controller + !(ending->dropped || ending->clip_us.set);
    for (size_t i = first; i < track->end; i++)
        for (size_t k = event_first(job, i); k < job->op.events.count; k = job->events[k].next)
            if (job->op.events.items[k].slot && event_stamp_us(job, k) > stop->stamp_us)
                event_withdraw(render, job, k);
}

/* A clip that should never have begun ends now if it can be interrupted, and otherwise finishes. */
static void stop_track(struct render *render, struct arb_track *track) {
    struct activity *activity = &track->activity;
    if (track->finished && track->destination.set)
        shown_entity_halt(render, activity->entity, &activity->job->op, track->destination.value);
    if (!activity_is_going(activity))
        return;
    const struct controller *clip = track_clip(track);
    if (track->current >= track->kept_end && !track->playing) {
        end_track(render, track);
        return;
    }
    if (track->current >= track->kept_end && (clip->interruptible || clip->skippable)) {
        track->stopped = track->current;
        track->stop_us = 0;
    }
    if (track->playing)
        clip_reschedule(render, track);
}

static struct arb_track *track_ended_by(const struct job *job, const struct ending *ending) {
    if (ending->controller < 0 || (size_t)ending->controller >= job->op.controllers.count)
        return NULL;
    return &job->arb->tracks[clip_at(job, (size_t)ending->controller)->track];
}

/* Returns the start from which the playing clip goes through where it is shown, on its way to a new
 * end. If it has run ahead past that end, it jumps there: what stopped it may now be between. */
static struct point start_towards(const struct render *render, const struct arb_track *track,
                                  const struct op *stop, struct point at, struct point end) {
    enum { MOST_STRETCH = 1000 };
    const struct controller *clip = track_clip(track);
    const struct point *was = clip->moves.items;
    int64_t span_us = controller_span_us(clip);
    int64_t played_us = playhead_at(&track->activity.head, render->now_us);
    bool is_ahead = track->activity.job->op.stamp_us + clip->start_us + played_us > stop->stamp_us;
    if (is_ahead && point2_dot(point2_of(at), point2_of(end), point2_of(was[1])) <= 0)
        return end;
    return point_between(end, at, span_us,
                         fixed_max(span_us - played_us, fixed_div_ceil(span_us, MOST_STRETCH)));
}

/* Gives an actor's clips new ends. A clip that is playing goes on from wherever it is shown, which
 * may be behind or ahead of the simulation. */
static void redirect(struct render *render, struct job *job, const struct op *stop) {
    size_t count = job->op.controllers.count;
    struct controller *clips = JOB_NEW(job, struct controller, count);
    struct arb_track *track = NULL;
    const struct point *end = stop->points.items;
    memcpy(clips, job->op.controllers.items, count * sizeof *clips);
    for (size_t i = 0; i < count && end < stop->points.items + stop->points.count; i++) {
        if (!clips[i].moves.count || !text_equal(clips[i].actor, stop->actor))
            continue;
        struct point *ends = JOB_NEW(job, struct point, 2);
        ends[0] = track ? end[-1] : clips[i].moves.items[0];
        ends[1] = *end++;
        track = &job->arb->tracks[clips[i].track];
        struct point at;
        if (track->current == i && clip_kind.locate(&track->activity, render->now_us, &at))
            ends[0] = start_towards(render, track, stop, at, ends[1]);
        clips[i].moves.items = ends;
    }
    if (!track)
        return;
    job->op.controllers.items = clips;
    track->destination = SOME_POINT(end[-1]);
    if (track->finished)
        shown_entity_halt(render, track->activity.entity, &job->op, end[-1]);
    else if (track->playing && track_clip(track)->moves.count)
        activity_show(render, &track->activity);
    jobs_wake(render, &job->waiters);
}

void arb_stop(struct render *render, struct job *job, const struct op *stop) {
    if (stop->points.count)
        redirect(render, job, stop);
    const struct ending *endings = stop->endings.items;
    for (size_t i = 0; i < stop->endings.count; i++) {
        struct arb_track *track = track_ended_by(job, &endings[i]);
        if (!track)
            continue;
        track->stopped = (size_t)endings[i].controller;
        track->kept_end = track->stopped + !endings[i].dropped;
        if (endings[i].clip_us.set)
            track->stop_us = endings[i].clip_us.value;
        if (endings[i].moves_to.set)
            track->destination = endings[i].moves_to;
        withdraw_events(render, job, stop, &endings[i]);
    }
    for (size_t i = 0; job->stage == JOB_STARTED && i < stop->endings.count; i++)
        if (track_ended_by(job, &endings[i]))
            stop_track(render, track_ended_by(job, &endings[i]));
}

bool arb_is_idling(const struct activity *activity) {
    if (activity->kind != &clip_kind || !track_of(activity)->playing)
        return false;
    const struct controller *clip = track_clip(track_of(activity));
    return clip->loop || clip->skippable;
}

bool arb_is_at_branch(const struct activity *activity, int64_t now_us) {
    return activity->kind == &clip_kind && track_of(activity)->playing &&
           track_of(activity)->at_branch_us == now_us;
}

bool arb_needs_branch(const struct job *job, const struct shown_entity *entity) {
    for (size_t i = 0; job->arb && job->stage == JOB_STARTED && i < job->part_count; i++) {
        const struct arb_track *track = &job->arb->tracks[i];
        if (job->parts[i].entity == entity && track->branches)
            return true;
    }
    return false;
}
