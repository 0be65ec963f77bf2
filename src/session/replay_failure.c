/* Running an edited scenario with a failed session's inputs. A comparison cannot judge the edit if
 * it has changed an earlier decision, or if it was the renderer that failed. */
#include "session/replay_failure.h"

#include "base/fixed.h"
#include "session/rerecord.h"

enum { LEAST_SECONDS_BEYOND = 60 };

/* The failure may only have moved, so the session goes on for as long again. */
static int64_t ticks_to_try(const struct content *edited, int64_t failed_tick) {
    struct maybe_int duration = session_ticks_for(edited, edited->duration_us);
    int64_t ticks = failed_tick + fixed_max(failed_tick, LEAST_SECONDS_BEYOND * edited->tick_rate);
    return duration.set ? fixed_clamp(duration.value, failed_tick + 1, ticks) : ticks;
}

static enum status retry(const struct replay_def *def, struct rerecording *rerecording,
                         struct replay_failure *failure, struct error *error) {
    struct session_def session = rerecording->def;
    struct session_result result;
    session.ticks = SOME_INT(ticks_to_try(def->edited, failure->recorded.ticks));
    session.sectors = def->sectors;
    session.progress = def->progress;
    enum status status = session_run(&session, &result, error);
    if (status && (!result.failure.error.status || result.failure.place == FAILED_OUTSIDE))
        return status;
    failure->replayed = result.failure;
    failure->ticks_tried = result.ticks;
    if (failure_is_same(&failure->recorded, &result.failure))
        failure->verdict = REPLAY_FAILS_AGAIN;
    else
        failure->verdict = status ? REPLAY_FAILS_OTHERWISE : REPLAY_MENDED;
    return STATUS_OK;
}

enum status replay_retry_failure(const struct replay_def *def, struct replay_result *result,
                                 struct error *error) {
    struct log_extent extent = {0};
    struct error damage;
    log_reader_extent(def->reader, &extent, &damage);
    if (result->failure.verdict || !extent.end || !extent.end->error ||
        extent.end->failed_in == FAILED_OUTSIDE)
        return STATUS_OK;
    failure_from_end(&result->failure.recorded, extent.end);
    struct rerecording rerecording;
    enum status status = rerecord_prepare(def->reader, def->edited, 0, &rerecording, error);
    /* Without one of its commands, a session that passes would prove nothing. */
    if (!status && !rerecording.left_out.count)
        status = retry(def, &rerecording, &result->failure, error);
    rerecord_release(&rerecording);
    return status;
}
