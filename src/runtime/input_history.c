/* Loading an input history, and the renderer's schedule that follows from it. */
#include "runtime/input_history.h"

struct history_loading {
    struct log_reader *reader;
    struct input_history *history;
    struct arena scratch;
    int64_t end_us;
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

static void load(void *context) {
    struct history_loading *loading = context;
    struct input_history *history = loading->history;
    const struct log_preamble *preamble = log_reader_preamble(loading->reader);
    /* Only in real time can the renderer's records about a tick come after the next tick. */
    bool has_late_records = preamble->header.realtime;
    struct error error;
    history->host_hooks = (uint32_t)preamble->header.host_hooks;
    history->uid = pool_copy_text(&history->pool, preamble->about.uid);
    if (log_reader_rewind(loading->reader, &error))
        pool_fail_with(&history->pool, &error);
    for (bool more = true; more;) {
        struct log_batch batch;
        if (log_reader_next(loading->reader, &batch, &error))
            pool_fail_with(&history->pool, &error);
        int64_t tick = batch.end ? batch.end->ticks : batch.mark.tick;
        for (size_t i = 0; i < batch.records.count; i++)
            more &= take_record(loading, &batch.records.items[i], tick);
        if (!batch.end && tick < history->ticks)
            history->last = batch.mark;
        more &= !batch.end && (has_late_records || tick < history->ticks);
    }
}

enum status input_history_load(struct log_reader *reader, int64_t ticks,
                               struct input_history *history, struct error *error) {
    int64_t rate = log_reader_preamble(reader)->header.tick_rate;
    *history = (struct input_history){.ticks = ticks, .clock_ticks = ticks, .last.tick = -1};
    struct history_loading loading = {reader,
                                      history,
                                      {.pool = &history->pool},
                                      ticks == INT64_MAX ? NEVER_US : tick_start_us(ticks, rate)};
    return pool_run(&history->pool, load, &loading, error);
}

enum status input_history_load_to_resume(struct log_reader *reader, struct input_history *history,
                                         struct error *error) {
    struct log_extent extent;
    *history = (struct input_history){0};
    enum status status = log_reader_extent(reader, &extent, error);
    if (!status || status == STATUS_DAMAGED)
        status = input_history_load(reader, extent.ticks, history, error);
    if (status == STATUS_DAMAGED)
        *error = (struct error){0};
    return status == STATUS_DAMAGED ? STATUS_OK : status;
}

void input_history_release(struct input_history *history) {
    pool_release(&history->pool);
}

/* Takes the next scripted stall of the renderer or the simulation, if it begins before
 * `before_us`. */
static const struct stall *take_stall(const struct content *content, size_t *next, bool render,
                                      int64_t before_us) {
    const struct stall *stalls = content->stalls.items;
    while (*next < content->stalls.count && stalls[*next].render != render)
        ++*next;
    return *next < content->stalls.count && stalls[*next].at_us < before_us ? &stalls[(*next)++]
                                                                            : NULL;
}

struct arrival schedule_arrival(struct schedule *schedule, int64_t tick) {
    const struct input_history *history = schedule->history;
    int64_t start_us = tick_start_us(tick, schedule->content->tick_rate);
    bool recorded = history && tick < history->clock_ticks;
    int64_t at_us = fixed_max(start_us, schedule->busy_until_us);
    /* A stall falls on the tick that a command with the same `at` would. */
    for (const struct stall *stall = NULL;
         (stall = take_stall(schedule->content, &schedule->next_sim_stall, false, start_us + 1));)
        at_us += stall->for_us;
    if (recorded) {
        const struct arrival *late = history->arrivals.items;
        while (schedule->next_arrival < history->arrivals.count &&
               late[schedule->next_arrival].tick < tick)
            schedule->next_arrival++;
        bool is_late = schedule->next_arrival < history->arrivals.count &&
                       late[schedule->next_arrival].tick == tick;
        at_us = is_late ? late[schedule->next_arrival].at_us : start_us;
    }
    schedule->busy_until_us = at_us;
    return (struct arrival){tick, at_us};
}

struct arrival schedule_end(struct schedule *schedule, int64_t ticks) {
    schedule->next_sim_stall = schedule->content->stalls.count; /* that tick is never run */
    return schedule_arrival(schedule, ticks);
}

bool schedule_freeze(struct schedule *schedule, int64_t before_us, struct freeze *freeze) {
    const struct input_history *history = schedule->history;
    if (history && schedule->next_freeze < history->freezes.count) {
        *freeze = history->freezes.items[schedule->next_freeze];
        schedule->next_freeze += freeze->at_us < before_us;
        return freeze->at_us < before_us;
    }
    for (const struct stall *stall = NULL;
         (stall = take_stall(schedule->content, &schedule->next_render_stall, true, before_us));) {
        *freeze = (struct freeze){stall->at_us, stall->for_us};
        if (!history ||
            tick_containing(stall->at_us, schedule->content->tick_rate) >= history->clock_ticks)
            return true;
    }
    return false;
}
