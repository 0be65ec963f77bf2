/* Setting a session up, and ending it. */
#include "session/session.h"

#include "base/fixed.h"
#include "session/driver.h"
#include "session/live.h"

struct maybe_int session_ticks_for(const struct content *content, struct maybe_int duration_us) {
    return (struct maybe_int){duration_us.set,
                              tick_at_or_after(duration_us.value, content->tick_rate)};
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
    *result = (struct session_result){.began = true,
                                      .ticks = run->end.ticks,
                                      .ops = run->end.ops,
                                      .hash = run->end.hash,
                                      .hook_calls_played = run->decider.native.calls_played};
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
