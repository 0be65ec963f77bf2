/* The operation queue at any moment of a recording. */
#include "runtime/replay/queue_replay.h"

#include "base/decimal.h"
#include "base/fixed.h"
#include "runtime/render_driver.h"
#include "runtime/replay/behaviour.h"
#include "runtime/session.h"

struct reenactment {
    struct log_reader *reader;
    struct content *content;
    struct input_history past;
    struct render_driver render_driver;
    struct bytes feed;
    struct render_watcher watcher;
    bool may_differ;      /* from the recording, since behaviour has changed */
    struct bytes timings; /* if so, those that have been performed */
    int64_t estimated_from_us;
};

static enum status perform(struct reenactment *act, int64_t tick, const struct log_batch *batch,
                           int64_t until_us, struct error *error) {
    act->feed.size = act->render_driver.records.size = act->render_driver.feedback.size = 0;
    for (size_t i = 0; batch && i < batch->records.count; i++) {
        const struct record *record = &batch->records.items[i];
        if (record->kind == RECORD_OP)
            bytes_append(&act->feed, record->whole.data, record->whole.size);
    }
    if (act->feed.failed)
        return error_no_memory(error);
    enum status status =
        render_driver_tick(&act->render_driver, tick, bytes_span(&act->feed), until_us, error);
    struct span rest = bytes_span(&act->render_driver.records);
    for (struct record record; act->may_differ && !record_take(&rest, &record);)
        if (record.kind == RECORD_TIMING)
            bytes_append(&act->timings, record.whole.data, record.whole.size);
    return act->timings.failed ? error_no_memory(error) : status;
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
static enum status compare_timings(struct reenactment *act, int64_t before_us,
                                   struct error *error) {
    struct arena arena = {.pool = &act->past.pool};
    struct span performed = bytes_span(&act->timings);
    struct log_batch batch = {0};
    struct record own;
    int64_t first_us = before_us;
    bool same = true;
    if (log_reader_rewind(act->reader, error))
        return error->status;
    while (!batch.end && first_us == before_us && (same || performed.size)) {
        if (log_reader_next(act->reader, &batch, error))
            return error->status == STATUS_DAMAGED ? STATUS_OK : error->status;
        for (size_t i = 0; i < batch.records.count; i++) {
            const struct record *record = &batch.records.items[i];
            if (record->kind != RECORD_TIMING)
                continue;
            bool has_own = !record_take(&performed, &own);
            same = same && has_own && record_equal(record, &own);
            if (!same && (lower_to(record, &arena, &first_us, error) ||
                          (has_own && lower_to(&own, &arena, &first_us, error))))
                return error->status;
        }
    }
    act->estimated_from_us = first_us < before_us ? first_us : NEVER_US;
    return STATUS_OK;
}

static enum status play(struct reenactment *act, int64_t at_us, struct error *error) {
    const struct header *header = &log_reader_preamble(act->reader)->header;
    int64_t last = tick_containing(at_us, header->tick_rate);
    int64_t before_us = at_us + 1;
    act->estimated_from_us = NEVER_US;
    act->may_differ =
        behaviour_explain(behaviour_history, log_reader_preamble(act->reader), DIFFERS_IN_DRIFT)
            .count;
    if (session_shown_content(act->reader, &act->content, error) ||
        (input_history_load(act->reader, last + 1, &act->past, error) &&
         error->status != STATUS_DAMAGED) ||
        render_driver_start(&act->render_driver, act->content, header->seed, &act->past, error) ||
        log_reader_rewind(act->reader, error))
        return error->status;
    render_watch(act->render_driver.render, act->watcher);
    /* Quiet ticks change nothing, so they are passed over. */
    for (int64_t tick = -1; tick < last;) {
        struct log_batch batch;
        if (log_reader_next(act->reader, &batch, error))
            return error->status;
        bool reached = !batch.end && batch.mark.tick <= last;
        /* At its end, the recorded renderer cut idling short and played the queue out. */
        if (batch.end)
            before_us = fixed_min(before_us, tick_start_us(batch.end->ticks, header->tick_rate));
        tick = reached ? batch.mark.tick : last;
        if (perform(act, tick, reached ? &batch : NULL, at_us + 1, error))
            return error->status;
    }
    struct error failure;
    if (act->may_differ && compare_timings(act, before_us, &failure)) {
        *error = failure;
        return error->status;
    }
    act->render_driver.records.size = 0;
    return render_dump(act->render_driver.render, NULL, error);
}

static void release(struct reenactment *act) {
    bytes_release(&act->feed);
    bytes_release(&act->timings);
    render_driver_release(&act->render_driver);
    input_history_release(&act->past);
    if (act->content)
        content_destroy(act->content);
}

enum status reenact_watch(struct log_reader *reader, int64_t until_us,
                          struct render_watcher watcher, int64_t *estimated_from_us,
                          struct error *error) {
    struct reenactment act = {.reader = reader, .watcher = watcher};
    enum status status = play(&act, until_us, error);
    *estimated_from_us = act.estimated_from_us;
    release(&act);
    return status;
}

enum status reenact_queue(struct log_reader *reader, int64_t at_us, struct bytes *dump,
                          int64_t *estimated_from_us, struct error *error) {
    *estimated_from_us = NEVER_US;
    struct log_extent extent;
    char seconds[DECIMAL_TEXT_SIZE];
    struct error damage = {0};
    if (log_reader_extent(reader, &extent, &damage) && damage.status != STATUS_DAMAGED) {
        *error = damage;
        return error->status;
    }
    int64_t end_us = tick_start_us(extent.ticks, log_reader_preamble(reader)->header.tick_rate);
    if (!damage.status && at_us > end_us)
        return error_set(error, STATUS_BAD_INPUT, "%s ends at %s s", log_reader_name(reader),
                         decimal_format(end_us, 6, seconds));
    struct reenactment act = {.reader = reader};
    enum status status = play(&act, at_us, error);
    *estimated_from_us = act.estimated_from_us;
    if (!status)
        bytes_append(dump, act.render_driver.records.data, act.render_driver.records.size);
    release(&act);
    if (status || !damage.status)
        return status;
    *error = damage;
    return error->status;
}
