/* Starting and ending a session, whichever driver runs it. */
#include "runtime/session.h"

#include "runtime/driver.h"
#include "runtime/live/live.h"

struct maybe_int session_ticks_for(const struct content *content, struct maybe_int duration_us) {
    return (struct maybe_int){duration_us.set,
                              tick_at_or_after(duration_us.value, content->tick_rate)};
}

size_t run_keyframe_at(const struct session_run *run) {
    return run->sim_driver.tick.has_keyframe ? run->sim_driver.tick.keyframe_at : SIZE_MAX;
}

enum status run_repeat_requests(struct session_run *run, struct error *error) {
    const struct session_def *def = run->def;
    const struct render *render = run->render_driver.render;
    struct render_request request;
    run->sim_driver.answered_resyncs += render_answers_ahead(render);
    for (size_t i = 0; render_unanswered(render, i, &request); i++) {
        int64_t tick = tick_containing(request.at_us, def->content->tick_rate) + FEEDBACK_TICKS;
        if (sim_driver_offer(&run->sim_driver, request.record,
                             def->mode == SESSION_REALTIME ? 0 : tick, error))
            return error->status;
    }
    return STATUS_OK;
}

static enum status start_recorder(struct session_run *run, struct error *error) {
    struct bytes inherited = {0};
    if (session_is_recorded(run->def) && !run->def->past)
        render_put_inherited(run->render_driver.render, &inherited);
    enum status status =
        inherited.failed ? error_no_memory(error)
                         : recorder_start(run->def, bytes_span(&inherited), &run->recorder, error);
    bytes_release(&inherited);
    return status;
}

enum status run_start(struct session_run *run, const struct session_def *def, struct error *error) {
    struct render_driver *renderer = &run->render_driver;
    bool wants_audio = session_is_recorded(def) || def->mode == SESSION_REALTIME;
    *run = (struct session_run){.def = def};
    if (sim_driver_start(&run->sim_driver, def, error) ||
        render_driver_restore(renderer, def->content, def->seed, def->history, def->start, error) ||
        (wants_audio && audio_driver_start(&run->audio_driver, def, renderer, error)))
        return error->status;
    schedule_add_stalls(&renderer->schedule, def->stalls, def->fork_tick);
    run->end = sim_summary(run->sim_driver.sim);
    renderer->logged_bytes = def->past ? def->start->rendered_bytes : 0;
    if (session_start_tick(def) &&
        (run_repeat_requests(run, error) || (!def->past && render_scene(renderer->render, error))))
        return error->status;
    return start_recorder(run, error);
}

void run_release(struct session_run *run) {
    bytes_release(&run->expected);
    audio_driver_release(&run->audio_driver);
    render_driver_release(&run->render_driver);
    sim_driver_release(&run->sim_driver);
}

/* Chooses the failure to record. The renderer's comes before the simulation's, since the simulation
 * runs ahead and may have failed in a later tick. Returns whether the failure is that of the tick
 * after the last one recorded. */
static bool find_failure(const struct session_run *run, const struct error *outside,
                         struct failure *failure) {
    const struct error *error = run->render_error.status ? &run->render_error : &run->sim_error;
    enum failure_place place = FAILED_OUTSIDE;
    if (outside->status) {
        error = outside;
    } else if (run->render_error.status == STATUS_FAILED) {
        place = FAILED_IN_RENDERER;
    } else if (error == &run->sim_error && run->sim_driver.failure.error.status) {
        *failure = run->sim_driver.failure;
        return true;
    }
    if (error->status)
        failure_set(failure, error, place, run->end.ticks, (struct failure_site){0});
    else
        *failure = run->sim_driver.mistake;
    return false;
}

/* The simulation may have run ahead of a renderer that failed, and those ticks are not recorded. */
static enum status list_held(struct session_run *run, struct held_invariants *held,
                             struct error *error) {
    const struct session_def *def = run->def;
    struct bytes *records = &run->sim_driver.held;
    if (held_drop_from(records, tick_start_us(run->end.ticks, def->content->tick_rate), error))
        return error->status;
    if (def->last)
        revision_replace(def->last, run->sim_driver.reloads ? run->sim_driver.retiring
                                                            : run->sim_driver.revision);
    if (def->held)
        bytes_append(def->held, records->data, records->size);
    return held_sum_up(session_own_content(def), bytes_span(records), held, error);
}

static void record_coverage(struct session_run *run) {
    struct outbox outbox = {.recorder = run->recorder};
    if (!session_is_recorded(run->def))
        return;
    sim_driver_put_coverage(&run->sim_driver, &outbox.records);
    outbox_send(&outbox);
}

enum status run_finish(struct session_run *run, struct error failure, struct session_result *result,
                       struct error *error) {
    struct end end = run->end;
    *result = (struct session_result){.began = true,
                                      .session = recorder_session(run->recorder),
                                      .ticks = end.ticks,
                                      .ops = end.ops,
                                      .hash = end.hash,
                                      .hook_calls_played = run->sim_driver.host_hooks.calls_played};
    if (find_failure(run, &failure, &result->failure)) {
        struct outbox outbox = {.recorder = run->recorder};
        outbox_add(&outbox, bytes_span(&run->sim_driver.failed_inputs), SIZE_MAX);
        outbox_send(&outbox);
    }
    record_coverage(run);
    failure_put_in_end(&result->failure, &end);
    if (recorder_finish(run->recorder, &end, error) || list_held(run, &result->held, error))
        return error->status;
    if (run->def->coverage &&
        !coverage_counts_add(run->def->coverage, &run->sim_driver.coverage.counts))
        return error_no_memory(error);
    return error_copy(error, &result->failure.error);
}

enum status session_run(const struct session_def *def, struct session_result *result,
                        struct error *error) {
    *result = (struct session_result){0};
    if (def->mode == SESSION_REALTIME)
        return live_run(def, result, error);
    struct session_run run;
    enum status status = run_start(&run, def, error);
    if (!status) {
        struct error failure = {0};
        drive_headless(&run, &failure);
        status = run_finish(&run, failure, result, error);
    }
    run_release(&run);
    return status;
}
