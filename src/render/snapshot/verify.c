/* The invariants that hold between calls, checked on a restored renderer. A save can be edited, and
 * the rest of the renderer relies on these without looking. They keep a job from being freed while
 * something points to it, an index within its array, and every wait finite. */
#include "content/limits.h"
#include "render/activity.h"
#include "render/job.h"
#include "render/snapshot/restore.h"

/* A playhead passes a point by at most what it plays in one microsecond. */
enum { OVERSHOOT_US = RATE_LIMIT / FIXED_ONE };

/* Longer than the slowest walker keeps to a plan. */
enum { STEADY_LIMIT_US = 1000000000 };

/* The longest stall that a snapshot may be in, since lag is sampled at every tick of a stall. A
 * scenario's stalls may add up to LIMIT_TIME_US, and a late simulation adds to that. */
#define STALL_LIMIT_US (2 * LIMIT_TIME_US)

/* Returns whether a rate has lasted from a time in the past, and too briefly to overflow. */
static bool could_last(const struct render *render, int64_t since_us, int64_t rate) {
    return is_within(render->now_us - since_us, 0, INT64_MAX / 4 / fixed_max(rate, FIXED_ONE));
}

static void verify_playhead(struct render *render, const struct playhead *head, int64_t least_rate,
                            int64_t least_us) {
    SAVED_REQUIRE(render,
                  could_last(render, head->since_us, head->rate) &&
                      is_within(head->played_us, least_us, head->since_us - head->origin_us) &&
                      (!least_rate || render->frozen ? !head->rate : head->rate >= least_rate),
                  "a playhead is impossible");
}

static void verify_transits(struct render *render, const struct walk *walk) {
    const struct transit_list *route = &walk->transits->route;
    for (size_t i = 0; i < route->count; i++) {
        const struct door_transit *transit = &route->items[i];
        SAVED_REQUIRE(render,
                      is_within(transit->enter_us, 0, walk->end_us) &&
                          transit->reached_us ==
                              walk->activity.job->op.stamp_us + transit->enter_us &&
                          transit->patient_until_us.value <= render->now_us + TRANSIT_PATIENCE_US,
                      "a walker meets a door at an impossible time");
    }
    const struct door_transit *halt = walk->halted_at;
    int64_t latest_us =
        fixed_max(render_clock(render).arrived_us, render->now_us + TRANSIT_PATIENCE_US);
    SAVED_REQUIRE(render,
                  !halt || (halt->enter_us <= walk->activity.head.played_us &&
                            (halt->retry_us == NEVER_US || halt->retry_us <= latest_us)),
                  "a walker is halted for too long");
}

static int64_t least_rate_of(const struct walk *walk) {
    if (walk->yielding || walk->halted_at)
        return 0;
    return walk->avoider.rate_limit ? fixed_min(walk->avoider.rate_limit, FIXED_ONE) : FIXED_ONE;
}

static void verify_walk(struct render *render, const struct walk *walk) {
    const struct activity *activity = &walk->activity;
    const struct job *job = activity->job;
    const struct walk_transits *all = walk->transits;
    int64_t route_us = course_duration_us(&walk->route);
    SAVED_REQUIRE(render,
                  walk->end_us <= route_us && walk->rejoin_us <= route_us &&
                      walk->next_event <= job->op.events.count,
                  "a walk is beyond its route");
    if (all)
        verify_transits(render, walk);
    if (activity_is_going(activity)) {
        /* A detour sets the playhead back by its own length, and the next may add to that. */
        int64_t least_us =
            walk->detour.points.count
                ? -(route_us + course_duration_us(&walk->detour) + TRANSIT_PATIENCE_US)
                : 0;
        verify_playhead(render, &activity->head, least_rate_of(walk), least_us);
        SAVED_REQUIRE(render,
                      walk->avoider.joined
                          ? walk->avoider.look_us <= render->now_us + SECOND_US &&
                                walk->steady_until_us <= render->now_us + STEADY_LIMIT_US
                          : !walk_is_held(walk),
                      "a walker would yield for ever");
        return;
    }
    bool started = job->stage == JOB_STARTED;
    SAVED_REQUIRE(render,
                  (activity->barrier != NULL) == (job->stage == JOB_POISED) && !walk->halted_at &&
                      !walk->detour.points.count && (started || !walk->yielding) &&
                      !walk->avoider.joined && !walk->avoider.rate_limit &&
                      (!all || (!started && !all->route.entered && !all->detour.count)),
                  "a walk that is not going has progress");
}

static void verify_clip(struct render *render, const struct arb_track *track) {
    const struct playhead *head = &track->activity.head;
    const struct op *op = &track->activity.job->op;
    verify_playhead(render, head, FIXED_ONE, fixed_min(0, head->since_us - head->origin_us));
    /* A loop passes its events and branch points one at a time, however far behind they are. */
    int64_t passed_us = playhead_at(head, render->now_us) - OVERSHOOT_US;
    const struct event *next =
        track->next_event < op->events.count ? &op->events.items[track->next_event] : NULL;
    SAVED_REQUIRE(render,
                  track->catch_up_rate >= FIXED_ONE && track->branch_us >= passed_us &&
                      (next ? next->controller == (int64_t)track->current &&
                                  track->lap_us + next->at_us >= passed_us
                            : track->next_event == op->events.count),
                  "a clip has passed its next event");
}

static void verify_track(struct render *render, const struct arb_track *track) {
    const struct job *job = track->activity.job;
    bool consistent = false;
    if (job->stage != JOB_STARTED)
        consistent = !track->playing && !track->released && !track->finished &&
                     track->current == track->first;
    else if (!activity_is_going(&track->activity))
        consistent = !track->playing && track->released && track->finished;
    else
        consistent = track->playing || track_clip(track)->sync;
    SAVED_REQUIRE(render,
                  consistent && track->kept_end >= track->first && track->kept_end <= track->end &&
                      (track->activity.barrier != NULL) == (!job->entry && !track->released),
                  "a track is in an impossible state");
    if (track->playing)
        verify_clip(render, track);
}

static void verify_arb(struct render *render, const struct job *job) {
    for (size_t i = 0; i < job->part_count; i++)
        verify_track(render, &job->arb->tracks[i]);
    for (size_t i = 0; i <= job->op.controllers.count; i++) {
        const struct sync_group *group = &job->arb->groups[i];
        SAVED_REQUIRE(render,
                      !group->ready || (job->stage == JOB_STARTED &&
                                        group->ready <= group->members && group->rate >= FIXED_ONE),
                      "a sync group is in an impossible state");
    }
}

static bool has_activity_going(const struct job *job) {
    for (size_t i = 0; job->arb && i < job->part_count; i++)
        if (activity_is_going(&job->arb->tracks[i].activity))
            return true;
    return job->walk && activity_is_going(&job->walk->activity);
}

/* Returns whether what the job waits for, and what waits for it, suit its stage. */
static bool suits_its_stage(const struct render *render, const struct job *job) {
    bool wakes = job->wakeup.node.place != 0;
    if (job->entry)
        return job->stage == JOB_QUEUED && !wakes && queue_is_blocked(&render->queue, job->entry);
    if (job->stage == JOB_QUEUED)
        return op_is_on_way(&job->op);
    if (job->stage == JOB_POISED)
        return !op_is_on_way(&job->op);
    bool going = has_activity_going(job);
    return job->stage == JOB_STARTED && !wakes && job->started_us <= render->now_us &&
           (going || !job->waiters.first) && ((going && job->walk) || !job->waiting.first);
}

static void verify_job(struct render *render, const struct job *job) {
    SAVED_REQUIRE(render,
                  suits_its_stage(render, job) &&
                      !(job->withdrawn && job_kinds[job->op.kind].prepare),
                  "an operation is in an impossible state");
    SAVED_REQUIRE(render,
                  job->entered_us <= render->now_us &&
                      (job->op.early || job->op.stamp_us <= job->entered_us),
                  "an operation entered the queue at an impossible time");
    if (job->walk)
        verify_walk(render, job->walk);
    if (job->arb)
        verify_arb(render, job);
}

void verify_restored(struct render *render) {
    LIST_EACH (job, &render->admitted, struct job, in_render) {
        verify_job(render, job);
    }
    for (size_t i = 0; i < render->late_ticks.count; i++)
        SAVED_REQUIRE(render, render->late_ticks.items[i].at_us - render->now_us <= STALL_LIMIT_US,
                      "a tick is later than any stall could make it");
    int64_t latest_us = fixed_max(render_clock(render).arrived_us, render->submitted_until_us);
    LIST_EACH (job, &render->coming, struct job, in_render) {
        SAVED_REQUIRE(render,
                      is_within(job->arrived_us, 0, latest_us) &&
                          (job->op.early || job->op.stamp_us < render->submitted_until_us),
                      "an operation is of a tick that has not been submitted");
    }
    LIST_EACH (drift, &render->drifts, struct drift, in_render) {
        SAVED_REQUIRE(render,
                      could_last(render, drift->sampled_us, drift->rate) &&
                          is_within(drift->episode.id, 0, render->episodes),
                      "lag is in an impossible state");
    }
    SAVED_REQUIRE(render, render->now_us || (!render->admitted.first && !render->drifts.first),
                  "something has happened before time began");
    SAVED_REQUIRE(render,
                  render->admitted_ops >= (int64_t)render->queue.operation_count &&
                      (!render->frozen || render->thaw_us >= render->now_us) &&
                      (!render->answers_ahead || !render->resyncs.count),
                  "its counts or times disagree");
}
