/* A replay's verdict: whether an edit mends a failure, the exit status, and the summary line.
 *
 * Comparing ticks would take a failure that has only moved for one that is mended. So the edit is
 * also run with the failed session's inputs, and on past the tick that failed. */
#include "runtime/replay/replay.h"

#include "runtime/replay/rerecord.h"

#include <inttypes.h>
#include <string.h>

enum { LEAST_SECONDS_BEYOND = 60, MOST_VALUE_BYTES = 240 };

/* The failure may only have moved, so the session runs to twice the failed tick, and at least a
 * minute past it. */
static int64_t ticks_to_try(const struct content *edited, int64_t failed_tick) {
    struct maybe_int duration = session_ticks_for(edited, edited->duration_us);
    int64_t ticks = failed_tick + fixed_max(failed_tick, LEAST_SECONDS_BEYOND * edited->tick_rate);
    return duration.set ? fixed_clamp(duration.value, failed_tick + 1, ticks) : ticks;
}

static enum status retry(const struct replay_def *def, struct rerecording *rerecording,
                         struct replay_failure *failure, struct error *error) {
    struct session_def session = rerecording->def;
    struct session_result result;
    session.ticks = SOME_INT(ticks_to_try(def->edited, failure->recorded.tick));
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

static bool is_not_in_cast(const void *content, const char *name) {
    return !map_get_text(&((const struct content *)content)->members, name);
}

/* Fails if any recorded command is lost, since a pass would then prove nothing. A command that
 * names an entity which the edit has removed counts as lost. */
static enum status check_inputs(const struct rerecording *rerecording, const struct content *edited,
                                struct error *error) {
    const struct input_history *history = &rerecording->history;
    const struct left_out *lost = rerecording->left_out.items;
    if (rerecording->left_out.count)
        return error_set(error, STATUS_BAD_INPUT, "%.300s no longer fits: %s", lost->command,
                         lost->reason);
    for (size_t i = 0; i < history->inputs.count; i++) {
        const char *json = history->inputs.items[i].json;
        if (history->inputs.items[i].tick < rerecording->edit_tick)
            continue;
        struct pool pool = {0};
        struct command command;
        enum status status = content_compile_hook_command(
            edited, json, (struct known_names){is_not_in_cast, rerecording->recorded}, &pool,
            &command, error);
        pool_release(&pool);
        if (status)
            return error_set(error, status, "%.300s no longer fits: %s", json, error->message);
    }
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
    if (!status)
        status = check_inputs(&rerecording, def->edited, error);
    if (!status)
        status = retry(def, &rerecording, &result->failure, error);
    rerecord_release(&rerecording);
    return status;
}

struct invariant_retry {
    const struct replay_def *def;
    struct pool pool;
    VEC(struct invariant) broken; /* in the recording, in time order */
    int64_t recorded_ticks;
    struct rerecording rerecording;
    struct bytes held;
};

static const struct invariant_def *never_named(const struct content *content, const char *name) {
    for (size_t i = 0; i < content->invariants.count; i++)
        if (content->invariants.items[i].kind == INVARIANT_NEVER &&
            text_equal(content->invariants.items[i].name, name))
            return &content->invariants.items[i];
    return NULL;
}

/* Leaves out those that the edit no longer has. The comparison reports any damage. */
static void read_broken(struct invariant_retry *retry) {
    struct log_reader *reader = retry->def->reader;
    struct arena arena = {.pool = &retry->pool};
    struct error error;
    if (log_reader_rewind(reader, &error))
        pool_fail_with(&retry->pool, &error);
    for (struct log_batch batch = {0}; !batch.end && !log_reader_next(reader, &batch, &error);) {
        retry->recorded_ticks = batch.end ? batch.end->ticks : batch.mark.tick + 1;
        for (size_t i = 0; i < batch.records.count; i++) {
            struct invariant read;
            struct invariant kept;
            if (batch.records.items[i].kind != RECORD_INVARIANT ||
                record_get(&batch.records.items[i], &arena, &read, &error) ||
                read.kind != INVARIANT_NEVER || !never_named(retry->def->edited, read.name))
                continue;
            type_copy(&retry->pool, &type_invariant, &kept, &read);
            VEC_PUSH(&retry->pool, &retry->broken, kept);
        }
    }
}

/* Nothing counts as mended unless the edit takes every input, and runs to the end. */
static void retry_invariants(void *context) {
    struct invariant_retry *retry = context;
    const struct replay_def *def = retry->def;
    struct session_result result;
    struct error error;
    read_broken(retry);
    if (!retry->broken.count ||
        rerecord_prepare(def->reader, def->edited, 0, &retry->rerecording, &error) ||
        check_inputs(&retry->rerecording, def->edited, &error))
        return;
    int64_t last_tick =
        tick_containing(retry->broken.items[retry->broken.count - 1].at_us, def->edited->tick_rate);
    struct session_def session = retry->rerecording.def;
    session.ticks =
        SOME_INT(fixed_max(retry->recorded_ticks, ticks_to_try(def->edited, last_tick)));
    session.sectors = def->sectors;
    session.progress = def->progress;
    session.held = &retry->held;
    enum status status = session_run(&session, &result, &error);
    if (status && (!result.failure.error.status || result.failure.place == FAILED_OUTSIDE))
        pool_fail_with(&retry->pool, &error);
    def->held->size = 0;
    bytes_append(def->held, retry->held.data, retry->held.size);
    if (!status && held_sum_up(def->edited, bytes_span(&retry->held), &result.held, &error))
        pool_fail_with(&retry->pool, &error);
    for (size_t i = 0; !status && i < retry->broken.count; i++) {
        const struct invariant_def *never = never_named(def->edited, retry->broken.items[i].name);
        if (!result.held.at_us[never - def->edited->invariants.items].set)
            record_put(def->mended, RECORD_INVARIANT, &retry->broken.items[i]);
    }
}

enum status replay_retry_invariants(const struct replay_def *def, struct error *error) {
    struct invariant_retry retry = {.def = def};
    if (!def->edited->invariants.count ||
        def->edited->tick_rate != log_reader_preamble(def->reader)->header.tick_rate)
        return STATUS_OK;
    enum status status = pool_run(&retry.pool, retry_invariants, &retry, error);
    rerecord_release(&retry.rerecording);
    bytes_release(&retry.held);
    pool_release(&retry.pool);
    return status;
}

enum status replay_status(const struct replay_result *result) {
    if (replay_fails(result) || (result->divergence && result->failure.verdict != REPLAY_MENDED))
        return STATUS_FAILED;
    return result->outdated ? STATUS_OUTDATED : STATUS_OK;
}

static int fitting(const char *text, size_t most_bytes) {
    return (int)text_valid_prefix(text, strnlen(text, most_bytes));
}

void replay_describe(struct bytes *text, const struct replay_result *result) {
    if (replay_fails(result)) {
        const struct failure *replayed = &result->failure.replayed;
        bytes_printf(text, "tick %" PRId64 ": it fails %s: %s", replayed->tick,
                     result->failure.verdict == REPLAY_FAILS_AGAIN ? "in the same way"
                                                                   : "in another way",
                     replayed->error.message);
        return;
    }
    const struct divergence *found = replay_difference(result);
    const struct difference *first = found->differences.items;
    /* A path can be long, and the reasons must still fit in an error's message. */
    size_t most = result->outdated ? MOST_VALUE_BYTES : sizeof(struct error);
    bytes_printf(text, "tick %" PRId64 ": %s %s: recorded %.*s, replayed %.*s", found->tick,
                 first->entity ? first->entity : "the session", first->field,
                 fitting(first->recorded, most), first->recorded, fitting(first->replayed, most),
                 first->replayed);
    if (result->outdated)
        bytes_append_text(text, ". This is expected, since behaviour has changed on purpose.");
    for (size_t i = 0; i < result->reasons.count; i++)
        bytes_printf(text, " %s", result->reasons.items[i]);
}
