/* From a host's clock to a live session's: pause, step and speed, and how far ahead to decide. */
#ifndef TROUPE_RUNTIME_LIVE_PACE_H
#define TROUPE_RUNTIME_LIVE_PACE_H

#include "base/fixed.h"
#include "record/type.h"

/* One frame's move of the session's clock. */
struct clock_move {
    int64_t to_us;
    int64_t lead_us;  /* how far the simulation may be ahead of wherever the clock gets to, */
    int64_t until_us; /* though not as far as this */
    bool patient;     /* stop short rather than let a tick be late */
    bool stopping;    /* do not wait for the clock to reach the end */
};

/* The simulation may decide the ticks that start by then. */
static inline int64_t clock_move_horizon_us(struct clock_move move, int64_t reached_us) {
    return fixed_min(reached_us + move.lead_us, move.until_us - 1);
}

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
/* A move that goes nowhere. */
struct clock_move pace_stand(const struct pace *pace, int64_t now_us);
struct clock_move pace_move(struct pace *pace, int64_t host_us, int64_t now_us);

#endif
