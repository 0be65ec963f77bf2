/* Loading an input history. */
#include "runtime/input_history.h"

#include "log/frame.h"
#include "record/reload.h"

struct history_loading {
    struct log_reader *reader;
    struct input_history *history;
    struct arena scratch;
    int64_t end_us;
    int64_t complete_ticks; /* in what has been read */
    struct bytes reload;
};

/* Returns false once the renderer's frames have passed the end of the history, so that no later
 * record can belong to it. */
static bool take_record(struct history_loading *loading, const struct record *record,
                        int64_t tick) {
    struct input_history *history = loading->history;
    bool beyond = tick >= history->ticks;
    if (record->kind == RECORD_HOOK && !beyond) {
        struct span copy = {pool_copy(&history->pool, record->whole.data, record->whole.size),
                            record->whole.size};
        VEC_PUSH(&history->pool, &history->hooks, (struct recorded_hook){tick, copy});
    }
    if (reload_has_kind(record->kind) && !beyond)
        bytes_append(&loading->reload, record->whole.data, record->whole.size);
    if (record->kind != RECORD_INPUT && record->kind != RECORD_ARRIVAL &&
        record->kind != RECORD_FREEZE && !(beyond && record->kind == RECORD_FRAMES))
        return true;
    union record_value value;
    struct error error;
    arena_reset(&loading->scratch);
    if (record_get(record, &loading->scratch, &value, &error))
        pool_fail_with(&history->pool, &error);
    if (record->kind == RECORD_FRAMES)
        return value.frames.at_us < loading->end_us;
    if (record->kind == RECORD_ARRIVAL && value.arrival.tick < history->ticks)
        VEC_PUSH(&history->pool, &history->arrivals, value.arrival);
    if (record->kind == RECORD_FREEZE && value.freeze.at_us < loading->end_us &&
        value.freeze.for_us >= 0)
        VEC_PUSH(&history->pool, &history->freezes, value.freeze);
    if (record->kind == RECORD_INPUT && !beyond && value.input.origin != ORIGIN_SCRIPT &&
        value.input.command)
        VEC_PUSH(&history->pool, &history->inputs,
                 (struct recorded_input){tick, (enum origin)value.input.origin,
                                         pool_copy_text(&history->pool, value.input.command)});
    return true;
}

static void keep_reload(struct input_history *history, int64_t tick, struct bytes *records) {
    if (records->failed)
        pool_fail_no_memory(&history->pool);
    if (!records->size)
        return;
    struct span copy = {pool_copy(&history->pool, records->data, records->size), records->size};
    VEC_PUSH(&history->pool, &history->reloads, (struct recorded_reload){tick, copy});
    records->size = 0;
}

static void load(void *context) {
    struct history_loading *loading = context;
    struct input_history *history = loading->history;
    const struct header *header = &log_reader_preamble(loading->reader)->header;
    struct error error;
    history->host_hooks = (uint32_t)header->host_hooks;
    for (bool more = true; more;) {
        struct log_batch batch;
        if (log_reader_next(loading->reader, &batch, &error))
            pool_fail_with(&history->pool, &error);
        int64_t tick = batch.end ? batch.end->ticks : batch.mark.tick;
        for (size_t i = 0; i < batch.records.count; i++)
            more &= take_record(loading, &batch.records.items[i], tick);
        keep_reload(history, tick, &loading->reload);
        if (!batch.end && tick < history->ticks)
            history->last = batch.mark;
        loading->complete_ticks = tick + !batch.end;
        /* Only in real time can the renderer's records about a tick come after the next tick. A
         * fork may have copied such ticks from its parent. */
        more &=
            !batch.end && (header->realtime || tick < fixed_max(history->ticks, header->fork_tick));
    }
}

static int64_t end_us_of(const struct input_history *history) {
    int64_t rate = log_reader_preamble(history->reader)->header.tick_rate;
    return history->ticks > rate * LOG_SECONDS_LIMIT ? NEVER_US
                                                     : tick_start_us(history->ticks, rate);
}

/* Returns the number of complete ticks, or at least `ticks`, in `*complete_ticks`. */
static enum status load_from_here(struct log_reader *reader, int64_t ticks,
                                  struct input_history *history, int64_t *complete_ticks,
                                  struct error *error) {
    *history = (struct input_history){
        .reader = reader, .ticks = ticks, .clock_ticks = ticks, .last.tick = -1};
    struct history_loading loading = {.reader = reader,
                                      .history = history,
                                      .scratch.pool = &history->pool,
                                      .end_us = end_us_of(history),
                                      .complete_ticks = *complete_ticks};
    enum status status = pool_run(&history->pool, load, &loading, error);
    bytes_release(&loading.reload);
    *complete_ticks = loading.complete_ticks;
    return status;
}

enum status input_history_load(struct log_reader *reader, int64_t ticks,
                               struct input_history *history, struct error *error) {
    *history = (struct input_history){.reader = reader, .last.tick = -1};
    if (log_reader_rewind(reader, error))
        return error->status;
    return load_from_here(reader, ticks, history, &(int64_t){0}, error);
}

enum status input_history_load_rest(struct log_reader *reader, int64_t from, int64_t ticks,
                                    struct input_history *history, struct error *error) {
    int64_t complete_ticks = from;
    enum status status = load_from_here(reader, ticks, history, &complete_ticks, error);
    if (complete_ticks >= ticks)
        return status;
    /* What is left over belongs to a tick that failed, or to time that no tick covers. */
    ticks = history->ticks = history->clock_ticks = complete_ticks;
    while (history->inputs.count && history->inputs.items[history->inputs.count - 1].tick >= ticks)
        history->inputs.count--;
    while (history->hooks.count && history->hooks.items[history->hooks.count - 1].tick >= ticks)
        history->hooks.count--;
    while (history->reloads.count &&
           history->reloads.items[history->reloads.count - 1].tick >= ticks)
        history->reloads.count--;
    while (history->freezes.count &&
           history->freezes.items[history->freezes.count - 1].at_us >= end_us_of(history))
        history->freezes.count--;
    return status;
}

struct history_edit {
    struct input_history *history;
    int64_t tick;
    struct bytes records;
};

static void keep_edit(void *context) {
    struct history_edit *edit = context;
    edit->history->reloads.count -= edit->history->reloads.count > 0;
    keep_reload(edit->history, edit->tick, &edit->records);
}

enum status input_history_edit(struct input_history *history, const struct content *first,
                               const struct content *edited, int64_t *tick, struct error *error) {
    size_t count = history->reloads.count;
    *tick = count ? history->reloads.items[count - 1].tick
                  : log_reader_preamble(history->reader)->header.first_tick;
    if (!*tick) {
        history->reloads.count = 0;
        return STATUS_OK;
    }
    struct history_edit edit = {.history = history, .tick = *tick};
    enum status status = revision_encode(edited, NULL, first, &edit.records, error);
    if (!status)
        status = pool_run(&history->pool, keep_edit, &edit, error);
    bytes_release(&edit.records);
    return status;
}

enum status input_history_take_reload(const struct input_history *history, int64_t tick,
                                      size_t *next, struct revision **revision,
                                      struct error *error) {
    *revision = NULL;
    if (!history || *next == history->reloads.count || history->reloads.items[*next].tick > tick)
        return STATUS_OK;
    return revision_decode(history->reader, history->reloads.items[(*next)++].records, revision,
                           error);
}

void input_history_release(struct input_history *history) {
    pool_release(&history->pool);
}
