/* An operation's way through the renderer. */
#include "render/job.h"

#include "render/arb.h"
#include "render/blame.h"
#include "render/door.h"
#include "render/drift.h"
#include "render/event.h"
#include "render/intake.h"
#include "render/scenery.h"
#include "render/shown_entity.h"
#include "render/sighting.h"
#include "render/walk.h"
#include "render/way.h"

static void cue_from(struct render *render, const struct op *op, enum cue_kind kind) {
    struct cue cue = {.kind = kind,
                      .op = op->id,
                      .actor = op->actor,
                      .at = op->at,
                      .sound = op->sound,
                      .source = op->source,
                      .vfx = op->vfx,
                      .direction = op->direction,
                      .tuning = op->tuning,
                      .ui = op->ui};
    if (op->actor && (kind == CUE_SOUND || kind == CUE_VFX))
        shown_entity_emit_from(render, shown_entity_named(render, op->actor), op->mask, &cue);
    render_cue(render, &cue);
}

static void start_stop(struct render *render, struct job *job);

static const struct {
    /* One that takes time adds its barriers as it is handled, and calls job_end itself. */
    void (*prepare)(struct render *render, struct job *job);
    void (*start)(struct render *render, struct job *job);
    void (*stop)(struct render *render, struct job *job, const struct op *stop);
    enum cue_kind cue; /* for one that is nothing but its cue */
} kinds[OP_KIND_COUNT] = {
    [OP_ROUTE] = {walk_prepare, walk_start, walk_stop, CUE_NONE},
    [OP_MOVE] = {walk_prepare, walk_start, NULL, CUE_NONE},
    [OP_ARB] = {arb_prepare, arb_start, arb_stop, CUE_NONE},
    [OP_PLACE] = {.start = shown_entity_place},
    [OP_PARENT] = {.start = shown_entity_place},
    [OP_VARS] = {.start = shown_entity_set_vars},
    [OP_SPAWN] = {.start = shown_entity_spawn},
    [OP_REMOVE] = {.start = shown_entity_remove},
    [OP_DOOR] = {.start = door_start},
    [OP_DEMOLISH] = {.start = scenery_demolish},
    [OP_STOP] = {.start = start_stop},
    [OP_SOUND] = {.cue = CUE_SOUND},
    [OP_HEAR] = {.cue = CUE_HEAR},
    [OP_SEE] = {.cue = CUE_SEE},
    [OP_LOSE] = {.cue = CUE_LOSE},
    [OP_VOICE] = {.cue = CUE_VOICE},
    [OP_TUNE] = {.cue = CUE_TUNE},
    [OP_VFX] = {.cue = CUE_VFX},
    [OP_UI] = {.cue = CUE_UI},
};

static void start_stop(struct render *render, struct job *job) {
    const struct op *stop = &job->op;
    for (size_t i = 0; i < stop->withdrawn.count; i++) {
        struct job *gone = map_get(&render->jobs, (uint64_t)stop->withdrawn.items[i]);
        if (gone && gone->stage == JOB_QUEUED)
            gone->withdrawn = true;
    }
    for (size_t i = 0; i < stop->restores.count; i++)
        (stop->restores.items[i].kind == OP_DOOR ? door_restore : shown_entity_restore)(
            render, &stop->restores.items[i], stop);
    struct job *target = map_get(&render->jobs, (uint64_t)stop->target);
    if (target && target->stage != JOB_COMING && kinds[target->op.kind].stop)
        kinds[target->op.kind].stop(render, target, stop);
}

struct job *job_create(struct render *render) {
    struct job *job = POOL_NEW(&render->pool, struct job);
    job->arena.pool = &render->pool;
    return job;
}

void job_free(struct render *render, struct job *job) {
    if (job->op.id)
        map_put(&render->pool, &render->jobs, (uint64_t)job->op.id, NULL);
    arena_release(&job->arena);
    pool_free(&render->pool, job);
}

void job_accept(struct render *render, struct job *job) {
    intake_check(render, &job->op);
    intake_lay_out(render, job);
    events_lay_out(job);
    if (job->op.kind == OP_ARB)
        arb_lay_out(job);
    else if (kinds[job->op.kind].prepare)
        walk_lay_out(job);
    map_put(&render->pool, &render->jobs, (uint64_t)job->op.id, job);
    job->users = 1; /* until it has started */
}

void job_retain(struct render *render, struct job *job) {
    heap_remove(&render->done, &job->done);
    job->users++;
}

void job_let_go(struct render *render, struct job *job) {
    if (!--job->users)
        heap_set(&render->pool, &render->done, &job->done, job->stoppable_us, job->op.id);
}

void jobs_collect(struct render *render) {
    /* A handler's operation is stamped ahead of those behind it, so it vouches for nothing. */
    const struct job *next = OWNER_OF(render->coming.first, struct job, in_coming);
    int64_t safe_us = !next ? render->told_until_us : next->op.early ? 0 : next->op.stamp_us;
    for (struct heap_node *node = NULL; (node = heap_pop(&render->done, safe_us - 1));)
        job_free(render, OWNER_OF(node, struct job, done));
}

void job_enqueue(struct render *render, struct job *job) {
    job->stage = JOB_QUEUED;
    job->entered_us = render->now_us;
    for (size_t i = 0; i < job->part_count; i++)
        list_append(&job->parts[i].figure->parts, &job->parts[i].in_figure);
    sightings_note_entry(render, job);
    doors_note_entry(render, job);
    job->entry = queue_enqueue(&render->queue, job->channels, job->op.channels.count, job);
    for (size_t i = 0; job->stage != JOB_STARTED && i < job->part_count; i++)
        drift_watch(render, job->parts[i].figure);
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

/* Has whatever its figures are doing give way. Those that are at a branch point do so even if
 * others cannot yet, since two loops might never be at one together. Returns whether all have. */
static bool clear_the_way(struct render *render, struct job *job) {
    bool clear = true;
    for (size_t i = 0; i < job->part_count; i++)
        clear &= !blame_delay(render, &job->parts[i]).cause;
    for (const struct job_part *part = job->parts; part < job->parts + job->part_count; part++) {
        for (struct link *link = part->figure->activities.first; link;) {
            struct activity *activity = OWNER_OF(link, struct activity, in_figure);
            link = link->next;
            if (!(activity->mask & part->mask) ||
                !(clear || arb_is_at_branch(activity, render->now_us)))
                continue;
            activity->kind->give_way(render, activity);
            link = part->figure->activities.first;
        }
    }
    return clear;
}

static void leave_the_wings(struct render *render, struct job *job) {
    job->stage = JOB_STARTED;
    way_begin(render, job);
    sightings_note_exit(render, job);
    doors_note_exit(render, job);
    for (size_t i = 0; i < job->part_count; i++)
        list_remove(&job->parts[i].figure->parts, &job->parts[i].in_figure);
}

void job_start(struct render *render, struct job *job) {
    const struct op *op = &job->op;
    bool takes_time = kinds[op->kind].prepare != NULL;
    int64_t lag_us = render->now_us - op->stamp_us;
    for (size_t i = 0; lag_us > 0 && i < job->part_count; i++)
        drift_note_start(render, &job->parts[i]);
    leave_the_wings(render, job);
    struct timing timing = {.op = op->id,
                            .start_us = SOME_INT(render->now_us),
                            .end_us = {!takes_time, render->now_us}};
    if (lag_us > 0) {
        timing.cause = job->blame.cause;
        timing.blocker = job->blame.blocker;
        timing.blocked_on = job->blame.blocked_on;
    }
    record_put(render->records, RECORD_TIMING, &timing);
    /* A footstep's noise is for actors' ears, and is emitted only when one is near. */
    if (kinds[op->kind].cue && !op_is_on_way(op))
        cue_from(render, op, kinds[op->kind].cue);
    else if (kinds[op->kind].start)
        kinds[op->kind].start(render, job);
    job_release_holds(render, job, false);
    job_let_go(render, job);
}

/* While it clears the way it is not poised, so nothing that this sets off can start it again. */
static bool try_to_start(struct render *render, struct job *job) {
    if (sighting_must_wait(render, job) || door_must_wait(render, job)) {
        job->stage = JOB_POISED;
        return false;
    }
    job->stage = JOB_CLEARING;
    if (!op_is_motion(&job->op) || clear_the_way(render, job)) {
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
        leave_the_wings(render, job);
        record_put(render->records, RECORD_TIMING,
                   &(struct timing){.op = job->op.id, .withdrawn = true});
        job_let_go(render, job);
        return;
    }
    blame_release(render, job, entry);
    if (kinds[job->op.kind].prepare) {
        kinds[job->op.kind].prepare(render, job);
        events_prepare(render, job);
        hold(render, job, true);
    }
    /* What is behind it must go on waiting while it does. */
    if (way_detain(render, job) || !try_to_start(render, job))
        hold(render, job, false);
}

void job_retry(struct render *render, struct job *job) {
    try_to_start(render, job);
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

static void ring(struct render *render, struct wakeup *wakeup) {
    job_retry(render, OWNER_OF(wakeup, struct job, wakeup));
}

void job_retry_at(struct render *render, struct job *job, int64_t due_us) {
    job->wakeup.ring = ring;
    wakeup_set(render, &job->wakeup, due_us, WAKEUP_RETRY, job->op.id, 0);
}

void jobs_wake(struct render *render, struct list *waiters) {
    while (waiters->first) {
        struct job *waiter = OWNER_OF(waiters->first, struct job, in_waiters);
        job_stop_waiting(waiter);
        job_retry_at(render, waiter, render->now_us);
    }
}

void jobs_retry(struct render *render, struct shown_entity *figure) {
    for (struct link *link = figure->parts.first; link;) {
        struct job_part *part = OWNER_OF(link, struct job_part, in_figure);
        link = link->next;
        if (part->job->stage == JOB_POISED && try_to_start(render, part->job))
            link = figure->parts.first;
        else if (part->mask == MASK_WHOLE)
            return; /* all behind it are still in the queue */
    }
}

bool jobs_want(const struct shown_entity *figure, int64_t mask, bool poised) {
    LIST_EACH (part, &figure->parts, struct job_part, in_figure) {
        if ((part->mask & mask) && op_is_motion(&part->job->op))
            return !poised || part->job->stage == JOB_POISED;
    }
    return false;
}
