/* From a host's clock to a live session's. */
#include "runtime/live/pace.h"

enum { GRACE_US = 100000, LONGEST_USUAL_FRAME_US = 100000 };
/* Over 300 years, which keeps the arithmetic from overflowing. */
#define CLOCK_LIMIT_US INT64_C(10000000000000000)

struct pace pace_start(int64_t tick_rate, int64_t frame_rate) {
    return (struct pace){tick_rate, frame_rate, FIXED_ONE, NEVER_US, .grace_us = GRACE_US};
}

void pace_pause(struct pace *pace, bool paused, int64_t now_us) {
    if (!paused && pace->until_us != NEVER_US)
        pace->grace_us = GRACE_US;
    pace->until_us = paused ? now_us : NEVER_US;
}

/* A step requested during another step is added to it. */
void pace_step(struct pace *pace, int64_t ticks, int64_t now_us) {
    int64_t from_us = pace->until_us == NEVER_US ? now_us : fixed_max(pace->until_us, now_us);
    pace->until_us =
        tick_start_us(tick_containing(from_us, pace->tick_rate) + ticks, pace->tick_rate);
}

void pace_set_speed(struct pace *pace, int64_t speed) {
    if (speed != pace->speed)
        pace->grace_us = GRACE_US;
    pace->speed = speed;
}

/* The simulation leads by one tick, or by two frames if that is longer. It never runs past a pause,
 * so a command sent between two steps is in the very next tick shown. */
static struct clock_move move_to(const struct pace *pace, int64_t to_us, int64_t moved_us) {
    int64_t frame_us =
        fixed_max(fixed_min(moved_us, fixed_scale(LONGEST_USUAL_FRAME_US, pace->speed, FIXED_ONE)),
                  fixed_scale(SECOND_US / pace->frame_rate, pace->speed, FIXED_ONE));
    return (struct clock_move){.to_us = to_us,
                               .lead_us =
                                   fixed_max(tick_start_us(1, pace->tick_rate), 2 * frame_us),
                               .until_us = pace->until_us,
                               .waits_for_ticks = pace->until_us != NEVER_US ||
                                                  pace->speed > FIXED_ONE || pace->grace_us > 0};
}

struct clock_move pace_stand(const struct pace *pace, int64_t now_us) {
    return move_to(pace, now_us, 0);
}

static int64_t take_elapsed_us(struct pace *pace, int64_t host_us) {
    uint64_t elapsed_us = pace->host_us.set && host_us > pace->host_us.value
                              ? (uint64_t)host_us - (uint64_t)pace->host_us.value
                              : 0;
    pace->host_us = SOME_INT(host_us);
    return elapsed_us < CLOCK_LIMIT_US ? (int64_t)elapsed_us : CLOCK_LIMIT_US;
}

struct clock_move pace_move(struct pace *pace, int64_t host_us, int64_t now_us) {
    int64_t elapsed_us = take_elapsed_us(pace, host_us);
    int64_t rest = elapsed_us % FIXED_ONE * pace->speed + pace->carry;
    int64_t moved_us = elapsed_us / FIXED_ONE * pace->speed + rest / FIXED_ONE;
    int64_t to_us =
        fixed_max(now_us, fixed_min(now_us + moved_us, fixed_min(pace->until_us, CLOCK_LIMIT_US)));
    struct clock_move move = move_to(pace, to_us, moved_us);
    pace->carry = rest % FIXED_ONE;
    pace->grace_us = fixed_max(pace->grace_us - elapsed_us, 0);
    return move;
}
