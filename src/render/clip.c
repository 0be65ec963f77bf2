/* Plays one clip: its rate, events, branch points and end. Anything that may start other jobs is
 * done from the clip's wakeup, one action at a time, so that those jobs never see a half-updated
 * clip. */
#include "render/activity.h"
#include "render/arb.h"
#include "render/drift.h"
#include "render/job.h"
#include "render/shown_entity.h"

static int64_t natural_end_us(const struct controller *clip) {
    return clip->length_us - clip->blend_out_us;
}

static bool needs_branch(const struct arb_track *track) {
    return track_clip(track)->branches_us.count && track_is_on_last(track);
}

/* Returns the first branch point at or after a clip time. A loop's branch points repeat. */
static int64_t branch_from_us(const struct controller *clip, int64_t from_us) {
    const struct ints branches = clip->branches_us;
    if (!branches.count || clip->skippable)
        return NEVER_US;
    int64_t lap_us =
        clip->loop && from_us > 0 ? (from_us - 1) / clip->length_us * clip->length_us : 0;
    for (size_t i = 0; i < branches.count; i++)
        if (lap_us + branches.items[i] >= from_us)
            return lap_us + branches.items[i];
    return clip->loop ? lap_us + clip->length_us + branches.items[0] : NEVER_US;
}

/* Returns the clip's own end time. Filler must begin when the simulation expects it, so if filler
 * follows, `for` ends the clip, unless that would be between branch points. */
static int64_t own_end_us(const struct arb_track *track) {
    const struct controller *clip = track_clip(track);
    if (clip->loop)
        return NEVER_US;
    if (!clip->for_us || track->current + 1 >= track->kept_end)
        return natural_end_us(clip);
    return clip->branches_us.count ? fixed_max(clip->for_us, natural_end_us(clip)) : clip->for_us;
}

/* Returns the clip time at which the clip ends, unless another motion replaces it. */
static int64_t end_us(const struct arb_track *track) {
    const struct controller *clip = track_clip(track);
    int64_t own_us = own_end_us(track);
    if (track->stop_us == NEVER_US || track->stopped != track->current)
        return own_us;
    if (!clip->branches_us.count || clip->skippable)
        return fixed_min(own_us, track->stop_us);
    return fixed_min(own_us, fixed_max(branch_from_us(clip, track->stop_us), track->branch_us));
}

/* Returns the clip time at which the clip frees its role, unless a branch point does so. */
static int64_t release_us(const struct arb_track *track) {
    const struct controller *clip = track_clip(track);
    if (track->released || (!clip->skippable && !track_is_on_last(track)) || needs_branch(track))
        return NEVER_US;
    return clip->interruptible || clip->skippable ? 0 : natural_end_us(clip);
}

static int64_t next_event_us(const struct arb_track *track) {
    const struct op *op = &track->activity.job->op;
    return track->next_event < op->events.count
               ? track->lap_us + op->events.items[track->next_event].at_us
               : NEVER_US;
}

static bool has_own_events(const struct job *job, size_t controller) {
    for (size_t i = event_first(job, controller); i < job->op.events.count; i = job->events[i].next)
        if (!job->op.events.items[i].slot)
            return true;
    return false;
}

/* Returns the next event, and moves past it. Events without a handler repeat on every lap of a
 * loop. */
static size_t pass_event(struct arb_track *track) {
    const struct job *job = track->activity.job;
    const struct controller *clip = track_clip(track);
    size_t event = track->next_event;
    track->next_event = job->events[event].next;
    if (track->next_event == job->op.events.count && clip->loop &&
        has_own_events(job, track->current)) {
        track->next_event = event_first(job, track->current);
        track->lap_us += clip->length_us;
    }
    return event;
}

static bool locate(const struct activity *activity, int64_t now_us, struct point *at) {
    const struct arb_track *track = track_of(activity);
    const struct controller *clip = track_clip(track);
    if (!track->playing || !clip->moves.count ||
        !shown_entity_is_moved_by(activity->entity, &activity->job->op))
        return false;
    int64_t span_us = controller_span_us(clip);
    int64_t played_us = fixed_min(playhead_at(&activity->head, now_us), span_us);
    if (track->stopped == track->current)
        played_us = fixed_min(played_us, track->stop_us);
    *at = point_between(clip->moves.items[0], clip->moves.items[1], played_us, span_us);
    return true;
}

static struct cue cue_about(const struct arb_track *track, enum cue_kind kind) {
    const struct controller *clip = track_clip(track);
    return (struct cue){.kind = kind,
                        .op = track->activity.job->op.id,
                        .actor = clip->actor,
                        .controller = (int64_t)track->current,
                        .clip = clip->clip,
                        .part = clip->part,
                        .blend_us = clip->blend_out_us};
}

static bool describe(struct render *render, const struct activity *activity, struct cue *cue) {
    const struct arb_track *track = track_of(activity);
    const struct controller *clip = track_clip(track);
    if (!track->playing)
        return false;
    *cue = cue_about(track, CUE_CLIP);
    cue->offset_us = playhead_at(&activity->head, render->now_us);
    cue->rate = activity->head.rate;
    cue->loop = clip->loop;
    cue->ik = clip->ik;
    cue->ik_at = clip->ik_at;
    cue->link = activity->job->op.link;
    struct point *ends = SCRATCH(render, struct point, 2);
    if (locate(activity, render->now_us, &ends[0])) {
        int64_t left_us = fixed_max(controller_span_us(clip) - cue->offset_us, 0);
        ends[1] = cue->rate ? clip->moves.items[1] : ends[0];
        cue->points = (struct points){ends, 2};
        cue->duration_us = cue->rate ? fixed_scale(left_us, FIXED_ONE, cue->rate) : 0;
    }
    return true;
}

static int64_t wanted_rate(const struct render *render, const struct arb_track *track) {
    if (render->frozen)
        return 0;
    return playhead_lag_us(&track->activity.head, render->now_us) ? track->catch_up_rate
                                                                  : FIXED_ONE;
}

/* After the last tick, loops and filler end at once, since nothing else would end them. */
static bool must_end_now(const struct render *render, const struct arb_track *track) {
    const struct controller *clip = track_clip(track);
    return render->playing_out && (clip->loop || clip->skippable);
}

void clip_reschedule(struct render *render, struct arb_track *track) {
    const struct playhead *head = &track->activity.head;
    int64_t goal_us = fixed_min(fixed_min(end_us(track), release_us(track)),
                                fixed_min(next_event_us(track), track->branch_us));
    activity_wake_at(render, &track->activity,
                     must_end_now(render, track) ? render->now_us
                                                 : fixed_min(playhead_reaches_us(head, goal_us),
                                                             playhead_catches_up_us(head)));
}

static void pace(struct render *render, struct activity *activity) {
    struct arb_track *track = track_of(activity);
    if (!track->playing)
        return;
    playhead_set(&activity->head, render->now_us, playhead_at(&activity->head, render->now_us),
                 wanted_rate(render, track));
    activity_show(render, activity);
    clip_reschedule(render, track);
}

static void set_tail(const struct render *render, struct arb_track *track, int64_t lasts_us) {
    track->tail_end_us = fixed_max(track->tail_end_us, render->now_us + lasts_us);
    track->tail_lag_us = playhead_lag_us(&track->activity.head, render->now_us);
}

/* Schedules the events that are left when a clip ends. If it plays out, they fire during its blend
 * out. If it is cut, those with handlers fire as soon as their stamps allow. */
static void leave_events(struct render *render, struct arb_track *track, int64_t played_us,
                         bool plays_out) {
    struct job *job = track->activity.job;
    for (size_t i = track->next_event; i < job->op.events.count; i = job->events[i].next) {
        const struct event *event = &job->op.events.items[i];
        int64_t left_us = track->lap_us + event->at_us - played_us;
        if (!event->slot && !plays_out && left_us > 0)
            continue;
        track_defer_event(render, track, i, render->now_us + (plays_out ? left_us : 0));
    }
    if (plays_out)
        set_tail(render, track, track_clip(track)->blend_out_us);
}

static void end_clip(struct render *render, struct arb_track *track, bool giving_way) {
    struct activity *activity = &track->activity;
    const struct controller *clip = track_clip(track);
    int64_t played_us = playhead_at(&activity->head, render->now_us);
    bool whole = played_us >= (clip->loop ? controller_span_us(clip) : natural_end_us(clip));
    struct cue cue = cue_about(track, CUE_CLIP_END);
    cue.outcome = whole ? CLIP_PLAYED : CLIP_CUT;
    render_cue(render, &cue);
    if (!whole && playhead_lag_us(&activity->head, render->now_us))
        drift_note_cut(activity->entity);
    leave_events(render, track, played_us, whole && !clip->loop);
    if (clip->moves.count) {
        bool last = giving_way || track->current + 1 >= track->kept_end;
        shown_entity_halt(render, activity->entity, &activity->job->op,
                          last ? track->destination.value : clip->moves.items[1]);
    }
    track_advance(render, track, giving_way || clip->loop);
}

static void give_way(struct render *render, struct activity *activity) {
    end_clip(render, track_of(activity), true);
}

/* Returns whether an operation is waiting for the track's role, or for a channel that the ARB also
 * blocks. */
static bool is_awaited(const struct render *render, const struct arb_track *track) {
    const struct job *job = track->activity.job;
    bool awaited = queue_is_awaited(&render->queue, track->activity.barrier);
    for (size_t i = 0; !awaited && i < job->op.channels.count; i++)
        awaited = job->holds[i] && queue_is_awaited(&render->queue, job->holds[i]);
    return awaited;
}

static void pass_branch(struct render *render, struct arb_track *track) {
    struct activity *activity = &track->activity;
    track->at_branch_us = render->now_us;
    track->branch_us = branch_from_us(track_clip(track), track->branch_us + 1);
    clip_reschedule(render, track);
    if (!needs_branch(track))
        return;
    if (jobs_want(activity->entity, activity->mask, true))
        give_way(render, activity);
    else if (activity->barrier && is_awaited(render, track))
        track_release(render, track);
}

static void wake(struct render *render, struct wakeup *wakeup) {
    struct arb_track *track = OWNER_OF(wakeup, struct arb_track, activity.wakeup);
    struct activity *activity = &track->activity;
    int64_t played_us = playhead_at(&activity->head, render->now_us);
    if (next_event_us(track) <= fixed_min(played_us, end_us(track))) {
        size_t event = pass_event(track);
        clip_reschedule(render, track);
        event_reach(render, activity->job, event, activity->entity);
    } else if (played_us >= end_us(track) || must_end_now(render, track)) {
        end_clip(render, track, false);
    } else if (played_us >= release_us(track)) {
        /* To schedule whatever comes after that. */
        activity_wake_at(render, activity, render->now_us);
        track_release(render, track);
    } else if (played_us >= track->branch_us) {
        pass_branch(render, track);
    } else if (activity->head.rate != wanted_rate(render, track)) {
        pace(render, activity);
    } else {
        clip_reschedule(render, track);
    }
}

void clip_begin(struct render *render, struct arb_track *track, int64_t catch_up_rate) {
    struct activity *activity = &track->activity;
    const struct controller *clip = track_clip(track);
    track->playing = true;
    track->branches |= needs_branch(track);
    track->catch_up_rate = catch_up_rate;
    track->next_event = event_first(activity->job, track->current);
    track->lap_us = 0;
    track->branch_us = branch_from_us(clip, 1);
    track->at_branch_us = -1;
    activity->head = (struct playhead){.origin_us = activity->job->op.stamp_us + clip->start_us,
                                       .since_us = render->now_us};
    if (clip->loop || clip->skippable)
        drift_note_cut(activity->entity);
    /* Filler after a loop never plays, so its events must not wait for the loop to end. */
    if (clip->loop) {
        set_tail(render, track, clip->length_us);
        track_defer_events(render, track, track->current + 1);
    }
    pace(render, activity);
}

static int64_t lag_us(const struct activity *activity, int64_t now_us) {
    const struct arb_track *track = track_of(activity);
    const struct controller *clip = track_clip(track);
    if (!track->playing)
        return fixed_max(now_us - activity->job->op.stamp_us - clip->start_us, 0);
    /* After its `for`, a clip plays on only because nothing replaces it, which is not lag. */
    if (clip->loop || clip->skippable ||
        playhead_at(&activity->head, now_us) > controller_span_us(clip))
        return 0;
    return playhead_lag_us(&activity->head, now_us);
}

static enum drift_cause delay(const struct activity *activity, int64_t now_us) {
    const struct arb_track *track = track_of(activity);
    if (!track->playing || !track->released)
        return CAUSE_STALL; /* seen only by an operation that is not on its actor's channel */
    return needs_branch(track) && track->at_branch_us != now_us ? CAUSE_BRANCH : CAUSE_NONE;
}

static void schedule(struct render *render, struct activity *activity) {
    if (track_of(activity)->playing)
        clip_reschedule(render, track_of(activity));
}

const struct activity_kind clip_kind = {.recovery = RECOVERY_SCALE,
                                        .wake = wake,
                                        .schedule = schedule,
                                        .pace = pace,
                                        .describe = describe,
                                        .locate = locate,
                                        .lag_us = lag_us,
                                        .delay = delay,
                                        .give_way = give_way};
