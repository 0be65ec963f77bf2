/* Setting a session up, and ending it. */
#include "session/session.h"

#include "base/fixed.h"
#include "session/driver.h"
#include "session/live.h"

struct maybe_int session_ticks_for(const struct content *content, struct maybe_int duration_us) {
    return (struct maybe_int){duration_us.set,
                              tick_at_or_after(duration_us.value, content->tick_rate)};
}

enum status session_recorded_content(const struct log_reader *reader, struct content **content,
                                     struct error *error) {
    const struct log_preamble *preamble = log_reader_preamble(reader);
    if (content_restore_sources(preamble->sources.items, preamble->sources.count, preamble->level,
                                content, error))
        return error_set(error, error->status == STATUS_BAD_INPUT ? STATUS_DAMAGED : error->status,
                         "%s: its scenario does not load: %s", log_reader_name(reader),
                         error->message);
    if ((*content)->tick_rate == preamble->header.tick_rate)
        return STATUS_OK;
    content_destroy(*content);
    *content = NULL;
    return error_set(error, STATUS_DAMAGED, "%s: its header and its scenario disagree",
                     log_reader_name(reader));
}

bool run_decide(struct run *run) {
    if (recorder_has_failed(run->recorder))
        return false;
    if (!decider_is_done(&run->decider))
        return !decider_tick(&run->decider, &run->sim_error);
    if (sim_finish(run->decider.sim, &run->expected, &run->sim_error))
        run->expected.size = 0;
    return false;
}

size_t run_keyframe_at(const struct run *run) {
    return run->decider.tick.has_keyframe ? run->decider.tick.keyframe_at : SIZE_MAX;
}

void run_show_progress(const struct run *run, int64_t tick) {
    const struct session_def *def = run->def;
    if (def->progress.show)
        def->progress.show(def->progress.context, tick, def->ticks.set ? def->ticks.value : 0);
}

enum status run_start(struct run *run, const struct session_def *def, struct error *error) {
    *run = (struct run){.def = def};
    if (decider_start(&run->decider, def, error) ||
        performer_start(&run->performer, def->content, def->seed, def->parent, error))
        return error->status;
    return recorder_start(def, &run->recorder, error);
}

void run_release(struct run *run) {
    bytes_release(&run->expected);
    performer_release(&run->performer);
    decider_release(&run->decider);
}

enum status run_finish(struct run *run, struct error failure, struct session_result *result,
                       struct error *error) {
    /* The renderer's comes first: the simulation runs ahead, and its own failure may lie beyond. */
    if (!failure.status)
        failure = run->render_error.status ? run->render_error : run->sim_error;
    struct end end = run->end;
    end.error = failure.status ? failure.message : NULL;
    *result = (struct session_result){
        .began = true, .ticks = run->end.ticks, .ops = run->end.ops, .hash = run->end.hash};
    if (recorder_finish(run->recorder, &end, &result->session, error))
        return error->status;
    if (failure.status)
        *error = failure;
    return failure.status;
}

enum status session_run(const struct session_def *def, struct session_result *result,
                        struct error *error) {
    *result = (struct session_result){0};
    if (def->mode == SESSION_REALTIME)
        return live_run(def, result, error);
    struct run run;
    enum status status = run_start(&run, def, error);
    if (!status) {
        struct error failure = {0};
        drive_headless(&run, &failure);
        status = run_finish(&run, failure, result, error);
    }
    run_release(&run);
    return status;
}
