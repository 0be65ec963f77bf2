/* What reached a recorded session from outside, and the schedule that follows from it. */
#include "runtime/input_history.h"

#include "base/fixed.h"

struct loading {
    struct log_reader *reader;
    struct input_history *past;
    struct arena scratch;
    int64_t end_us;
};

/* False once the renderer is seen to be past the end, so that nothing more can concern it. */
static bool take_record(struct loading *loading, const struct record *record, int64_t tick) {
    struct input_history *past = loading->past;
    bool beyond = tick >= past->ticks;
    if (record->kind == RECORD_HOOK && !beyond) {
        struct span copy = {pool_copy(&past->pool, record->whole.data, record->whole.size),
                            record->whole.size};
        VEC_PUSH(&past->pool, &past->hooks, (struct recorded_hook){tick, copy});
    }
    if (record->kind != RECORD_INPUT && record->kind != RECORD_ARRIVAL &&
        record->kind != RECORD_FREEZE && !(beyond && record->kind == RECORD_FRAMES))
        return true;
    union record_value value;
    struct error error;
    arena_reset(&loading->scratch);
    if (record_get(record, &loading->scratch, &value, &error))
        pool_fail_with(&past->pool, &error);
    if (record->kind == RECORD_FRAMES)
        return value.frames.at_us < loading->end_us;
    if (record->kind == RECORD_ARRIVAL && value.arrival.tick < past->ticks)
        VEC_PUSH(&past->pool, &past->arrivals, value.arrival);
    if (record->kind == RECORD_FREEZE && value.freeze.at_us < loading->end_us &&
        value.freeze.for_us >= 0)
        VEC_PUSH(&past->pool, &past->freezes, value.freeze);
    if (record->kind == RECORD_INPUT && !beyond && value.input.origin != ORIGIN_SCRIPT &&
        value.input.command)
        VEC_PUSH(&past->pool, &past->inputs,
                 (struct recorded_input){tick, (enum origin)value.input.origin,
                                         pool_copy_text(&past->pool, value.input.command)});
    return true;
}

static void load(void *context) {
    struct loading *loading = context;
    struct input_history *past = loading->past;
    const struct log_preamble *preamble = log_reader_preamble(loading->reader);
    /* Only in real time can the renderer's news of a tick come later than the next tick. */
    bool straggles = preamble->header.realtime;
    struct error error;
    past->host_hooks = (uint32_t)preamble->header.host_hooks;
    past->uid = pool_copy_text(&past->pool, preamble->about.uid);
    if (log_reader_rewind(loading->reader, &error))
        pool_fail_with(&past->pool, &error);
    for (bool more = true; more;) {
        struct log_batch batch;
        if (log_reader_next(loading->reader, &batch, &error))
            pool_fail_with(&past->pool, &error);
        int64_t tick = batch.end ? batch.end->ticks : batch.mark.tick;
        for (size_t i = 0; i < batch.records.count; i++)
            more &= take_record(loading, &batch.records.items[i], tick);
        if (!batch.end && tick < past->ticks)
            past->last = batch.mark;
        more &= !batch.end && (straggles || tick < past->ticks);
    }
}

enum status input_history_load(struct log_reader *reader, int64_t ticks, struct input_history *past,
                               struct error *error) {
    int64_t rate = log_reader_preamble(reader)->header.tick_rate;
    *past = (struct input_history){.ticks = ticks, .clock_ticks = ticks, .last.tick = -1};
    struct loading loading = {reader,
                              past,
                              {.pool = &past->pool},
                              ticks == INT64_MAX ? NEVER_US : tick_start_us(ticks, rate)};
    return pool_run(&past->pool, load, &loading, error);
}

enum status input_history_load_to_resume(struct log_reader *reader, struct input_history *past,
                                         struct error *error) {
    struct log_extent extent;
    *past = (struct input_history){0};
    enum status status = log_reader_extent(reader, &extent, error);
    if (!status || status == STATUS_DAMAGED)
        status = input_history_load(reader, extent.ticks, past, error);
    if (status == STATUS_DAMAGED)
        *error = (struct error){0};
    return status == STATUS_DAMAGED ? STATUS_OK : status;
}

void input_history_release(struct input_history *past) {
    pool_release(&past->pool);
}

/* The next scripted stall of a thread, if it begins before that time. */
static const struct stall *take_stall(const struct content *content, size_t *next, bool render,
                                      int64_t before_us) {
    const struct stall *stalls = content->stalls.items;
    while (*next < content->stalls.count && stalls[*next].render != render)
        ++*next;
    return *next < content->stalls.count && stalls[*next].at_us < before_us ? &stalls[(*next)++]
                                                                            : NULL;
}

struct arrival schedule_arrival(struct schedule *schedule, int64_t tick) {
    const struct input_history *past = schedule->past;
    int64_t start_us = tick_start_us(tick, schedule->content->tick_rate);
    bool recorded = past && tick < past->clock_ticks;
    int64_t at_us = fixed_max(start_us, schedule->busy_until_us);
    /* A stall falls on the tick that a command with the same `at` would. */
    for (const struct stall *stall = NULL;
         (stall = take_stall(schedule->content, &schedule->next_sim_stall, false, start_us + 1));)
        at_us += stall->for_us;
    if (recorded) {
        const struct arrival *late = past->arrivals.items;
        while (schedule->next_arrival < past->arrivals.count &&
               late[schedule->next_arrival].tick < tick)
            schedule->next_arrival++;
        bool is_late = schedule->next_arrival < past->arrivals.count &&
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
    const struct input_history *past = schedule->past;
    if (past && schedule->next_freeze < past->freezes.count) {
        *freeze = past->freezes.items[schedule->next_freeze];
        schedule->next_freeze += freeze->at_us < before_us;
        return freeze->at_us < before_us;
    }
    for (const struct stall *stall = NULL;
         (stall = take_stall(schedule->content, &schedule->next_render_stall, true, before_us));) {
        *freeze = (struct freeze){stall->at_us, stall->for_us};
        if (!past ||
            tick_containing(stall->at_us, schedule->content->tick_rate) >= past->clock_ticks)
            return true;
    }
    return false;
}
