/* Simulating a recording again, and comparing every tick: its hash, and each record that the hash
 * stands for, so that a recording which has been changed under a good hash is caught too. */
#include "session/replay.h"

#include "base/decimal.h"
#include "base/fixed.h"
#include "log/diff.h"
#include "nav/nav.h"
#include "session/answers.h"
#include "session/decider.h"
#include "session/performer.h"

#include <inttypes.h>
#include <string.h>

struct replay {
    const struct replay_def *def;
    struct replay_result *result;
    struct content *recorded;
    struct session_def session;
    struct decider decider;
    struct answers answers;
    struct pool pool;

    struct past past;
    struct performer performer;
    bool performing;
    struct bytes drift; /* the recorded renderer's records that have yet to be matched */
};

static bool is_keyframes(uint64_t kind) {
    return kind == RECORD_KEYFRAME || kind == RECORD_SAVED;
}

/* What the renderer was told is not compared: in real time its place among the rest is chance. */
static bool is_performance(uint64_t kind) {
    return record_is_renderers(kind) && kind >= RECORD_TIMING;
}

static bool take_wanted(struct span *in, bool (*wanted)(uint64_t kind), struct record *record) {
    while (!record_take(in, record))
        if (wanted(record->kind))
            return true;
    return false;
}

/* Takes the next wanted record from `replayed`, which nearly always begins with the very bytes. */
static bool take_same(struct span *replayed, bool (*wanted)(uint64_t kind),
                      const struct record *recorded) {
    size_t size = recorded->whole.size;
    struct record record;
    if (!replayed->data || replayed->size < size ||
        memcmp(replayed->data, recorded->whole.data, size) != 0)
        return take_wanted(replayed, wanted, &record) && record_equal(recorded, &record);
    *replayed = (struct span){replayed->data + size, replayed->size - size};
    return true;
}

static bool same_records(const struct log_batch *batch, struct span replayed,
                         bool (*wanted)(uint64_t kind)) {
    struct record extra;
    for (size_t i = 0; batch && i < batch->records.count; i++)
        if (wanted(batch->records.items[i].kind) &&
            !take_same(&replayed, wanted, &batch->records.items[i]))
            return false;
    return !take_wanted(&replayed, wanted, &extra);
}

/* `batch` is NULL for a tick that the recording has as quiet. */
static bool same_tick(const struct replay *replay, const struct log_batch *batch) {
    const struct sim_tick *tick = &replay->decider.tick;
    struct span log = bytes_span(&replay->decider.log);
    struct span keyframe = {0};
    if (tick->has_keyframe) {
        keyframe = (struct span){log.data + tick->keyframe_at, log.size - tick->keyframe_at};
        log.size = tick->keyframe_at;
    }
    if (batch && batch->mark.hash != tick->mark.hash)
        return false;
    /* An edit may write the same changes in another order, and the hash is blind to that. */
    if (batch && replay->def->edited)
        return true;
    return same_records(batch, log, diff_is_decision) &&
           (replay->def->edited || same_records(batch, keyframe, is_keyframes));
}

static enum status report_tick(struct replay *replay, struct error *error) {
    struct decider *decider = &replay->decider;
    if (decider->tick.has_keyframe)
        decider->log.size = decider->tick.keyframe_at;
    if (sim_save(decider->sim, &decider->log, error))
        return error->status;
    const struct content *content = replay->session.content;
    struct replayed_tick replayed = {.tick = decider->tick.mark.tick,
                                     .records = bytes_span(&decider->log),
                                     .hash = decider->tick.mark.hash,
                                     .sources = {content->sources.items, content->sources.count}};
    return divergence_of_replay(replay->def->reader, replayed, &replay->result->divergence, error);
}

static void keep_rest(struct bytes *bytes, struct span rest) {
    if (rest.size)
        memmove(bytes->data, rest.data, rest.size);
    bytes->size = rest.size;
}

/* Compares as much as both have written; with `whole`, neither may have more. */
static enum status compare_drift(struct replay *replay, bool whole, struct error *error) {
    struct span recorded = bytes_span(&replay->drift);
    struct span replayed = bytes_span(&replay->performer.records);
    for (;;) {
        struct span recorded_rest = recorded;
        struct span replayed_rest = replayed;
        struct record a;
        struct record b;
        bool has_a = !record_take(&recorded_rest, &a);
        bool has_b = (has_a || whole) && take_wanted(&replayed_rest, is_performance, &b);
        if (has_a && has_b ? !record_equal(&a, &b) : whole && (has_a || has_b))
            return divergence_of_records(
                has_a ? &a : NULL, has_b ? &b : NULL, fixed_max(replay->result->ticks - 1, 0),
                replay->recorded->tick_rate, &replay->result->divergence, error);
        if (!has_a || !has_b)
            break;
        recorded = recorded_rest;
        replayed = replayed_rest;
    }
    keep_rest(&replay->drift, recorded);
    keep_rest(&replay->performer.records, replayed);
    return STATUS_OK;
}

/* A renderer that fails has written its last records, and the comparison judges those. */
static enum status after_performing(struct replay *replay, enum status status) {
    replay->performer.feedback.size = 0;
    replay->performing = !status;
    return status == STATUS_FAILED && !replay->performer.records.failed ? STATUS_OK : status;
}

static enum status run_tick(struct replay *replay, const struct log_batch *batch,
                            struct error *error) {
    struct decider *decider = &replay->decider;
    struct replay_result *result = replay->result;
    answers_turn_to(&replay->answers, batch);
    for (size_t i = 0; batch && i < batch->records.count; i++)
        if (batch->records.items[i].kind == RECORD_INPUT &&
            decider_offer(decider, batch->records.items[i].whole, result->ticks, error))
            return error->status;
    for (size_t i = 0; batch && i < batch->records.count; i++)
        if (batch->records.items[i].kind == RECORD_HOOK)
            native_load(&decider->native, batch->records.items[i].whole);
    if (decider_tick(decider, error))
        return error_set(error, error->status, "%s (at tick %" PRId64 " of the replay)",
                         error->message, result->ticks);
    if (!same_tick(replay, batch))
        return report_tick(replay, error);
    result->ticks++;
    result->hash = decider->tick.mark.hash;
    if (!replay->performing)
        return STATUS_OK;
    return after_performing(replay, performer_tick(&replay->performer, result->ticks - 1,
                                                   bytes_span(&decider->feed), NEVER_US, error));
}

static enum status finish(struct replay *replay, const struct end *end, struct error *error) {
    struct replay_result *result = replay->result;
    if (result->hash != end->hash || result->ticks != end->ticks)
        return report_tick(replay, error);
    struct bytes expected = {0};
    enum status status = sim_finish(replay->decider.sim, &expected, error);
    if (!status && replay->performing)
        status = after_performing(
            replay, performer_finish(&replay->performer, end->ticks, bytes_span(&expected), error));
    bytes_release(&expected);
    /* A failed session may have ended anywhere in the renderer's work. */
    return status || !result->drift_verified ? status : compare_drift(replay, !end->error, error);
}

static enum status run_batch(struct replay *replay, const struct log_batch *batch,
                             struct error *error) {
    struct replay_result *result = replay->result;
    int64_t tick = batch->end ? batch->end->ticks : batch->mark.tick;
    for (size_t i = 0; result->drift_verified && i < batch->records.count; i++) {
        const struct record *record = &batch->records.items[i];
        if (is_performance(record->kind))
            bytes_append(&replay->drift, record->whole.data, record->whole.size);
    }
    enum status status = replay->drift.failed ? error_no_memory(error) : STATUS_OK;
    while (!status && !result->divergence && result->ticks < tick)
        status = run_tick(replay, NULL, error);
    if (!status && !result->divergence && result->drift_verified)
        status = compare_drift(replay, false, error);
    if (status || result->divergence)
        return status;
    return batch->end ? finish(replay, batch->end, error) : run_tick(replay, batch, error);
}

static enum status read_through(struct replay *replay, struct error *error) {
    const struct replay_def *def = replay->def;
    struct replay_result *result = replay->result;
    struct log_batch batch = {0};
    int64_t keyframe = 0;
    if (log_reader_seek(def->reader, -1, &keyframe, error))
        return error->status;
    while (!batch.end && !result->divergence) {
        if (log_reader_next(def->reader, &batch, error))
            return error->status;
        if (!result->verified) {
            result->ticks = batch.end ? batch.end->ticks : batch.mark.tick + 1;
            result->hash = batch.end ? batch.end->hash : batch.mark.hash;
        } else if (run_batch(replay, &batch, error)) {
            return error->status;
        }
        if (def->progress.show)
            def->progress.show(def->progress.context, result->ticks, 0);
    }
    return STATUS_OK;
}

static enum status start_performer(struct replay *replay, const struct header *header,
                                   struct error *error) {
    /* Any other session's clock follows from its scenario. */
    bool clock_recorded = header->realtime || header->parent || header->extra_stalls;
    if (clock_recorded && past_load(replay->def->reader, INT64_MAX, &replay->past, error) &&
        error->status != STATUS_DAMAGED)
        return error->status;
    replay->performing = true;
    return performer_start(&replay->performer, replay->recorded, header->seed,
                           clock_recorded ? &replay->past : NULL, error);
}

static enum status report_tick_rate(struct replay *replay, struct error *error) {
    char recorded[DECIMAL_TEXT_SIZE];
    char edited[DECIMAL_TEXT_SIZE];
    struct difference difference = {
        .field = "tick_rate",
        .recorded = decimal_format(replay->recorded->tick_rate, 0, recorded),
        .replayed = decimal_format(replay->def->edited->tick_rate, 0, edited)};
    return divergence_of_field(difference, 0, replay->recorded->tick_rate,
                               &replay->result->divergence, error);
}

static enum status run(struct replay *replay, struct error *error) {
    const struct header *header = &log_reader_preamble(replay->def->reader)->header;
    const struct content *edited = replay->def->edited;
    struct replay_result *result = replay->result;
    if (header->sequencer > SIM_VERSION || header->paths > NAV_VERSION ||
        header->hearing > HEARING_VERSION || header->renderer > RENDER_VERSION)
        return error_set(error, STATUS_NEWER,
                         "%s: troupe %s made it, and decides differently from this release",
                         log_reader_name(replay->def->reader),
                         header->version ? header->version : "of a later release");
    result->verified = header->sequencer == SIM_VERSION;
    if (!result->verified)
        return read_through(replay, error);
    result->drift_verified = !edited && header->renderer == RENDER_VERSION;
    result->recorded_answers = header->paths < NAV_VERSION || header->hearing < HEARING_VERSION;

    if (session_recorded_content(replay->def->reader, &replay->recorded, error))
        return error->status;
    if (edited && edited->tick_rate != header->tick_rate)
        return report_tick_rate(replay, error);
    replay->session = (struct session_def){
        .content = edited ? edited : replay->recorded,
        .sectors = replay->def->sectors,
        .hooks.wanted = (uint32_t)header->host_hooks,
        /* The run may have been given a seed of its own, which stands unless the edit is to it. */
        .seed = edited && edited->seed != replay->recorded->seed ? edited->seed : header->seed,
        .oracle = answers_oracle(&replay->answers, header->paths < NAV_VERSION,
                                 header->hearing < HEARING_VERSION)};
    if (decider_start(&replay->decider, &replay->session, error) ||
        (result->drift_verified && start_performer(replay, header, error)))
        return error->status;
    return read_through(replay, error);
}

enum status replay_run(const struct replay_def *def, struct replay_result *result,
                       struct error *error) {
    struct replay replay = {.def = def, .result = result, .answers.arena.pool = &replay.pool};
    *result = (struct replay_result){0};
    enum status status = run(&replay, error);
    if (!status)
        *error = (struct error){0};
    performer_release(&replay.performer);
    past_release(&replay.past);
    decider_release(&replay.decider);
    bytes_release(&replay.drift);
    pool_release(&replay.pool);
    if (replay.recorded)
        content_destroy(replay.recorded);
    return status;
}
