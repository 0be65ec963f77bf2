/* A playhead is how far a walk or a clip has played. It advances at its rate, but never gets ahead
 * of the simulation's timeline. */
#ifndef TROUPE_RENDER_PLAYHEAD_H
#define TROUPE_RENDER_PLAYHEAD_H

#include "base/fixed.h"

struct playhead {
    int64_t origin_us;           /* the start time in the simulation */
    int64_t since_us, played_us; /* it had played `played_us` at the time `since_us` */
    int64_t rate;
};

static inline int64_t playhead_at(const struct playhead *head, int64_t now_us) {
    return fixed_min(head->played_us + (now_us - head->since_us) * head->rate / FIXED_ONE,
                     now_us - head->origin_us);
}

static inline int64_t playhead_lag_us(const struct playhead *head, int64_t now_us) {
    return now_us - head->origin_us - playhead_at(head, now_us);
}

static inline void playhead_set(struct playhead *head, int64_t now_us, int64_t played_us,
                                int64_t rate) {
    *head = (struct playhead){head->origin_us, now_us, played_us, rate};
}

/* Returns the first time at which the playhead has got to `played_us`. */
static inline int64_t playhead_reaches_us(const struct playhead *head, int64_t played_us) {
    if (played_us == NEVER_US)
        return NEVER_US;
    int64_t left_us = fixed_max(played_us - head->played_us, 0);
    if (left_us && !head->rate)
        return NEVER_US;
    int64_t takes_us = left_us ? fixed_div_ceil(left_us * FIXED_ONE, head->rate) : 0;
    return fixed_max(head->since_us + takes_us, head->origin_us + played_us);
}

/* Returns the time at which a rate above 1 has recovered all the lag. */
static inline int64_t playhead_catches_up_us(const struct playhead *head) {
    if (head->rate <= FIXED_ONE)
        return NEVER_US;
    int64_t lag_us = playhead_lag_us(head, head->since_us);
    return head->since_us + fixed_div_ceil(lag_us * FIXED_ONE, head->rate - FIXED_ONE);
}

#endif
