/* Simulating a recording again. Each tick's hash is compared, and so is each record behind the
 * hash, to catch a recording whose records were altered without its hashes. */
#include "runtime/replay/replay.h"

#include "base/decimal.h"
#include "runtime/render_driver.h"
#include "runtime/replay/match.h"
#include "runtime/sim_driver.h"
#include "sim/snapshot/snapshot.h"

#include <inttypes.h>

struct replay {
    const struct replay_def *def;
    struct replay_result *result;
    struct content *recorded;
    struct session_def session;
    struct sim_driver sim_driver;
    struct coverage_counts counts; /* only asks the driver to count */
    struct behaviour_evidence evidence;
    bool has_diverged; /* a difference has been found that ends the comparison */

    struct snapshot start;
    struct input_history history;
    size_t next_reload;
    struct render_driver render_driver;
    bool rendering, comparing_drift;
    struct bytes drift; /* the recorded renderer's records that have yet to be matched */
    bool (*is_drift)(uint64_t kind);
};

/* The renderer's inputs are not drift, since in real time their place in the log is by chance. */
static bool is_drift(uint64_t kind) {
    return record_source_of(kind) == RECORD_OF_RENDERER;
}

static bool is_drift_before_outcomes(uint64_t kind) {
    return is_drift(kind) && kind != RECORD_OUTCOME;
}

static bool is_keyframes(uint64_t kind) {
    return kind == RECORD_KEYFRAME || kind == RECORD_SAVED;
}

/* `batch` is NULL for a tick that has no records in the recording. */
static bool same_tick(const struct replay *replay, const struct log_batch *batch) {
    const struct sim_tick *tick = &replay->sim_driver.tick;
    struct span log = bytes_span(&replay->sim_driver.log);
    struct span keyframe = {0};
    if (tick->has_keyframe) {
        keyframe = (struct span){log.data + tick->keyframe_at, log.size - tick->keyframe_at};
        log.size = tick->keyframe_at;
    }
    if (batch && batch->mark.hash != tick->mark.hash)
        return false;
    /* An edit may write the same changes in another order, which does not change the hash. */
    if (batch && replay->def->edited)
        return true;
    return match_batch(batch, log, diff_is_decision) &&
           (replay->def->edited || match_batch(batch, keyframe, is_keyframes));
}

static struct behaviour_changes changes_of(const struct replay_def *def) {
    return def->changes.count ? def->changes : behaviour_history;
}

/* Stores a difference, and takes ownership of it. `differs` says where it lies. Outdated drift does
 * not end the comparison, since the decisions may still diverge. */
static void judge(struct replay *replay, struct divergence *difference, unsigned differs) {
    struct replay_result *result = replay->result;
    struct behaviour_reasons reasons =
        behaviour_evidence_explain(&replay->evidence, replay->def->edited ? 0 : differs);
    replay->comparing_drift = replay->rendering = false;
    replay->has_diverged = !reasons.count || differs != DIFFERS_IN_DRIFT;
    if (!reasons.count) {
        replay_release(result);
        result->divergence = difference;
    } else if (result->outdated) {
        divergence_destroy(difference);
    } else {
        result->outdated = difference;
        result->reasons = reasons;
    }
}

static bool is_hearing(uint64_t kind) {
    return kind == RECORD_HEARING;
}

/* Writes the rest of the script as log records, so that a report can say that an edit has delayed a
 * command. */
static void put_script_to_come(const struct sim_driver *sim_driver, struct bytes *out) {
    const struct content *content = sim_driver->content;
    const struct commands script = content->script;
    for (size_t i = sim_driver->next_script; i < script.count; i++) {
        struct input input =
            sim_input_record(&(struct sim_input){&script.items[i], ORIGIN_SCRIPT, false});
        int64_t tick = tick_at_or_after(script.items[i].at_us, content->tick_rate);
        record_put(out, RECORD_INPUT, &input);
        if (i + 1 == script.count ||
            tick != tick_at_or_after(script.items[i + 1].at_us, content->tick_rate))
            record_put(out, RECORD_TICK, &(struct mark){.tick = tick});
    }
}

static enum status report_tick(struct replay *replay, const struct log_batch *batch,
                               struct error *error) {
    struct sim_driver *sim_driver = &replay->sim_driver;
    struct span log = bytes_span(&sim_driver->log);
    struct record answer;
    behaviour_evidence_add(&replay->evidence, log);
    bool hears =
        match_take(&log, is_hearing, &answer) || !match_batch(batch, (struct span){0}, is_hearing);
    if (sim_driver->tick.has_keyframe)
        sim_driver->log.size = sim_driver->tick.keyframe_at;
    if (snapshot_put_keyframe(sim_driver->sim, &sim_driver->log, error))
        return error->status;
    const struct content *content = sim_driver->content;
    struct bytes script = {0};
    put_script_to_come(sim_driver, &script);
    struct replayed_tick replayed = {.tick = sim_driver->tick.mark.tick,
                                     .records = bytes_span(&sim_driver->log),
                                     .hash = sim_driver->tick.mark.hash,
                                     .sources = {content->sources.items, content->sources.count},
                                     .script = bytes_span(&script)};
    struct divergence *difference = NULL;
    enum status status =
        script.failed ? error_no_memory(error)
                      : divergence_of_replay(replay->def->reader, replayed, &difference, error);
    bytes_release(&script);
    if (status)
        return status;
    judge(replay, difference, hears ? DIFFERS_IN_DECISIONS : DIFFERS_IN_ANY_TICK);
    return STATUS_OK;
}

static enum status compare_drift(struct replay *replay, bool whole, struct error *error) {
    struct record_pair pair;
    if (match_drift(&replay->drift, &replay->render_driver.records, replay->is_drift, whole, &pair))
        return STATUS_OK;
    struct divergence *difference = NULL;
    if (divergence_of_records(pair.has_recorded ? &pair.recorded : NULL,
                              pair.has_replayed ? &pair.replayed : NULL,
                              fixed_max(replay->result->ticks - 1, 0), replay->recorded->tick_rate,
                              &difference, error))
        return error->status;
    judge(replay, difference, DIFFERS_IN_DRIFT);
    return STATUS_OK;
}

/* A renderer that fails has written its last records, and the comparison judges those. */
static enum status after_rendering(struct replay *replay, enum status status,
                                   const struct error *error) {
    replay->render_driver.feedback.size = 0;
    replay->rendering = !status;
    if (status != STATUS_FAILED || error_is_no_memory(error) ||
        replay->render_driver.records.failed)
        return status;
    failure_set(&replay->result->failure.replayed, error, FAILED_IN_RENDERER, replay->result->ticks,
                (struct failure_site){0});
    return STATUS_OK;
}

static enum status reload_if_due(struct replay *replay, int64_t tick, struct error *error) {
    struct revision *revision = NULL;
    enum status status =
        input_history_take_reload(&replay->history, tick, &replay->next_reload, &revision, error);
    if (revision)
        status = sim_driver_reload(&replay->sim_driver, revision, error);
    if (revision && !status && replay->rendering)
        status = after_rendering(
            replay, render_driver_reload(&replay->render_driver, tick, revision, error), error);
    revision_release(revision);
    return status;
}

/* A tick that reloads lets go of the old content's counts, unless it fails early. */
static enum status tick_and_keep_coverage(struct replay *replay, struct error *error) {
    struct sim_driver *driver = &replay->sim_driver;
    struct bytes *records = driver->reloads ? replay->def->coverage : NULL;
    size_t size = records ? records->size : 0;
    if (records)
        sim_driver_put_coverage(driver, records);
    enum status status = sim_driver_tick(driver, error);
    if (records && driver->outgoing.content)
        records->size = size;
    return status;
}

static enum status simulate_tick(struct replay *replay, const struct log_batch *batch,
                                 struct error *error) {
    struct sim_driver *sim_driver = &replay->sim_driver;
    int64_t tick = replay->result->ticks;
    if (reload_if_due(replay, tick, error))
        return error->status;
    for (size_t i = 0; batch && i < batch->records.count; i++) {
        const struct record *record = &batch->records.items[i];
        behaviour_evidence_add(&replay->evidence, record->whole);
        if (record->kind == RECORD_INPUT &&
            sim_driver_offer(sim_driver, record->whole, tick, error))
            return error->status;
        if (record->kind == RECORD_HOOK)
            host_hooks_load(&sim_driver->host_hooks, record->whole);
    }
    enum status status = tick_and_keep_coverage(replay, error);
    if (status && !error_is_no_memory(error))
        error_set(error, status, "%s (at tick %" PRId64 " of the replay)", error->message, tick);
    return status;
}

static enum status run_tick(struct replay *replay, const struct log_batch *batch,
                            struct error *error) {
    struct sim_driver *sim_driver = &replay->sim_driver;
    struct replay_result *result = replay->result;
    if (simulate_tick(replay, batch, error))
        return error->status;
    if (!same_tick(replay, batch))
        return report_tick(replay, batch, error);
    result->ticks++;
    result->hash = sim_driver->tick.mark.hash;
    if (!replay->rendering)
        return STATUS_OK;
    enum status status = render_driver_tick(&replay->render_driver, result->ticks - 1,
                                            bytes_span(&sim_driver->feed), NEVER_US, error);
    return after_rendering(replay, status, error);
}

/* Either message may be NULL, for a session that did not fail. */
static enum status differ_in_error(struct replay *replay, const char *recorded,
                                   const char *replayed, struct divergence **difference,
                                   struct error *error) {
    int64_t rate = log_reader_preamble(replay->def->reader)->header.tick_rate;
    return divergence_of_errors(recorded, replayed, replay->result->ticks, rate, difference, error);
}

static enum status report_error(struct replay *replay, const char *recorded, const char *replayed,
                                struct error *error) {
    struct divergence *difference = NULL;
    if (differ_in_error(replay, recorded, replayed, &difference, error))
        return error->status;
    bool in_renderer = replay->result->failure.recorded.place == FAILED_IN_RENDERER;
    judge(replay, difference, in_renderer ? DIFFERS_IN_DRIFT : DIFFERS_IN_DECISIONS);
    return STATUS_OK;
}

/* An old recording lacks the failed tick's inputs, so a replay that passes does not show that the
 * failure is mended. */
static enum status report_lost_inputs(struct replay *replay, struct error *error) {
    struct replay_result *result = replay->result;
    replay_release(result);
    result->reasons = (struct behaviour_reasons){
        {"A failed session keeps the inputs of the tick that failed. This recording is older, so "
         "it lacks what is needed to fail again."},
        1};
    return differ_in_error(replay, result->failure.recorded.error.message, NULL, &result->outdated,
                           error);
}

static enum status run_failed_tick(struct replay *replay, const struct log_batch *batch,
                                   struct error *error) {
    const struct failure *met = &replay->sim_driver.failure;
    enum status status = simulate_tick(replay, batch, error);
    if (!met->error.status || met->place != FAILED_IN_TICK)
        return status;
    replay->result->failure.replayed = *met;
    return STATUS_OK;
}

/* Compares the recorded failure with the replay's. An edit that gets past the failure is not yet
 * proved to mend it: replay_retry_failure tests that. */
static enum status judge_failure(struct replay *replay, const struct log_batch *batch,
                                 struct error *error) {
    struct replay_failure *failure = &replay->result->failure;
    const struct failure *recorded = &failure->recorded;
    const struct failure *replayed = &failure->replayed;
    failure_from_end(&failure->recorded, batch->end);
    if (recorded->place == FAILED_OUTSIDE) {
        failure->verdict = REPLAY_FAILED_OUTSIDE;
        return STATUS_OK;
    }
    if (recorded->place == FAILED_IN_STEP)
        failure->replayed = replay->sim_driver.mistake;
    else if (recorded->place != FAILED_IN_RENDERER && !failure_is_same(recorded, replayed) &&
             run_failed_tick(replay, batch, error))
        return error->status;
    if (failure_is_same(recorded, replayed)) {
        replay_release(replay->result); /* drift that is outdated matters less */
        failure->verdict = REPLAY_FAILS_AGAIN;
    } else if (replay->def->edited) {
        failure->verdict = replayed->error.status ? REPLAY_FAILS_OTHERWISE : REPLAY_NO_FAILURE;
    } else if (recorded->place == FAILED_UNKNOWN) {
        return report_lost_inputs(replay, error);
    } else {
        return report_error(replay, recorded->error.message,
                            replayed->error.status ? replayed->error.message : NULL, error);
    }
    return STATUS_OK;
}

static enum status finish(struct replay *replay, const struct log_batch *batch,
                          struct error *error) {
    const struct end *end = batch->end;
    struct replay_result *result = replay->result;
    if (result->hash != end->hash || result->ticks != end->ticks)
        return report_tick(replay, NULL, error);
    struct bytes expected = {0};
    enum status status = sim_finish(replay->sim_driver.sim, &expected, error);
    if (!status && replay->rendering) {
        status =
            render_driver_finish(&replay->render_driver, end->ticks, bytes_span(&expected), error);
        status = after_rendering(replay, status, error);
    }
    bytes_release(&expected);
    /* A failed session may have ended anywhere in the renderer's work, and a save does not end. */
    bool is_whole = !end->error && !log_reader_preamble(replay->def->reader)->header.save;
    if (!status && replay->comparing_drift)
        status = compare_drift(replay, is_whole, error);
    return status || !end->error || replay->has_diverged ? status
                                                         : judge_failure(replay, batch, error);
}

static bool is_over(const struct replay *replay) {
    struct maybe_int limit = replay->def->ticks;
    return replay->has_diverged || (limit.set && replay->result->ticks >= limit.value);
}

static enum status run_batch(struct replay *replay, const struct log_batch *batch,
                             struct error *error) {
    int64_t tick = batch->end ? batch->end->ticks : batch->mark.tick;
    for (size_t i = 0; replay->comparing_drift && i < batch->records.count; i++) {
        const struct record *record = &batch->records.items[i];
        if (replay->is_drift(record->kind))
            bytes_append(&replay->drift, record->whole.data, record->whole.size);
    }
    enum status status = replay->drift.failed ? error_no_memory(error) : STATUS_OK;
    while (!status && !is_over(replay) && replay->result->ticks < tick)
        status = run_tick(replay, NULL, error);
    if (!status && replay->comparing_drift)
        status = compare_drift(replay, false, error);
    if (status || is_over(replay))
        return status;
    return batch->end ? finish(replay, batch, error) : run_tick(replay, batch, error);
}

static enum status run_batches(struct replay *replay, struct error *error) {
    const struct replay_def *def = replay->def;
    struct log_batch batch = {0};
    while (!batch.end && !is_over(replay)) {
        if (log_reader_next(def->reader, &batch, error) || run_batch(replay, &batch, error))
            return error->status;
        if (def->progress.show)
            def->progress.show(def->progress.context, replay->result->ticks, 0);
    }
    return STATUS_OK;
}

static enum status start_renderer(struct replay *replay, const struct header *header,
                                  struct error *error) {
    struct render_driver *driver = &replay->render_driver;
    replay->rendering = replay->comparing_drift = true;
    replay->is_drift =
        header->sequencer < SIM_OUTCOMES_VERSION ? is_drift_before_outcomes : is_drift;
    if (render_driver_restore(driver, replay->recorded, header->seed,
                              input_history_has_own_clock(header) ? &replay->history : NULL,
                              &replay->start, error))
        return error->status;
    return replay->start.ticks ? render_scene(driver->render, error) : STATUS_OK;
}

uint64_t replay_seed(const struct header *header, const struct content *recorded,
                     const struct content *edited) {
    return edited && edited->seed != recorded->seed ? edited->seed : header->seed;
}

static enum status run(struct replay *replay, struct error *error) {
    const struct replay_def *def = replay->def;
    const struct header *header = &log_reader_preamble(def->reader)->header;
    replay->result->drift_compared = !def->edited && !def->ticks.set;
    if (def->edited ? session_shown_content(def->reader, &replay->recorded, error)
                    : session_recorded_content(def->reader, &replay->recorded, error))
        return error->status;
    int64_t edit_tick = 0;
    replay->history.reader = def->reader;
    if ((input_history_has_own_clock(header) &&
         input_history_load(def->reader, INT64_MAX, &replay->history, error) &&
         error->status != STATUS_DAMAGED) ||
        (def->edited &&
         input_history_edit(&replay->history, replay->recorded, def->edited, &edit_tick, error)) ||
        snapshot_read_opening(def->reader, &replay->start, error))
        return error->status;
    const struct content *edited = edit_tick ? NULL : def->edited;
    replay->session = (struct session_def){.content = edited ? edited : replay->recorded,
                                           .start = &replay->start,
                                           .coverage = def->coverage ? &replay->counts : NULL,
                                           .sectors = def->sectors,
                                           .hooks.wanted = (uint32_t)header->host_hooks,
                                           .seed = replay_seed(header, replay->recorded, edited)};
    if (sim_driver_start(&replay->sim_driver, &replay->session, error) ||
        (replay->result->drift_compared && start_renderer(replay, header, error)))
        return error->status;
    replay->result->ticks = replay->result->first_tick = replay->start.ticks;
    replay->result->hash = sim_summary(replay->sim_driver.sim).hash;
    return run_batches(replay, error);
}

/* Returns whether the session itself failed, and not the machine or the reading of the log. */
static bool is_sessions_failure(enum status status, const struct error *error) {
    return status == STATUS_OUTDATED || status == STATUS_BAD_INPUT ||
           (status == STATUS_FAILED && !error_is_no_memory(error));
}

static enum status compare(const struct replay_def *def, struct replay_result *result,
                           struct error *error) {
    struct replay replay = {
        .def = def,
        .result = result,
        .evidence = behaviour_evidence_of(changes_of(def), log_reader_preamble(def->reader))};
    *result = (struct replay_result){.compared = true};
    enum status status = run(&replay, error);
    /* The recorded session did not have this error, so it is a difference. */
    if (is_sessions_failure(status, error) && !def->edited &&
        behaviour_evidence_explain(&replay.evidence, DIFFERS_IN_DECISIONS).count) {
        result->scenario_refused = status == STATUS_OUTDATED;
        status = report_error(&replay, NULL, error->message, error);
    }
    if (def->held)
        bytes_append(def->held, replay.sim_driver.held.data, replay.sim_driver.held.size);
    if (def->coverage && replay.sim_driver.sim)
        sim_driver_put_coverage(&replay.sim_driver, def->coverage);
    behaviour_evidence_release(&replay.evidence);
    render_driver_release(&replay.render_driver);
    input_history_release(&replay.history);
    sim_driver_release(&replay.sim_driver);
    snapshot_release(&replay.start);
    bytes_release(&replay.drift);
    content_destroy(replay.recorded);
    return status;
}

/* Under an edit, a difference or a missing failure is put down to the edit. But if the recording is
 * already outdated by that tick without the edit, the result is that of the unedited replay. */
static enum status compare_edited(const struct replay_def *def, struct replay_result *result,
                                  struct error *error) {
    enum status status = compare(def, result, error);
    bool differs = result->divergence || is_sessions_failure(status, error);
    int64_t ticks = result->ticks + 1;
    if (!status && !def->ticks.set && (status = replay_retry_failure(def, result, error)))
        return status;
    bool mended = result->failure.verdict == REPLAY_MENDED;
    bool may_lack_inputs = mended && result->failure.recorded.place == FAILED_UNKNOWN;
    bool may_be_outdated =
        behaviour_explain(changes_of(def), log_reader_preamble(def->reader), DIFFERS_IN_DECISIONS)
            .count;
    if (!may_lack_inputs && !((differs || mended) && may_be_outdated))
        return status;
    struct replay_def unedited = *def;
    struct replay_result own;
    struct error failure;
    unedited.edited = NULL;
    unedited.held = NULL;
    unedited.ticks = SOME_INT(mended ? result->failure.recorded.tick + 1 : ticks);
    if (compare(&unedited, &own, &failure) && failure.status != STATUS_DAMAGED)
        status = error_copy(error, &failure);
    if (!own.outdated) {
        replay_release(&own);
        return status;
    }
    replay_release(result);
    *result = own;
    return STATUS_OK;
}

static enum status report_tick_rate(const struct replay_def *def, int64_t recorded_rate,
                                    struct replay_result *result, struct error *error) {
    char recorded[DECIMAL_TEXT_SIZE];
    char edited[DECIMAL_TEXT_SIZE];
    struct difference difference = {.field = "tick_rate",
                                    .recorded = decimal_format(recorded_rate, 0, recorded),
                                    .replayed = decimal_format(def->edited->tick_rate, 0, edited)};
    result->compared = true;
    return divergence_of_field(difference, 0, recorded_rate, &result->divergence, error);
}

/* Being outdated must not hide damage further on. */
static enum status seek_damage(struct log_reader *reader, struct error *error) {
    enum status status = log_reader_rewind(reader, error);
    for (struct log_batch batch = {0}; !status && !batch.end;)
        status = log_reader_next(reader, &batch, error);
    return status;
}

enum status replay_run(const struct replay_def *def, struct replay_result *result,
                       struct error *error) {
    const struct header *header = &log_reader_preamble(def->reader)->header;
    *result = (struct replay_result){0};
    if (behaviour_refuse_newer(def->reader, error))
        return error->status;
    enum status status = STATUS_OK;
    if (def->edited && def->edited->tick_rate != header->tick_rate)
        status = report_tick_rate(def, header->tick_rate, result, error);
    else
        status = (def->edited ? compare_edited : compare)(def, result, error);
    if (!status && def->edited && def->mended)
        status = replay_retry_invariants(def, error);
    if (!status && result->outdated && !def->ticks.set)
        status = seek_damage(def->reader, error);
    if (!status) {
        *error = (struct error){0};
        if (replay_status(result) != STATUS_FAILED)
            status = log_reader_late_damage(def->reader, error);
    }
    return status;
}

void replay_release(struct replay_result *result) {
    divergence_destroy(result->divergence);
    divergence_destroy(result->outdated);
    result->divergence = result->outdated = NULL;
    result->reasons.count = 0;
}
