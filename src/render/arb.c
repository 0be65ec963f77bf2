/* The order of an ARB's clips: sync groups, skippable filler, the release of roles, and stops. */
#include "render/arb.h"

#include "render/activity.h"
#include "render/event.h"
#include "render/job.h"
#include "render/shown_entity.h"
#include "render/track.h"

static const struct controller *clip_at(const struct job *job, size_t index) {
    return &job->op.controllers.items[index];
}

void arb_lay_out(struct job *job) {
    struct arb *arb = job->arb = JOB_NEW(job, struct arb, 1);
    arb->players = JOB_NEW(job, struct player, job->part_count);
    arb->groups = JOB_NEW(job, struct sync_group, job->op.controllers.count + 1);
    arb->unreleased = arb->unfinished = job->part_count;
    for (size_t i = 0; i < job->op.controllers.count; i++) {
        const struct controller *clip = clip_at(job, i);
        struct player *player = &arb->players[clip->track];
        if (!player->end)
            *player =
                (struct player){.activity.job = job, .first = i, .current = i, .stop_us = NEVER_US};
        player->end = player->kept_end = i + 1;
        if (clip->moves.count)
            player->destination = SOME_POINT(clip->moves.items[1]);
        arb->groups[clip->sync].members++;
        job->stoppable_us = fixed_max(job->stoppable_us,
                                      job->op.stamp_us + clip->start_us + controller_span_us(clip));
    }
}

void arb_prepare(struct render *render, struct job *job) {
    for (size_t i = 0; i < job->part_count; i++)
        activity_prepare(render, &job->arb->players[i].activity, &clip_kind, &job->parts[i]);
}

bool player_is_on_last(const struct player *player) {
    const struct controller *clip = player_clip(player);
    return !clip->skippable && (player->current + 1 >= player->kept_end || clip[1].skippable);
}

void player_release(struct render *render, struct player *player) {
    struct job *job = player->activity.job;
    if (player->released)
        return;
    player->released = true;
    activity_release(render, &player->activity);
    if (!--job->arb->unreleased)
        job_release_holds(render, job, true);
}

static void finish(struct render *render, struct player *player) {
    struct job *job = player->activity.job;
    if (player->finished)
        return;
    player->finished = true;
    struct shown_entity *figure = player->activity.figure;
    if (player->destination.set && !point_equal(figure->at, player->destination.value))
        shown_entity_halt(render, figure, &job->op, player->destination.value);
    if (!--job->arb->unfinished)
        job_end(render, job);
}

void player_defer_event(struct render *render, struct player *player, size_t index,
                        int64_t due_us) {
    struct job *job = player->activity.job;
    int64_t in_order_us =
        fixed_min(event_stamp_us(job, index) + player->tail_lag_us, player->tail_end_us);
    event_defer(render, job, index, fixed_max(due_us, in_order_us));
}

void player_defer_events(struct render *render, struct player *player, size_t first) {
    struct job *job = player->activity.job;
    for (size_t i = first; i < player->end; i++)
        for (size_t k = event_first(job, i); k < job->op.events.count; k = job->events[k].next)
            if (job->op.events.items[k].slot)
                player_defer_event(render, player, k, render->now_us);
}

/* Drops the clips from the current one on. Their handled events still fire. */
static void end_track(struct render *render, struct player *player) {
    struct job *job = player->activity.job;
    for (size_t i = player->current; i < player->end; i++)
        record_put(render->records, RECORD_SKIP, &(struct skip){job->op.id, (int64_t)i});
    player_defer_events(render, player, player->current);
    player->current = player->end - 1;
    finish(render, player);
    /* Out of its figure's list before anything that it releases looks there. */
    list_remove(&player->activity.figure->activities, &player->activity.in_figure);
    player_release(render, player);
    activity_end(render, &player->activity);
}

static int64_t hurry_rate_of(const struct player *player) {
    const struct controller *clip = player_clip(player);
    bool may =
        shown_entity_catch_up(player->activity.figure).enabled && !clip->loop && !clip->skippable;
    return may ? fixed_max(clip->max_rate, FIXED_ONE) : FIXED_ONE;
}

static void join_group(struct render *render, struct player *player) {
    struct job *job = player->activity.job;
    int64_t number = player_clip(player)->sync;
    struct sync_group *group = &job->arb->groups[number];
    int64_t rate = hurry_rate_of(player);
    group->rate = group->ready++ ? fixed_min(group->rate, rate) : rate;
    for (size_t i = 0; group->ready == group->members && i < job->part_count; i++) {
        struct player *member = &job->arb->players[i];
        if (!member->playing && !member->finished && player_clip(member)->sync == number)
            clip_begin(render, member, group->rate);
    }
}

static void begin_current(struct render *render, struct player *player) {
    struct activity *activity = &player->activity;
    if (player->current >= player->kept_end) {
        end_track(render, player);
        return;
    }
    const struct controller *clip = player_clip(player);
    if (clip->skippable &&
        (render->playing_out || jobs_want(activity->figure, activity->mask, false))) {
        end_track(render, player);
    } else if (clip->sync) {
        join_group(render, player);
    } else {
        if (clip->skippable)
            finish(render, player);
        clip_begin(render, player, hurry_rate_of(player));
    }
}

void player_advance(struct render *render, struct player *player, bool giving_way) {
    player->playing = false;
    player->current++;
    if (giving_way)
        end_track(render, player);
    else
        begin_current(render, player);
}

void arb_start(struct render *render, struct job *job) {
    struct player *players = job->arb->players;
    for (size_t i = 0; i < job->part_count; i++) {
        activity_begin(render, &players[i].activity);
        size_t moving = players[i].first;
        while (moving < players[i].end && !clip_at(job, moving)->moves.count)
            moving++;
        if (moving < players[i].end)
            shown_entity_claim_standing(render, players[i].activity.figure, &job->op,
                                        clip_at(job, moving)->moves.items[0]);
    }
    for (size_t i = 0; i < job->part_count; i++)
        begin_current(render, &players[i]);
}

static void withdraw_events(struct render *render, struct job *job, const struct op *stop,
                            const struct ending *ending) {
    const struct player *player =
        &job->arb->players[clip_at(job, (size_t)ending->controller)->track];
    size_t first = (size_t)ending->controller + !(ending->dropped || ending->clip_us.set);
    for (size_t i = first; i < player->end; i++)
        for (size_t k = event_first(job, i); k < job->op.events.count; k = job->events[k].next)
            if (job->op.events.items[k].slot && event_stamp_us(job, k) > stop->stamp_us)
                event_withdraw(render, job, k);
}

/* A clip that should never have begun ends now if it may, and otherwise finishes. */
static void stop_player(struct render *render, struct player *player) {
    struct activity *activity = &player->activity;
    if (player->finished && player->destination.set)
        shown_entity_halt(render, activity->figure, &activity->job->op, player->destination.value);
    if (!activity_is_going(activity))
        return;
    const struct controller *clip = player_clip(player);
    if (player->current >= player->kept_end && !player->playing) {
        end_track(render, player);
        return;
    }
    if (player->current >= player->kept_end && (clip->interruptible || clip->skippable)) {
        player->stopped = player->current;
        player->stop_us = 0;
    }
    if (player->playing)
        clip_reschedule(render, player);
}

static struct player *player_ended_by(const struct job *job, const struct ending *ending) {
    if (ending->controller < 0 || (size_t)ending->controller >= job->op.controllers.count)
        return NULL;
    return &job->arb->players[clip_at(job, (size_t)ending->controller)->track];
}

void arb_stop(struct render *render, struct job *job, const struct op *stop) {
    const struct ending *endings = stop->endings.items;
    for (size_t i = 0; i < stop->endings.count; i++) {
        struct player *player = player_ended_by(job, &endings[i]);
        if (!player)
            continue;
        player->stopped = (size_t)endings[i].controller;
        player->kept_end = player->stopped + !endings[i].dropped;
        if (endings[i].clip_us.set)
            player->stop_us = endings[i].clip_us.value;
        if (endings[i].moves_to.set)
            player->destination = endings[i].moves_to;
        withdraw_events(render, job, stop, &endings[i]);
    }
    for (size_t i = 0; job->stage == JOB_STARTED && i < stop->endings.count; i++)
        if (player_ended_by(job, &endings[i]))
            stop_player(render, player_ended_by(job, &endings[i]));
}

bool arb_is_idling(const struct activity *activity) {
    if (activity->kind != &clip_kind || !player_of(activity)->playing)
        return false;
    const struct controller *clip = player_clip(player_of(activity));
    return clip->loop || clip->skippable;
}

bool arb_is_at_branch(const struct activity *activity, int64_t now_us) {
    return activity->kind == &clip_kind && player_of(activity)->playing &&
           player_of(activity)->at_branch_us == now_us;
}

bool arb_needs_branch(const struct job *job, const struct shown_entity *figure) {
    for (size_t i = 0; job->arb && job->stage == JOB_STARTED && i < job->part_count; i++) {
        const struct player *player = &job->arb->players[i];
        if (job->parts[i].figure == figure && player->branches)
            return true;
    }
    return false;
}
