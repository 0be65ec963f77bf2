/* The renderer's entry points, and its main loop over the instants at which something is due. */
#include "render/activity.h"
#include "render/arb.h"
#include "render/crowd/crowd.h"
#include "render/door.h"
#include "render/drift.h"
#include "render/job.h"
#include "render/observe.h"
#include "render/outcome.h"
#include "render/resync.h"
#include "render/shown_entity.h"
#include "render/solid.h"

#include <stdlib.h>

enum status render_create(const struct render_def *def, struct render **render,
                          struct error *error) {
    return render_create_in(def, NULL, render, error);
}

enum status render_create_in(const struct render_def *def, struct world *world,
                             struct render **render, struct error *error) {
    struct render *made = *render = calloc(1, sizeof *made);
    if (!made) {
        world_destroy(world);
        return error_no_memory(error);
    }
    made->world = world;
    made->content = def->content;
    made->seed = def->seed;
    made->records = def->records;
    made->feedback = def->feedback;
    made->scratch.pool = &made->pool;
    made->queue = (struct queue){.pool = &made->pool, .handle = job_handle, .context = made};
    made->stepped_us = made->crowd_stepped_us = -1;
    if (world || !content_make_world(def->content, &made->world, error))
        return STATUS_OK;
    free(made);
    *render = NULL;
    return error->status;
}

void render_destroy(struct render *render) {
    if (!render)
        return;
    world_destroy(render->world);
    world_destroy(render->former_world);
    bytes_release(&render->recaps);
    pool_release(&render->pool);
    free(render);
}

const char *render_name(struct render *render, const char *name) {
    const char *copy = name ? map_get_text(&render->names, name) : NULL;
    if (name && !copy) {
        copy = pool_copy_text(&render->pool, name);
        map_put_text(&render->pool, &render->names, copy, copy);
        VEC_PUSH(&render->pool, &render->name_list, copy);
    }
    return copy;
}

struct render_call {
    struct render *render;
    void (*work)(struct render *render, void *context);
    void *context;
};

static void enter(void *context) {
    const struct render_call *call = context;
    struct render *render = call->render;
    if (!render->begun) {
        render->begun = true;
        doors_lay_out(render);
        shown_entities_populate(render);
        shown_solids_follow(render);
        observe_scene(render);
    }
    call->work(render, call->context);
    arena_reset(&render->scratch);
    if (render->records->failed || render->feedback->failed)
        pool_fail_no_memory(&render->pool);
}

enum status render_run(struct render *render, void (*work)(struct render *render, void *context),
                       void *context, struct error *error) {
    return pool_run(&render->pool, enter, &(struct render_call){render, work, context}, error);
}

/* The arguments of render_submit and render_finish. */
struct delivery {
    struct arrival arrival;
    struct span records;
};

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

static void decode(struct render *render, const struct record *record, struct arena *arena,
                   void *value) {
    struct error error;
    if (record_get(record, arena, value, &error))
        pool_fail_with(&render->pool, &error);
}

/* Returns NULL for a record that needs no job. */
static struct job *take_record(struct render *render, const struct record *record) {
    if (record->kind != RECORD_OP && record->kind != RECORD_INPUT &&
        record->kind != RECORD_KEYFRAME)
        return NULL;
    struct job *job = job_create(render);
    if (record->kind == RECORD_OP) {
        decode(render, record, &job->arena, &job->op);
        job_accept(render, job);
    } else if (record->kind == RECORD_INPUT) {
        struct input input;
        decode(render, record, &job->arena, &input);
        if (input.origin == ORIGIN_RENDERER)
            resync_note_answer(render);
        job->dump = input.dump;
        if (!job->dump) {
            job_free(render, job);
            return NULL;
        }
    }
    return job;
}

static void take_outcome(struct render *render, const struct record *record, int64_t arrived_us) {
    struct outcome_cue cue;
    decode(render, record, &render->scratch, &cue);
    outcome_add(render, &cue, fixed_max(arrived_us, cue.at_us));
    arena_reset(&render->scratch);
}

static void submit(struct render *render, void *context) {
    struct delivery *tick = context;
    int64_t rate = render->content->tick_rate;
    int64_t arrived_us = note_arrival(render, tick->arrival);
    for (struct record record; !record_take(&tick->records, &record);) {
        if (record.kind == RECORD_OUTCOME)
            take_outcome(render, &record, arrived_us);
        struct job *job = take_record(render, &record);
        if (!job)
            continue;
        if (!job->op.id)
            job->op.stamp_us = tick_start_us(tick->arrival.tick, rate);
        job->arrived_us = arrived_us;
        job_add_coming(render, job);
        if (render->coming_count > RENDER_BACKLOG_LIMIT)
            overflow(render, RENDER_BACKLOG_LIMIT, "to enter");
    }
    render->submitted_until_us = tick_start_us(tick->arrival.tick + 1, rate);
    transits_note_tick(render, tick->arrival.tick, arrived_us);
    jobs_collect(render);
}

enum status render_submit(struct render *render, struct arrival arrival, struct span records,
                          struct error *error) {
    return render_run(render, submit, &(struct delivery){arrival, records}, error);
}

static void add_freeze(struct render *render, void *context) {
    struct freeze freeze = *(struct freeze *)context;
    freeze.at_us = fixed_max(freeze.at_us, render->now_us);
    if (render->next_freeze == render->freezes.count)
        render->next_freeze = render->freezes.count = 0;
    VEC_PUSH(&render->pool, &render->freezes, freeze);
    record_put(render->records, RECORD_FREEZE, &freeze);
}

enum status render_freeze(struct render *render, struct freeze freeze, struct error *error) {
    return render_run(render, add_freeze, &freeze, error);
}

static void serve_observer(struct render *render, struct wakeup *wakeup) {
    struct job *job = OWNER_OF(wakeup, struct job, wakeup);
    if (job->dump)
        observe_dump(render, job->dump, false, NULL);
    else
        observe_scene(render);
    job_free(render, job);
}

/* Laying out a job creates the entities that it names, and so decides their order in scenes. So it
 * is done once the job's tick has arrived, however early the tick was submitted. */
static void lay_out_arrived(struct render *render, const struct job *entering) {
    for (struct job *job = NULL; (job = render->next_to_lay_out) &&
                                 (job == entering || job->arrived_us <= render->now_us);) {
        render->next_to_lay_out = OWNER_OF(job->in_render.next, struct job, in_render);
        if (job->op.id)
            job_lay_out(render, job);
    }
}

static void admit(struct render *render, struct job *job) {
    lay_out_arrived(render, job);
    if (job->op.id && !job->op.early)
        shown_entities_forget(render, job->op.stamp_us);
    list_remove(&render->coming, &job->in_render);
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
    if (!render->drifts.first)
        return NEVER_US;
    int64_t rate = render->content->tick_rate;
    return tick_start_us(tick_at_or_after(fixed_max(render->now_us, render->stepped_us + 1), rate),
                         rate);
}

static int64_t entry_due_us(const struct job *job) {
    return job->op.early ? job->arrived_us : fixed_max(job->arrived_us, job->op.stamp_us);
}

/* Does the first thing that is due before `until_us`. Returns false if there is none. */
static bool do_next(struct render *render, int64_t until_us) {
    struct job *job = OWNER_OF(render->coming.first, struct job, in_render);
    int64_t freeze_us = fixed_max(next_freeze_us(render), render->now_us);
    int64_t entry_us = job ? fixed_max(entry_due_us(job), render->now_us) : NEVER_US;
    int64_t wakeup_us = fixed_max(heap_least_key(&render->wakeups), render->now_us);
    int64_t step_us = next_step_us(render);
    int64_t outcome_us = render->frozen ? NEVER_US : outcomes_due_us(render);
    int64_t due_us = freeze_us;
    if (!render->frozen)
        due_us = fixed_min(fixed_min(fixed_min(due_us, entry_us), wakeup_us),
                           fixed_min(step_us, crowd_due_us(render)));
    if (outcome_us < fixed_min(due_us, until_us)) { /* they come last at their instant */
        render->now_us = outcome_us;
        outcomes_show_due(render);
        return true;
    }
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
    } else if (due_us == step_us) {
        render->stepped_us = due_us;
        drift_step(render);
    } else {
        crowd_step(render);
    }
    return true;
}

/* Returns whether activities remain that nothing can ever wake, as with a damaged operation whose
 * sync groups wait for each other. A job that polls one of them would keep the end from coming. */
static bool is_deadlocked(const struct render *render) {
    if (!render->playing_out || render->frozen || render->coming.first || render->avoiders.first)
        return false;
    LIST_EACH (activity, &render->activities, struct activity, in_render) {
        if (activity->wakeup.node.place)
            return false;
    }
    return render->activities.first != NULL;
}

static void run_until(struct render *render, int64_t until_us) {
    while (!is_deadlocked(render) && do_next(render, until_us)) {
        shown_solids_follow(render);
        arena_reset(&render->scratch);
        jobs_collect(render);
    }
}

static void advance(struct render *render, void *context) {
    int64_t until_us = *(int64_t *)context;
    run_until(render, until_us);
    render->now_us = fixed_max(render->now_us, until_us);
}

enum status render_advance(struct render *render, int64_t until_us, struct error *error) {
    return render_run(render, advance, &until_us, error);
}

struct render_clock render_clock(const struct render *render) {
    size_t late = render->late_ticks.count;
    int64_t arrived_us = late ? render->late_ticks.items[late - 1].at_us : 0;
    return (struct render_clock){render->now_us, fixed_max(render->now_us, arrived_us)};
}

static void dump(struct render *render, void *reason) {
    observe_dump(render, *(const char **)reason, false, NULL);
}

enum status render_dump(struct render *render, const char *reason, struct error *error) {
    return render_run(render, dump, &reason, error);
}

static void scene(struct render *render, void *had_begun) {
    if (*(bool *)had_begun)
        observe_scene(render);
}

enum status render_scene(struct render *render, struct error *error) {
    return render_run(render, scene, &(bool){render->begun}, error);
}

static void finish(struct render *render, void *context) {
    const struct delivery *call = context;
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
    render->ended_us = end_us;
    LIST_EACH (activity, &render->activities, struct activity, in_render) {
        if (arb_is_idling(activity))
            activity_wake_at(render, activity, render->now_us);
    }
    run_until(render, NEVER_US);
    outcomes_show_rest(render);
    observe_ending(render, call->records);
}

enum status render_finish(struct render *render, struct arrival end, struct span expected,
                          struct error *error) {
    return render_run(render, finish, &(struct delivery){end, expected}, error);
}
