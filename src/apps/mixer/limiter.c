/* The limiter. Its gain is interpolated linearly across each block, between two values that are
 * both safe for that block. */
#include "apps/mixer/effects.h"

#include <math.h>

#define RELEASE_S 0.15F

void limiter_start(struct limiter *limiter, int rate) {
    *limiter = (struct limiter){.held_headroom = 1,
                                .gain = 1,
                                .release = 1 - expf(-MIX_BLOCK / (RELEASE_S * (float)rate)),
                                .least_gain = 1};
}

static float headroom_of(const struct stereo *block) {
    float peak = LIMITER_CEILING;
    for (size_t i = 0; i < MIX_BLOCK; i++) {
        float left = fabsf(block[i].left);
        float right = fabsf(block[i].right);
        peak = left > peak ? left : peak;
        peak = right > peak ? right : peak;
    }
    return LIMITER_CEILING / peak;
}

void limiter_pass(struct limiter *limiter, struct stereo block[MIX_BLOCK]) {
    float headroom = headroom_of(block);
    float from = limiter->gain;
    float released = from > 0.999F ? 1 : from + (1 - from) * limiter->release;
    float to = fminf(released, fminf(headroom, limiter->held_headroom));
    for (size_t i = 0; i < MIX_BLOCK; i++) {
        float gain = from + (to - from) * (float)i / MIX_BLOCK;
        struct stereo held = limiter->held[i];
        limiter->held[i] = block[i];
        block[i] = (struct stereo){held.left * gain, held.right * gain};
    }
    limiter->held_headroom = headroom;
    limiter->gain = to;
    limiter->least_gain = fminf(limiter->least_gain, to);
}
