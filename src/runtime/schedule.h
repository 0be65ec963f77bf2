/* Says when each tick reaches the renderer, and when the renderer freezes. The times come from an
 * input history as far as it goes. After that they come from the virtual clock, on which only a
 * scripted stall takes time. */
#pragma once

#include "content/content.h"

struct input_history;

/* The next stall to look at, in each of the two lists. */
struct stall_cursor {
    size_t own, extra;
};

/* Initialise with `.content` and `.history`, which may be NULL. It may be copied. */
struct schedule {
    const struct content *content;
    const struct input_history *history;
    struct stalls extra; /* besides the content's; they outlast a reload */
    size_t next_arrival, next_freeze;
    struct stall_cursor sim_stall, render_stall;
    int64_t busy_until_us;
};

/* Goes on with this content's stalls: those of the simulation from `tick` on, and those of the
 * renderer from `shown_us` on. Call it after a restore or a reload. */
void schedule_resume(struct schedule *schedule, const struct content *content, int64_t tick,
                     int64_t shown_us);
/* Sets `extra`, and leaves out the stalls that come before a session's first own tick. */
void schedule_add_stalls(struct schedule *schedule, struct stalls extra, int64_t first_tick);
/* Returns when a tick reaches the renderer. Ask about ticks in rising order. */
struct arrival schedule_arrival(struct schedule *schedule, int64_t tick);
/* Returns when the renderer learns that the session has ended after `ticks` ticks. */
struct arrival schedule_end(struct schedule *schedule, int64_t ticks);
/* Takes the next freeze, if it begins before `before_us`. Returns false otherwise. */
bool schedule_freeze(struct schedule *schedule, int64_t before_us, struct freeze *freeze);
