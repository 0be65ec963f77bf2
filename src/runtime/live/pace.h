/* Converts the host's clock into a live session's clock, applying pause, step and speed. It also
 * says how far ahead the simulation may run. live.c uses it once a frame. */
#pragma once

#include "record/type.h"

/* How the session's clock is to move in one frame. */
struct clock_move {
    int64_t to_us;
    int64_t lead_us;      /* how far the simulation may run ahead of the clock */
    int64_t until_us;     /* no tick that starts at or after this time may run */
    bool waits_for_ticks; /* stop the clock early if a tick is not ready */
    bool stopping;        /* end without waiting for the clock to reach the last tick */
};

/* Returns the horizon once the clock is at `reached_us`: ticks that start by then may run. */
static inline int64_t clock_move_horizon_us(struct clock_move move, int64_t reached_us) {
    return fixed_min(reached_us + move.lead_us, move.until_us - 1);
}

struct pace {
    int64_t tick_rate, frame_rate;
    int64_t speed;    /* in thousandths */
    int64_t until_us; /* the time at which the clock pauses; NEVER_US if it runs on */
    struct maybe_int host_us;
    int64_t carry;    /* the remainder of the last move, in thousandths of a microsecond */
    int64_t grace_us; /* host time left in which the clock waits for ticks, after a change */
};

struct pace pace_start(int64_t tick_rate, int64_t frame_rate);
/* In these functions, `now_us` is the session's clock. */
void pace_pause(struct pace *pace, bool paused, int64_t now_us);
void pace_step(struct pace *pace, int64_t ticks, int64_t now_us);
void pace_set_speed(struct pace *pace, int64_t speed);
/* Returns a move that leaves the clock at `now_us`. */
struct clock_move pace_stand(const struct pace *pace, int64_t now_us);
/* Returns this frame's move, given that the host's clock reads `host_us`. */
struct clock_move pace_move(struct pace *pace, int64_t host_us, int64_t now_us);
