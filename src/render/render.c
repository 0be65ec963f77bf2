/* The renderer's entry points, and its main loop over the instants at which something is due. */
#include "render/activity.h"
#include "render/arb.h"
#include "render/avoid.h"
#include "render/door.h"
#include "render/drift.h"
#include "render/job.h"
#include "render/observe.h"
#include "render/shown_entity.h"

#include <stdlib.h>

enum status render_create(const struct render_def *def, struct render **render,
                          struct error *error) {
    struct render *made = *render = calloc(1, sizeof *made);
    if (!made)
        return error_no_memory(error);
    made->content = def->content;
    made->seed = def->seed;
    made->records = def->records;
    made->feedback = def->feedback;
    made->scratch.pool = &made->pool;
    made->queue = (struct queue){.pool = &made->pool, .handle = job_handle, .context = made};
    made->stepped_us = -1;
    if (!content_make_world(def->content, &made->world, error))
        return STATUS_OK;
    free(made);
    *render = NULL;
    return error->status;
}

void render_destroy(struct render *render) {
    if (!render)
        return;
    world_destroy(render->world);
    bytes_release(&render->recaps);
    pool_release(&render->pool);
    free(render);
}

/* The arguments of the current entry point, for pool_run. */
struct render_call {
    struct render *render;
    void (*work)(struct render *render, const struct render_call *call);
    struct arrival arrival;
    struct freeze freeze;
    struct span records;
    int64_t until_us;
    const char *reason;
};

static void enter(void *context) {
    const struct render_call *call = context;
    struct render *render = call->render;
    if (!render->begun) {
        render->begun = true;
        doors_lay_out(render);
        shown_entities_populate(render);
        observe_scene(render);
    }
    call->work(render, call);
    if (render->records->failed || render->feedback->failed)
        pool_fail_no_memory(&render->pool);
}

static enum status run_call(struct render_call call, struct error *error) {
    return pool_run(&call.render->pool, enter, &call, error);
}

static void overflow(struct render *render, int limit, const char *where) {
    drift_close(render);
    observe_dump(render, "over the cap", true, NULL);
    pool_fail(&render->pool, STATUS_FAILED,
              "more than %d operations are waiting %s the operation queue; its last dump shows on "
              "what",
              limit, where);
}

/* Records a late arrival, and returns the first time at which the tick's operations can be
 * shown. */
static int64_t note_arrival(struct render *render, struct arrival arrival) {
    int64_t start_us = tick_start_us(arrival.tick, render->content->tick_rate);
    arrival.at_us = fixed_max(arrival.at_us, render->now_us);
    if (arrival.at_us > start_us)
        record_put(render->records, RECORD_ARRIVAL, &arrival);
    return fixed_max(arrival.at_us, start_us);
}

/* Returns NULL for a record that the renderer does not use. */
static struct job *job_for(struct render *render, const struct record *record) {
    if (record->kind != RECORD_OP && record->kind != RECORD_INPUT &&
        record->kind != RECORD_KEYFRAME)
        return NULL;
    struct job *job = job_create(render);
    struct input input = {0};
    struct error error;
    if (record->kind != RECORD_KEYFRAME &&
        record_get(record, &job->arena, record->kind == RECORD_OP ? (void *)&job->op : &input,
                   &error))
        pool_fail_with(&render->pool, &error);
    job->dump = input.dump;
    if (record->kind == RECORD_OP) {
        job_accept(render, job);
    } else if (record->kind == RECORD_INPUT && !input.dump) {
        job_free(render, job);
        return NULL;
    }
    return job;
}

static void submit(struct render *render, const struct render_call *call) {
    int64_t rate = render->content->tick_rate;
    int64_t due_us = note_arrival(render, call->arrival);
    struct span records = call->records;
    for (struct record record; !record_take(&records, &record);) {
        struct job *job = job_for(render, &record);
        if (!job)
            continue;
        if (!job->op.id)
            job->op.stamp_us = tick_start_us(call->arrival.tick, rate);
        job->due_us = job->op.early ? due_us : fixed_max(due_us, job->op.stamp_us);
        list_append(&render->coming, &job->in_coming);
        if (++render->coming_count > RENDER_BACKLOG_LIMIT)
            overflow(render, RENDER_BACKLOG_LIMIT, "to enter");
    }
    render->submitted_until_us = tick_start_us(call->arrival.tick + 1, rate);
    transits_note_tick(render, call->arrival.tick, due_us);
}

enum status render_submit(struct render *render, struct arrival arrival, struct span records,
                          struct error *error) {
    return run_call((struct render_call){render, submit, .arrival = arrival, .records = records},
                    error);
}

static void add_freeze(struct render *render, const struct render_call *call) {
    struct freeze freeze = {fixed_max(call->freeze.at_us, render->now_us), call->freeze.for_us};
    if (render->next_freeze == render->freezes.count)
        render->next_freeze = render->freezes.count = 0;
    VEC_PUSH(&render->pool, &render->freezes, freeze);
    record_put(render->records, RECORD_FREEZE, &freeze);
}

enum status render_freeze(struct render *render, struct freeze freeze, struct error *error) {
    return run_call((struct render_call){render, add_freeze, .freeze = freeze}, error);
}

static void serve_observer(struct render *render, struct wakeup *wakeup) {
    struct job *job = OWNER_OF(wakeup, struct job, wakeup);
    if (job->dump)
        observe_dump(render, job->dump, false, NULL);
    else
        observe_scene(render);
    job_free(render, job);
}

static void admit(struct render *render, struct job *job) {
    list_remove(&render->coming, &job->in_coming);
    render->coming_count--;
    if (!job->op.id) {
        job->wakeup.fire = serve_observer;
        wakeup_set(render, &job->wakeup, render->now_us, WAKEUP_OBSERVER, ++render->observers, 0);
        return;
    }
    render->admitted_ops++;
    job_enqueue(render, job);
    if (render->queue.operation_count > RENDER_QUEUE_LIMIT)
        overflow(render, RENDER_QUEUE_LIMIT, "in");
}

int64_t render_shown_ops(const struct render *render) {
    return render->admitted_ops - (int64_t)render->queue.operation_count;
}

static int64_t next_freeze_us(const struct render *render) {
    if (render->frozen)
        return render->thaw_us;
    return render->next_freeze < render->freezes.count
               ? render->freezes.items[render->next_freeze].at_us
               : NEVER_US;
}

static void freeze_or_thaw(struct render *render) {
    render->frozen = !render->frozen;
    if (render->frozen)
        render->thaw_us = render->now_us + render->freezes.items[render->next_freeze++].for_us;
    activities_pace(render);
}

static int64_t next_step_us(const struct render *render) {
    if (!render->drifts.first && !render->avoider_count)
        return NEVER_US;
    int64_t rate = render->content->tick_rate;
    return tick_start_us(tick_at_or_after(fixed_max(render->now_us, render->stepped_us + 1), rate),
                         rate);
}

/* Does the first thing that is due before `until_us`. Returns false if there is none. */
static bool do_next(struct render *render, int64_t until_us) {
    struct job *job = OWNER_OF(render->coming.first, struct job, in_coming);
    int64_t freeze_us = fixed_max(next_freeze_us(render), render->now_us);
    int64_t entry_us = job ? fixed_max(job->due_us, render->now_us) : NEVER_US;
    int64_t wakeup_us = fixed_max(heap_least_key(&render->wakeups), render->now_us);
    int64_t due_us = freeze_us;
    if (!render->frozen)
        due_us = fixed_min(fixed_min(due_us, entry_us), fixed_min(wakeup_us, next_step_us(render)));
    if (due_us >= until_us)
        return false;
    render->now_us = due_us;
    if (due_us == freeze_us) {
        freeze_or_thaw(render);
    } else if (job && due_us == entry_us) {
        admit(render, job);
    } else if (due_us == wakeup_us) {
        struct wakeup *wakeup = OWNER_OF(heap_pop(&render->wakeups, due_us), struct wakeup, node);
        wakeup->fire(render, wakeup);
    } else {
        render->stepped_us = due_us;
        drift_step(render);
        avoid_step(render);
    }
    return true;
}

static void run_until(struct render *render, int64_t until_us) {
    while (do_next(render, until_us)) {
        arena_reset(&render->scratch);
        jobs_collect(render);
    }
}

static void advance(struct render *render, const struct render_call *call) {
    run_until(render, call->until_us);
    render->now_us = fixed_max(render->now_us, call->until_us);
}

enum status render_advance(struct render *render, int64_t until_us, struct error *error) {
    return run_call((struct render_call){render, advance, .until_us = until_us}, error);
}

static void dump(struct render *render, const struct render_call *call) {
    observe_dump(render, call->reason, false, NULL);
}

enum status render_dump(struct render *render, const char *reason, struct error *error) {
    return run_call((struct render_call){render, dump, .reason = reason}, error);
}

static void finish(struct render *render, const struct render_call *call) {
    int64_t end_us = note_arrival(render, call->arrival);
    render->submitted_until_us = NEVER_US;
    transits_note_tick(render, call->arrival.tick, end_us);
    /* If the last tick came late, its operations enter at `end_us` itself, so include that
     * instant. */
    run_until(render,
              end_us + (end_us > tick_start_us(call->arrival.tick, render->content->tick_rate)));
    render->now_us = end_us;
    drift_close(render);
    render->playing_out = true;
    LIST_EACH (activity, &render->activities, struct activity, in_render) {
        if (arb_is_idling(activity))
            activity_wake_at(render, activity, render->now_us);
    }
    run_until(render, NEVER_US);
    observe_ending(render, call->records);
}

enum status render_finish(struct render *render, struct arrival end, struct span expected,
                          struct error *error) {
    return run_call((struct render_call){render, finish, .arrival = end, .records = expected},
                    error);
}
