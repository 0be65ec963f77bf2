/* The renderer's schedule. */
#include "runtime/schedule.h"

#include "runtime/input_history.h"

/* Returns the index of the first stall at or after a time. */
static size_t first_stall(const struct content *content, int64_t from_us) {
    size_t index = 0;
    while (index < content->stalls.count && content->stalls.items[index].at_us < from_us)
        index++;
    return index;
}

void schedule_resume(struct schedule *schedule, const struct content *content, int64_t tick,
                     int64_t shown_us) {
    const struct input_history *history = schedule->history;
    schedule->content = content;
    schedule->next_sim_stall =
        tick ? first_stall(content, tick_start_us(tick - 1, content->tick_rate) + 1) : 0;
    schedule->next_render_stall = first_stall(content, shown_us);
    while (history && schedule->next_freeze < history->freezes.count &&
           history->freezes.items[schedule->next_freeze].at_us < shown_us)
        schedule->next_freeze++;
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
