/* The operation queue at any moment of a recording. */
#include "session/reenact.h"

#include "base/decimal.h"
#include "base/fixed.h"
#include "session/performer.h"
#include "session/session.h"

struct reenactment {
    struct log_reader *reader;
    struct content *content;
    struct past past;
    struct performer performer;
    struct bytes feed;
    struct render_watcher watcher;
};

static enum status perform(struct reenactment *act, int64_t tick, const struct log_batch *batch,
                           int64_t until_us, struct error *error) {
    act->feed.size = act->performer.records.size = act->performer.feedback.size = 0;
    for (size_t i = 0; batch && i < batch->records.count; i++) {
        const struct record *record = &batch->records.items[i];
        if (record->kind == RECORD_OP)
            bytes_append(&act->feed, record->whole.data, record->whole.size);
    }
    if (act->feed.failed)
        return error_no_memory(error);
    return performer_tick(&act->performer, tick, bytes_span(&act->feed), until_us, error);
}

static enum status play(struct reenactment *act, int64_t at_us, struct error *error) {
    const struct header *header = &log_reader_preamble(act->reader)->header;
    int64_t last = tick_containing(at_us, header->tick_rate);
    int64_t keyframe = 0;
    if (session_recorded_content(act->reader, &act->content, error) ||
        (past_load(act->reader, last + 1, &act->past, error) && error->status != STATUS_DAMAGED) ||
        performer_start(&act->performer, act->content, header->seed, &act->past, error) ||
        log_reader_seek(act->reader, -1, &keyframe, error))
        return error->status;
    render_watch(act->performer.render, act->watcher);
    /* Quiet ticks change nothing, so they are passed over. */
    for (int64_t tick = -1; tick < last;) {
        struct log_batch batch;
        if (log_reader_next(act->reader, &batch, error))
            return error->status;
        bool reached = !batch.end && batch.mark.tick <= last;
        tick = reached ? batch.mark.tick : last;
        if (perform(act, tick, reached ? &batch : NULL, at_us + 1, error))
            return error->status;
    }
    act->performer.records.size = 0;
    return render_dump(act->performer.render, NULL, error);
}

static void release(struct reenactment *act) {
    bytes_release(&act->feed);
    performer_release(&act->performer);
    past_release(&act->past);
    if (act->content)
        content_destroy(act->content);
}

enum status reenact_watch(struct log_reader *reader, int64_t until_us,
                          struct render_watcher watcher, struct error *error) {
    struct reenactment act = {.reader = reader, .watcher = watcher};
    enum status status = play(&act, until_us, error);
    release(&act);
    return status;
}

enum status reenact_queue(struct log_reader *reader, int64_t at_us, struct bytes *dump,
                          struct error *error) {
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
    if (!status)
        bytes_append(dump, act.performer.records.data, act.performer.records.size);
    release(&act);
    if (status || !damage.status)
        return status;
    *error = damage;
    return error->status;
}
