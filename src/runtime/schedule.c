/* The renderer's schedule. */
#include "runtime/schedule.h"

#include "runtime/input_history.h"

/* Returns the index of the first stall at or after a time. */
static size_t first_stall(struct stalls stalls, int64_t from_us) {
    size_t index = 0;
    while (index < stalls.count && stalls.items[index].at_us < from_us)
        index++;
    return index;
}

static struct stall_cursor cursor_at(const struct schedule *schedule, int64_t from_us) {
    return (struct stall_cursor){first_stall(schedule->content->stalls, from_us),
                                 first_stall(schedule->extra, from_us)};
}

/* Returns the earliest `at` that falls on the tick. */
static int64_t earliest_us(const struct schedule *schedule, int64_t tick) {
    return tick ? tick_start_us(tick - 1, schedule->content->tick_rate) + 1 : 0;
}

void schedule_add_stalls(struct schedule *schedule, struct stalls extra, int64_t first_tick) {
    int64_t start_us = tick_start_us(first_tick, schedule->content->tick_rate);
    schedule->extra = extra;
    schedule->sim_stall.extra = first_stall(extra, earliest_us(schedule, first_tick));
    schedule->render_stall.extra = first_stall(extra, start_us);
}

void schedule_resume(struct schedule *schedule, const struct content *content, int64_t tick,
                     int64_t shown_us) {
    const struct input_history *history = schedule->history;
    schedule->content = content;
    schedule->sim_stall = cursor_at(schedule, earliest_us(schedule, tick));
    schedule->render_stall = cursor_at(schedule, shown_us);
    while (history && schedule->next_freeze < history->freezes.count &&
           history->freezes.items[schedule->next_freeze].at_us < shown_us)
        schedule->next_freeze++;
}

/* Moves `*next` to the next stall of the renderer or the simulation, and returns its time. */
static int64_t peek_stall(struct stalls stalls, size_t *next, bool render) {
    while (*next < stalls.count && stalls.items[*next].render != render)
        ++*next;
    return *next < stalls.count ? stalls.items[*next].at_us : NEVER_US;
}

/* Takes the next scripted stall of the renderer or the simulation, if it begins before
 * `before_us`. In a tie the content's comes first. */
static const struct stall *take_stall(struct schedule *schedule, bool render, int64_t before_us) {
    struct stall_cursor *next = render ? &schedule->render_stall : &schedule->sim_stall;
    int64_t own_us = peek_stall(schedule->content->stalls, &next->own, render);
    int64_t extra_us = peek_stall(schedule->extra, &next->extra, render);
    if (fixed_min(own_us, extra_us) >= before_us)
        return NULL;
    return own_us <= extra_us ? &schedule->content->stalls.items[next->own++]
                              : &schedule->extra.items[next->extra++];
}

struct arrival schedule_arrival(struct schedule *schedule, int64_t tick) {
    const struct input_history *history = schedule->history;
    int64_t start_us = tick_start_us(tick, schedule->content->tick_rate);
    bool recorded = history && tick < history->clock_ticks;
    int64_t at_us = fixed_max(start_us, schedule->busy_until_us);
    /* A stall falls on the tick that a command with the same `at` would. */
    for (const struct stall *stall = NULL; (stall = take_stall(schedule, false, start_us + 1));)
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
    schedule->sim_stall = cursor_at(schedule, NEVER_US); /* that tick is never run */
    return schedule_arrival(schedule, ticks);
}

bool schedule_freeze(struct schedule *schedule, int64_t before_us, struct freeze *freeze) {
    const struct input_history *history = schedule->history;
    if (history && schedule->next_freeze < history->freezes.count) {
        *freeze = history->freezes.items[schedule->next_freeze];
        schedule->next_freeze += freeze->at_us < before_us;
        return freeze->at_us < before_us;
    }
    for (const struct stall *stall = NULL; (stall = take_stall(schedule, true, before_us));) {
        *freeze = (struct freeze){stall->at_us, stall->for_us};
        if (!history ||
            tick_containing(stall->at_us, schedule->content->tick_rate) >= history->clock_ticks)
            return true;
    }
    return false;
}
