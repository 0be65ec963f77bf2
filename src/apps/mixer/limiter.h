/* A stereo limiter that looks ahead, so that it neither clips nor clicks. While nothing is over the
 * ceiling, it only delays. */
#ifndef TROUPE_APPS_MIXER_LIMITER_H
#define TROUPE_APPS_MIXER_LIMITER_H

#include <stdbool.h>
#include <stddef.h>

enum { LIMITER_BLOCK = 256, LIMITER_DELAY = LIMITER_BLOCK };
#define LIMITER_CEILING 0.891F /* -1 dB */

struct stereo {
    float left, right;
};

struct limiter {
    struct stereo held[LIMITER_BLOCK];
    float held_room; /* the most gain that those can take */
    float gain;      /* at the start of those; never above `held_room` */
    float release;   /* the share of the way back to 1 that a block goes */
    float least_gain;
};

void limiter_start(struct limiter *limiter, int rate);
/* Swaps the block for the one before it, limited. */
void limiter_pass(struct limiter *limiter, struct stereo block[LIMITER_BLOCK]);

#endif
