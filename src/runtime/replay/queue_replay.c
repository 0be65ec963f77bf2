/* Rendering a recording's operations again, without simulating. */
#include "runtime/replay/queue_replay.h"

#include "base/decimal.h"
#include "runtime/render_driver.h"
#include "runtime/replay/behaviour.h"
#include "runtime/session.h"

struct queue_replay {
    struct log_reader *reader;
    struct content *content;
    struct snapshot start;
    struct input_history history;
    struct render_driver render_driver;
    struct bytes feed;
    struct render_watcher watcher;
    bool may_differ;      /* from the recording, since behaviour has changed */
    struct bytes timings; /* if so, the timing records rendered so far */
    int64_t estimated_from_us;
};

static enum status follow_reload(struct queue_replay *replay, const struct log_batch *batch,
                                 struct error *error) {
    struct revision *revision = NULL;
    enum status status =
        revision_read(replay->reader, batch->records.items, batch->records.count, &revision, error);
    if (revision)
        status = render_driver_reload(&replay->render_driver, batch->mark.tick, revision, error);
    revision_release(revision);
    return status;
}

static enum status render_tick(struct queue_replay *replay, int64_t tick,
                               const struct log_batch *batch, int64_t until_us,
                               struct error *error) {
    replay->feed.size = replay->render_driver.records.size = replay->render_driver.feedback.size =
        0;
    if (batch && follow_reload(replay, batch, error))
        return error->status;
    for (size_t i = 0; batch && i < batch->records.count; i++) {
        const struct record *record = &batch->records.items[i];
        if (record->kind == RECORD_OP)
            bytes_append(&replay->feed, record->whole.data, record->whole.size);
    }
    if (replay->feed.failed)
        return error_no_memory(error);
    enum status status = render_driver_tick(&replay->render_driver, tick, bytes_span(&replay->feed),
                                            until_us, error);
    struct span rest = bytes_span(&replay->render_driver.records);
    for (struct record record; replay->may_differ && !record_take(&rest, &record);)
        if (record.kind == RECORD_TIMING)
            bytes_append(&replay->timings, record.whole.data, record.whole.size);
    return replay->timings.failed ? error_no_memory(error) : status;
}

/* Lowers `*at_us` to when a timing was written. A withdrawal has no time of its own. */
static enum status lower_to(const struct record *record, struct arena *arena, int64_t *at_us,
                            struct error *error) {
    struct timing timing;
    if (record_get(record, arena, &timing, error))
        return error->status;
    struct maybe_int time = timing.start_us.set ? timing.start_us : timing.end_us;
    *at_us = time.set ? fixed_min(*at_us, time.value) : *at_us;
    return STATUS_OK;
}

/* Finds the first timing before `before_us` that is not as recorded. */
static enum status compare_timings(struct queue_replay *replay, int64_t before_us,
                                   struct error *error) {
    struct arena arena = {.pool = &replay->history.pool};
    struct span rendered = bytes_span(&replay->timings);
    struct log_batch batch = {0};
    struct record own;
    int64_t first_us = before_us;
    bool same = true;
    if (log_reader_rewind(replay->reader, error))
        return error->status;
    while (!batch.end && first_us == before_us && (same || rendered.size)) {
        if (log_reader_next(replay->reader, &batch, error))
            return error->status == STATUS_DAMAGED ? STATUS_OK : error->status;
        for (size_t i = 0; i < batch.records.count; i++) {
            const struct record *record = &batch.records.items[i];
            if (record->kind != RECORD_TIMING)
                continue;
            bool has_own = !record_take(&rendered, &own);
            same = same && has_own && record_equal(record, &own);
            if (!same && (lower_to(record, &arena, &first_us, error) ||
                          (has_own && lower_to(&own, &arena, &first_us, error))))
                return error->status;
        }
    }
    replay->estimated_from_us = first_us < before_us ? first_us : NEVER_US;
    return STATUS_OK;
}

static void release_start(struct queue_replay *replay) {
    render_driver_release(&replay->render_driver);
    replay->render_driver = (struct render_driver){0};
    input_history_release(&replay->history);
    snapshot_release(&replay->start);
}

/* Restores the renderer from the last checkpoint of at most `most_ticks` ticks, or the opening. */
static enum status restore(struct queue_replay *replay, int64_t most_ticks, int64_t last,
                           struct error *error) {
    struct log_reader *reader = replay->reader;
    release_start(replay);
    if (most_ticks ? snapshot_read_latest(reader, most_ticks, &replay->start, error)
                   : snapshot_read_opening(reader, &replay->start, error))
        return error->status;
    if (input_history_load_rest(reader, replay->start.ticks, last + 1, &replay->history, error) &&
        error->status != STATUS_DAMAGED)
        return error->status;
    return render_driver_restore(&replay->render_driver, replay->content,
                                 log_reader_preamble(reader)->header.seed, &replay->history,
                                 &replay->start, error);
}

/* A watcher needs the whole session, and so does finding where an outdated recording first differs.
 * If ticks were late, a checkpoint's renderer may already be past the time that is wanted. */
static enum status start(struct queue_replay *replay, int64_t at_us, int64_t last,
                         struct error *error) {
    int64_t first_tick = log_reader_preamble(replay->reader)->header.first_tick;
    int64_t most_ticks = replay->watcher.tell || replay->may_differ ? 0 : last;
    for (; most_ticks > first_tick; most_ticks = replay->start.ticks - 1) {
        enum status status = restore(replay, most_ticks, last, error);
        if (status == STATUS_DAMAGED)
            break;
        if (status || render_clock(replay->render_driver.render).now_us <= at_us)
            return status;
    }
    return restore(replay, 0, last, error);
}

static enum status play(struct queue_replay *replay, int64_t at_us, struct error *error) {
    const struct header *header = &log_reader_preamble(replay->reader)->header;
    int64_t last = tick_containing(at_us, header->tick_rate);
    int64_t before_us = at_us + 1;
    replay->estimated_from_us = NEVER_US;
    replay->may_differ =
        behaviour_explain(behaviour_history, log_reader_preamble(replay->reader), DIFFERS_IN_DRIFT)
            .count;
    int64_t keyframe_tick = 0;
    if (session_shown_content(replay->reader, &replay->content, error) ||
        start(replay, at_us, last, error) ||
        log_reader_seek(replay->reader, replay->start.ticks - 1, &keyframe_tick, error))
        return error->status;
    render_watch(replay->render_driver.render, replay->watcher);
    /* Quiet ticks change nothing, so they are passed over. */
    for (int64_t tick = replay->start.ticks - 1; tick < last;) {
        struct log_batch batch;
        if (log_reader_next(replay->reader, &batch, error))
            return error->status;
        if (!batch.end && batch.mark.tick <= tick)
            continue;
        bool reached = !batch.end && batch.mark.tick <= last;
        /* At the end of the session, the recorded renderer cut idle clips short and finished the
         * queue. */
        if (batch.end)
            before_us = fixed_min(before_us, tick_start_us(batch.end->ticks, header->tick_rate));
        tick = reached ? batch.mark.tick : last;
        if (render_tick(replay, tick, reached ? &batch : NULL, at_us + 1, error))
            return error->status;
    }
    struct error failure;
    if (replay->may_differ && compare_timings(replay, before_us, &failure))
        return error_copy(error, &failure);
    replay->render_driver.records.size = 0;
    return render_dump(replay->render_driver.render, NULL, error);
}

static void release(struct queue_replay *replay) {
    bytes_release(&replay->feed);
    bytes_release(&replay->timings);
    release_start(replay);
    content_destroy(replay->content);
}

enum status queue_replay_watch(struct log_reader *reader, int64_t until_us,
                               struct render_watcher watcher, int64_t *estimated_from_us,
                               struct error *error) {
    struct queue_replay replay = {.reader = reader, .watcher = watcher};
    enum status status = play(&replay, until_us, error);
    *estimated_from_us = replay.estimated_from_us;
    release(&replay);
    return status;
}

enum status queue_replay_dump(struct log_reader *reader, int64_t at_us, struct bytes *dump,
                              int64_t *estimated_from_us, struct error *error) {
    *estimated_from_us = NEVER_US;
    struct log_extent extent;
    char seconds[DECIMAL_TEXT_SIZE];
    struct error damage = {0};
    if (log_reader_extent(reader, &extent, &damage) && damage.status != STATUS_DAMAGED)
        return error_copy(error, &damage);
    const struct header *header = &log_reader_preamble(reader)->header;
    int64_t start_us = tick_start_us(header->first_tick, header->tick_rate);
    int64_t end_us = tick_start_us(extent.ticks, header->tick_rate);
    if (at_us < start_us - 1)
        return error_set(error, STATUS_BAD_INPUT, "%s starts at %s s", log_reader_name(reader),
                         decimal_format(start_us, 6, seconds));
    if (!damage.status && at_us > end_us)
        return error_set(error, STATUS_BAD_INPUT, "%s ends at %s s", log_reader_name(reader),
                         decimal_format(end_us, 6, seconds));
    struct queue_replay replay = {.reader = reader};
    enum status status = play(&replay, at_us, error);
    *estimated_from_us = replay.estimated_from_us;
    if (!status)
        bytes_append(dump, replay.render_driver.records.data, replay.render_driver.records.size);
    release(&replay);
    return status ? status : error_copy(error, &damage);
}
