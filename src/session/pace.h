/* From a host's clock to a live session's: pause, step and speed, and how far ahead to decide. */
#ifndef TROUPE_SESSION_PACE_H
#define TROUPE_SESSION_PACE_H

#include "record/type.h"

/* One frame's move of the session's clock. */
struct clock_move {
    int64_t to_us;
    int64_t horizon_us; /* the simulation may decide the ticks that start by then */
    bool patient;       /* stop short rather than let a tick be late */
    bool stopping;      /* do not wait for the clock to reach the end */
};

struct pace {
    int64_t tick_rate, frame_rate;
    int64_t speed;    /* in thousandths */
    int64_t until_us; /* where the clock is to pause; NEVER_US if it is running */
    struct maybe_int host_us;
    int64_t carry;    /* thousandths of a microsecond */
    int64_t grace_us; /* of the host's, for the simulation to get ahead again after a change */
};

struct pace pace_start(int64_t tick_rate, int64_t frame_rate);
void pace_pause(struct pace *pace, bool paused, int64_t now_us);
void pace_step(struct pace *pace, int64_t ticks, int64_t now_us);
void pace_set_speed(struct pace *pace, int64_t speed);
/* The horizon for a clock that reads `now_us` and last moved by `moved_us`. */
int64_t pace_horizon_us(const struct pace *pace, int64_t now_us, int64_t moved_us);
struct clock_move pace_move(struct pace *pace, int64_t host_us, int64_t now_us);

#endif
