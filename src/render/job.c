/* Moves each job through its stages, and dispatches to its kind. */
#include "render/job.h"

#include "render/activity.h"
#include "render/arb.h"
#include "render/door.h"
#include "render/drift.h"
#include "render/outcome.h"
#include "render/shown_entity.h"
#include "render/solid.h"
#include "render/walk.h"

#include <inttypes.h>

const struct job_kind job_kinds[OP_KIND_COUNT] = {
#define OP(number, NAME, name, flags, parts) [number] = {parts},
#define RENDER(slot, function) .slot = (function),
#define SENDS(kind) .cue = (kind),
#include "record/expand.inl"
};

static void send_cue(struct render *render, const struct op *op, enum cue_kind kind) {
    struct cue cue = {
        .kind = kind,
        .op = op->id,
        .actor = op->actor,
#define MEMBER(op_key, cue_key, member, ...) .member = op->member,
#include "record/expand.inl"
    };
    if (op->actor && op_has(op, OP_COMES_FROM_PART))
        shown_entity_emit_from(render, shown_entity_named(render, op->actor), op->mask, &cue);
    if (op->actor && cue_has(&cue, CUE_CHANGES_ENTITY))
        shown_entity_set_fields(render, op, cue);
    else
        render_cue(render, &cue);
}

void job_stop_target(struct render *render, struct job *job) {
    const struct op *stop = &job->op;
    for (size_t i = 0; i < stop->withdrawn.count; i++) {
        struct job *gone = map_get(&render->jobs, (uint64_t)stop->withdrawn.items[i]);
        if (gone && gone->stage == JOB_QUEUED && !job_kinds[gone->op.kind].prepare)
            gone->withdrawn = true;
    }
    for (size_t i = 0; i < stop->restores.count; i++) {
        const struct op *restore = &stop->restores.items[i];
        if (job_kinds[restore->kind].restore)
            job_kinds[restore->kind].restore(render, restore, stop);
    }
    struct job *target = map_get(&render->jobs, (uint64_t)stop->target);
    if (target && target->stage != JOB_COMING && job_kinds[target->op.kind].stop)
        job_kinds[target->op.kind].stop(render, target, stop);
}

struct job *job_create(struct render *render) {
    struct job *job = POOL_NEW(&render->pool, struct job);
    job->arena.pool = &render->pool;
    return job;
}

void job_free(struct render *render, struct job *job) {
    if (job->op.id)
        map_put(&render->pool, &render->jobs, (uint64_t)job->op.id, NULL);
    list_remove(&render->admitted, &job->in_render);
    arena_release(&job->arena);
    pool_free(&render->pool, job);
}

void job_accept(struct render *render, struct job *job) {
    intake_check(render, &job->op);
    map_put(&render->pool, &render->jobs, (uint64_t)job->op.id, job);
    job->users = 1; /* until it has started */
}

void job_add_coming(struct render *render, struct job *job) {
    list_append(&render->coming, &job->in_render);
    render->coming_count++;
    if (!render->next_to_lay_out)
        render->next_to_lay_out = job;
}

void job_lay_out(struct render *render, struct job *job) {
    intake_lay_out(render, job);
    events_lay_out(job);
    if (job_kinds[job->op.kind].lay_out)
        job_kinds[job->op.kind].lay_out(job);
}

void job_retain(struct render *render, struct job *job) {
    heap_remove(&render->done, &job->done);
    job->users++;
    outcomes_note_job(render, job);
}

void job_release(struct render *render, struct job *job) {
    if (!--job->users)
        heap_set(&render->pool, &render->done, &job->done, job->stoppable_us, job->op.id);
    outcomes_note_job(render, job);
}

/* Returns whether the queue or another job still points to a job that has ended. Only a damaged
 * operation or snapshot leads to that. */
static bool is_referred_to(const struct job *job) {
    bool referred = job->waiters.first != NULL;
    for (size_t i = 0; i < job->op.channels.count; i++)
        referred |= job->holds[i] != NULL;
    for (size_t i = 0; i < job->op.events.count; i++)
        referred |= job->events[i].barrier != NULL;
    return referred;
}

void jobs_collect(struct render *render) {
    /* A handler's operation is stamped in the future, so its stamp says nothing about what is past.
     */
    const struct job *next = OWNER_OF(render->coming.first, struct job, in_render);
    int64_t safe_us = !next ? render->submitted_until_us : next->op.early ? 0 : next->op.stamp_us;
    for (struct heap_node *node = NULL; (node = heap_pop(&render->done, safe_us - 1));) {
        struct job *job = OWNER_OF(node, struct job, done);
        if (is_referred_to(job))
            pool_fail(&render->pool, STATUS_DAMAGED,
                      "operation %" PRId64 " ended while others still waited for it", job->op.id);
        job_free(render, job);
    }
}

void job_enlist(struct render *render, struct job *job) {
    for (size_t i = 0; i < job->part_count; i++)
        list_append(&job->parts[i].entity->parts, &job->parts[i].in_entity);
    sightings_note_entry(render, job);
    doors_note_entry(render, job);
}

void job_enqueue(struct render *render, struct job *job) {
    job->stage = JOB_QUEUED;
    job->entered_us = render->now_us;
    list_append(&render->admitted, &job->in_render);
    job_enlist(render, job);
    if (job->op.kind == OP_ROUTE && job->op.events.count)
        transits_lay_out(render, job->walk);
    job->entry = queue_enqueue(&render->queue, job->channels, job->op.channels.count, job);
    outcomes_note_job(render, job);
    for (size_t i = 0; job->stage != JOB_STARTED && i < job->part_count; i++)
        drift_watch(render, job->parts[i].entity);
}

void job_release_holds(struct render *render, struct job *job, bool blocks_only) {
    for (size_t i = 0; i < job->op.channels.count; i++) {
        struct queue_entry *hold = job->holds[i];
        if (!hold || job->op.channels.items[i].blocks_only != blocks_only)
            continue;
        job->holds[i] = NULL;
        queue_remove_barrier(&render->queue, hold);
    }
}

void job_end(struct render *render, struct job *job) {
    record_put(render->records, RECORD_TIMING,
               &(struct timing){.op = job->op.id, .end_us = SOME_INT(render->now_us)});
}

/* Makes the current activities of the job's entities give way, and returns whether all have. One
 * that is at a branch point gives way even if others cannot yet, because two looping clips might
 * never be at a branch point together. */
static bool clear_the_way(struct render *render, struct job *job) {
    bool clear = true;
    for (size_t i = 0; i < job->part_count; i++)
        clear &= !blame_delay(render, &job->parts[i]).cause;
    for (const struct job_part *part = job->parts; part < job->parts + job->part_count; part++) {
        for (struct link *link = part->entity->activities.first; link;) {
            struct activity *activity = OWNER_OF(link, struct activity, in_entity);
            link = link->next;
            if (!(activity->mask & part->mask) ||
                !(clear || arb_is_at_branch(activity, render->now_us)))
                continue;
            activity->kind->give_way(render, activity);
            link = part->entity->activities.first;
        }
    }
    return clear;
}

static void mark_started(struct render *render, struct job *job) {
    job->stage = JOB_STARTED;
    job_stop_waiting(job);
    heap_remove(&render->wakeups, &job->wakeup.node);
    route_wait_note_start(render, job);
    sightings_note_exit(render, job);
    doors_note_exit(render, job);
    for (size_t i = 0; i < job->part_count; i++)
        list_remove(&job->parts[i].entity->parts, &job->parts[i].in_entity);
}

void job_start(struct render *render, struct job *job) {
    const struct op *op = &job->op;
    bool takes_time = job_kinds[op->kind].prepare != NULL;
    int64_t lag_us = render->now_us - op->stamp_us;
    for (size_t i = 0; lag_us > 0 && i < job->part_count; i++)
        drift_note_start(render, &job->parts[i]);
    mark_started(render, job);
    struct timing timing = {.op = op->id,
                            .start_us = SOME_INT(render->now_us),
                            .end_us = {!takes_time, render->now_us}};
    if (lag_us > 0) {
        timing.cause = job->blame.cause;
        timing.blocker = job->blame.blocker;
        timing.blocked_on = job->blame.blocked_on;
    }
    record_put(render->records, RECORD_TIMING, &timing);
    /* A footstep's operation exists only for actors to hear, so it has no cue. */
    if (job_kinds[op->kind].cue && !op_is_on_way(op))
        send_cue(render, op, job_kinds[op->kind].cue);
    else if (job_kinds[op->kind].start)
        job_kinds[op->kind].start(render, job);
    job_release_holds(render, job, false);
    job_release(render, job);
}

/* Returns whether the job started. It is not JOB_POISED while activities give way, so nothing that
 * they trigger can start it a second time. */
static bool try_to_start(struct render *render, struct job *job) {
    if (sighting_must_wait(render, job) || door_must_wait(render, job) ||
        solid_must_wait(render, job)) {
        job->stage = JOB_POISED;
        return false;
    }
    job->stage = JOB_CLEARING;
    if (!op_has(&job->op, OP_IS_MOTION) || clear_the_way(render, job)) {
        job_start(render, job);
        return true;
    }
    job->stage = JOB_POISED;
    blame_poise(render, job);
    return false;
}

static void hold(struct render *render, struct job *job, bool blocks_only) {
    for (size_t i = 0; i < job->op.channels.count; i++)
        if (job->op.channels.items[i].blocks_only == blocks_only)
            job->holds[i] = queue_add_barrier(&render->queue, job->channels[i]);
}

void job_handle(void *context, const struct queue_entry *entry) {
    struct render *render = context;
    struct job *job = entry->payload;
    job->entry = NULL;
    if (job->withdrawn) {
        mark_started(render, job);
        record_put(render->records, RECORD_TIMING,
                   &(struct timing){.op = job->op.id, .withdrawn = true});
        job_release(render, job);
        return;
    }
    blame_release(render, job, entry);
    if (job_kinds[job->op.kind].prepare) {
        job_kinds[job->op.kind].prepare(render, job);
        events_prepare(render, job);
        hold(render, job, true);
    }
    /* If the job cannot start yet, the jobs behind it must keep waiting too. */
    if (route_must_wait(render, job) || !try_to_start(render, job))
        hold(render, job, false);
}

bool job_wait_in(struct job *job, struct list *waiters) {
    job->waits_in = waiters;
    list_append(waiters, &job->in_waiters);
    return true;
}

void job_stop_waiting(struct job *job) {
    if (job->waits_in)
        list_remove(job->waits_in, &job->in_waiters);
    job->waits_in = NULL;
}

static void retry_on_wakeup(struct render *render, struct wakeup *wakeup) {
    try_to_start(render, OWNER_OF(wakeup, struct job, wakeup));
}

void job_retry_at(struct render *render, struct job *job, int64_t due_us) {
    job->wakeup.fire = retry_on_wakeup;
    wakeup_set(render, &job->wakeup, due_us, WAKEUP_RETRY, job->op.id, 0);
}

void jobs_wake(struct render *render, struct list *waiters) {
    while (waiters->first) {
        struct job *waiter = OWNER_OF(waiters->first, struct job, in_waiters);
        job_stop_waiting(waiter);
        job_retry_at(render, waiter, render->now_us);
    }
}

void jobs_retry(struct render *render, struct shown_entity *entity) {
    for (struct link *link = entity->parts.first; link;) {
        struct job_part *part = OWNER_OF(link, struct job_part, in_entity);
        link = link->next;
        if (part->job->stage == JOB_POISED && try_to_start(render, part->job))
            link = entity->parts.first;
        else if (part->mask == MASK_WHOLE)
            return; /* the jobs behind this one are still in the queue */
    }
}

bool jobs_want(const struct shown_entity *entity, int64_t mask, bool poised) {
    LIST_EACH (part, &entity->parts, struct job_part, in_entity) {
        if ((part->mask & mask) && op_has(&part->job->op, OP_IS_MOTION))
            return !poised || part->job->stage == JOB_POISED;
    }
    return false;
}
