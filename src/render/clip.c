/* Playing one clip: its rate, events, branch points and end. Whatever may start other jobs is done
 * from the clip's wakeup, one thing at a time, so that nothing here is ever half done. */
#include "render/activity.h"
#include "render/drift.h"
#include "render/event.h"
#include "render/job.h"
#include "render/shown_entity.h"
#include "render/track.h"

static int64_t natural_end_us(const struct controller *clip) {
    return clip->length_us - clip->blend_out_us;
}

static bool needs_branch(const struct player *player) {
    return player_clip(player)->branches_us.count && player_is_on_last(player);
}

/* The first branch point at or after that clip time; a loop's repeat. */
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

/* Filler begins when the simulation expects it to, so with filler to come `for` ends a clip, unless
 * that would be between branch points. */
static int64_t own_end_us(const struct player *player) {
    const struct controller *clip = player_clip(player);
    if (clip->loop)
        return NEVER_US;
    if (!clip->for_us || player->current + 1 >= player->kept_end)
        return natural_end_us(clip);
    return clip->branches_us.count ? fixed_max(clip->for_us, natural_end_us(clip)) : clip->for_us;
}

/* The clip time at which it ends unless something takes over. */
static int64_t end_us(const struct player *player) {
    const struct controller *clip = player_clip(player);
    int64_t own_us = own_end_us(player);
    if (player->stop_us == NEVER_US || player->stopped != player->current)
        return own_us;
    if (!clip->branches_us.count || clip->skippable)
        return fixed_min(own_us, player->stop_us);
    return fixed_min(own_us, fixed_max(branch_from_us(clip, player->stop_us), player->branch_us));
}

/* The clip time at which it lets its role go, unless a branch point does. */
static int64_t release_us(const struct player *player) {
    const struct controller *clip = player_clip(player);
    if (player->released || (!clip->skippable && !player_is_on_last(player)) ||
        needs_branch(player))
        return NEVER_US;
    return clip->interruptible || clip->skippable ? 0 : natural_end_us(clip);
}

static int64_t next_event_us(const struct player *player) {
    const struct op *op = &player->activity.job->op;
    return player->next_event < op->events.count
               ? player->lap_us + op->events.items[player->next_event].at_us
               : NEVER_US;
}

static bool has_own_events(const struct job *job, size_t controller) {
    for (size_t i = event_first(job, controller); i < job->op.events.count; i = job->events[i].next)
        if (!job->op.events.items[i].slot)
            return true;
    return false;
}

/* Returns the event that was next. The renderer's own come round again on every lap. */
static size_t pass_event(struct player *player) {
    const struct job *job = player->activity.job;
    const struct controller *clip = player_clip(player);
    size_t event = player->next_event;
    player->next_event = job->events[event].next;
    if (player->next_event == job->op.events.count && clip->loop &&
        has_own_events(job, player->current)) {
        player->next_event = event_first(job, player->current);
        player->lap_us += clip->length_us;
    }
    return event;
}

static bool locate(const struct activity *activity, int64_t now_us, struct point *at) {
    const struct player *player = player_of(activity);
    const struct controller *clip = player_clip(player);
    if (!player->playing || !clip->moves.count ||
        !shown_entity_is_moved_by(activity->figure, &activity->job->op))
        return false;
    int64_t span_us = controller_span_us(clip);
    int64_t played_us = fixed_min(playhead_at(&activity->head, now_us), span_us);
    if (player->stopped == player->current)
        played_us = fixed_min(played_us, player->stop_us);
    *at = point_between(clip->moves.items[0], clip->moves.items[1], played_us, span_us);
    return true;
}

static struct cue cue_about(const struct player *player, enum cue_kind kind) {
    const struct controller *clip = player_clip(player);
    return (struct cue){.kind = kind,
                        .op = player->activity.job->op.id,
                        .actor = clip->actor,
                        .controller = (int64_t)player->current,
                        .clip = clip->clip,
                        .part = clip->part,
                        .blend_us = clip->blend_out_us};
}

static bool describe(struct render *render, const struct activity *activity, struct cue *cue) {
    const struct player *player = player_of(activity);
    const struct controller *clip = player_clip(player);
    if (!player->playing)
        return false;
    *cue = cue_about(player, CUE_CLIP);
    cue->offset_us = playhead_at(&activity->head, render->now_us);
    cue->rate = activity->head.rate;
    cue->loop = clip->loop;
    cue->ik = clip->ik;
    cue->ik_at = clip->ik_at;
    struct point *ends = SCRATCH(render, struct point, 2);
    if (locate(activity, render->now_us, &ends[0])) {
        int64_t left_us = fixed_max(controller_span_us(clip) - cue->offset_us, 0);
        ends[1] = cue->rate ? clip->moves.items[1] : ends[0];
        cue->points = (struct points){ends, 2};
        cue->duration_us = cue->rate ? fixed_scale(left_us, FIXED_ONE, cue->rate) : 0;
    }
    return true;
}

static int64_t wanted_rate(const struct render *render, const struct player *player) {
    if (render->frozen)
        return 0;
    return playhead_lag_us(&player->activity.head, render->now_us) ? player->hurry_rate : FIXED_ONE;
}

/* In the play-out, what would otherwise never end just does. */
static bool is_left_over(const struct render *render, const struct player *player) {
    const struct controller *clip = player_clip(player);
    return render->playing_out && (clip->loop || clip->skippable);
}

void clip_reschedule(struct render *render, struct player *player) {
    const struct playhead *head = &player->activity.head;
    int64_t goal_us = fixed_min(fixed_min(end_us(player), release_us(player)),
                                fixed_min(next_event_us(player), player->branch_us));
    activity_wake_at(render, &player->activity,
                     is_left_over(render, player) ? render->now_us
                                                  : fixed_min(playhead_reaches_us(head, goal_us),
                                                              playhead_catches_up_us(head)));
}

static void pace(struct render *render, struct activity *activity) {
    struct player *player = player_of(activity);
    if (!player->playing)
        return;
    playhead_set(&activity->head, render->now_us, playhead_at(&activity->head, render->now_us),
                 wanted_rate(render, player));
    activity_show(render, activity);
    clip_reschedule(render, player);
}

static void set_tail(const struct render *render, struct player *player, int64_t lasts_us) {
    player->tail_end_us = fixed_max(player->tail_end_us, render->now_us + lasts_us);
    player->tail_lag_us = playhead_lag_us(&player->activity.head, render->now_us);
}

/* The events of a clip that plays out fire as it blends away. Those of one that is cut fire as soon
 * as their stamps allow, if they have handlers. */
static void leave_events(struct render *render, struct player *player, int64_t played_us,
                         bool plays_out) {
    struct job *job = player->activity.job;
    for (size_t i = player->next_event; i < job->op.events.count; i = job->events[i].next) {
        const struct event *event = &job->op.events.items[i];
        int64_t left_us = player->lap_us + event->at_us - played_us;
        if (!event->slot && !plays_out && left_us > 0)
            continue;
        player_defer_event(render, player, i, render->now_us + (plays_out ? left_us : 0));
    }
    if (plays_out)
        set_tail(render, player, player_clip(player)->blend_out_us);
}

static void end_clip(struct render *render, struct player *player, bool giving_way) {
    struct activity *activity = &player->activity;
    const struct controller *clip = player_clip(player);
    int64_t played_us = playhead_at(&activity->head, render->now_us);
    bool whole = played_us >= (clip->loop ? controller_span_us(clip) : natural_end_us(clip));
    struct cue cue = cue_about(player, CUE_CLIP_END);
    cue.outcome = whole ? CLIP_PLAYED : CLIP_CUT;
    render_cue(render, &cue);
    if (!whole && playhead_lag_us(&activity->head, render->now_us))
        drift_note_cut(activity->figure);
    leave_events(render, player, played_us, whole && !clip->loop);
    if (clip->moves.count) {
        bool last = giving_way || player->current + 1 >= player->kept_end;
        shown_entity_halt(render, activity->figure, &activity->job->op,
                          last ? player->destination.value : clip->moves.items[1]);
    }
    player_advance(render, player, giving_way || clip->loop);
}

static void give_way(struct render *render, struct activity *activity) {
    end_clip(render, player_of(activity), true);
}

/* By an operation on its role, or on a channel that the ARB also blocks. */
static bool is_awaited(const struct render *render, const struct player *player) {
    const struct job *job = player->activity.job;
    bool awaited = queue_is_awaited(&render->queue, player->activity.barrier);
    for (size_t i = 0; !awaited && i < job->op.channels.count; i++)
        awaited = job->holds[i] && queue_is_awaited(&render->queue, job->holds[i]);
    return awaited;
}

static void pass_branch(struct render *render, struct player *player) {
    struct activity *activity = &player->activity;
    player->at_branch_us = render->now_us;
    player->branch_us = branch_from_us(player_clip(player), player->branch_us + 1);
    clip_reschedule(render, player);
    if (!needs_branch(player))
        return;
    if (jobs_want(activity->figure, activity->mask, true))
        give_way(render, activity);
    else if (activity->barrier && is_awaited(render, player))
        player_release(render, player);
}

static void wake(struct render *render, struct wakeup *wakeup) {
    struct player *player = OWNER_OF(wakeup, struct player, activity.wakeup);
    struct activity *activity = &player->activity;
    int64_t played_us = playhead_at(&activity->head, render->now_us);
    if (next_event_us(player) <= fixed_min(played_us, end_us(player))) {
        size_t event = pass_event(player);
        clip_reschedule(render, player);
        event_reach(render, activity->job, event, activity->figure);
    } else if (played_us >= end_us(player) || is_left_over(render, player)) {
        end_clip(render, player, false);
    } else if (played_us >= release_us(player)) {
        activity_wake_at(render, activity, render->now_us); /* to find what is next after that */
        player_release(render, player);
    } else if (played_us >= player->branch_us) {
        pass_branch(render, player);
    } else if (activity->head.rate != wanted_rate(render, player)) {
        pace(render, activity);
    } else {
        clip_reschedule(render, player);
    }
}

void clip_begin(struct render *render, struct player *player, int64_t hurry_rate) {
    struct activity *activity = &player->activity;
    const struct controller *clip = player_clip(player);
    player->playing = true;
    player->branches |= needs_branch(player);
    player->hurry_rate = hurry_rate;
    player->next_event = event_first(activity->job, player->current);
    player->lap_us = 0;
    player->branch_us = branch_from_us(clip, 1);
    player->at_branch_us = -1;
    activity->wakeup.ring = wake;
    activity->head = (struct playhead){.origin_us = activity->job->op.stamp_us + clip->start_us,
                                       .since_us = render->now_us};
    if (clip->loop || clip->skippable)
        drift_note_cut(activity->figure);
    /* Filler behind a loop never plays, and its events must not wait for the loop to end. */
    if (clip->loop) {
        set_tail(render, player, clip->length_us);
        player_defer_events(render, player, player->current + 1);
    }
    pace(render, activity);
}

static int64_t lag_us(const struct activity *activity, int64_t now_us) {
    const struct player *player = player_of(activity);
    const struct controller *clip = player_clip(player);
    if (!player->playing)
        return fixed_max(now_us - activity->job->op.stamp_us - clip->start_us, 0);
    /* Past its `for`, it plays on only because there is nothing else to do. */
    if (clip->loop || clip->skippable ||
        playhead_at(&activity->head, now_us) > controller_span_us(clip))
        return 0;
    return playhead_lag_us(&activity->head, now_us);
}

static enum drift_cause delay(const struct activity *activity, int64_t now_us) {
    const struct player *player = player_of(activity);
    if (!player->playing || !player->released)
        return CAUSE_STALL; /* only an operation that is not on its actor's channel sees this */
    return needs_branch(player) && player->at_branch_us != now_us ? CAUSE_BRANCH : CAUSE_NONE;
}

const struct activity_kind clip_kind = {RECOVERY_SCALE, pace,  describe, locate,
                                        lag_us,         delay, give_way};
