/* The low-pass that muffles a sound, and the gain that gives a loop its power back. All of it runs
 * inside pool_run. */
#ifndef TROUPE_APPS_MIXER_LOWPASS_H
#define TROUPE_APPS_MIXER_LOWPASS_H

#include "apps/mixer/limiter.h"
#include "apps/mixer/wave.h"

enum {
    DULL_STEPS = 10,
    DULL_MEASURED_S = 8, /* of a wave, from its start */
};

/* Two poles. */
struct dull {
    float hold; /* the share of its last value that each keeps */
    float low[2];
};

/* A wave's gains at even steps of muffling. Each is 0 until it is first needed. */
struct dull_lifts {
    float at[DULL_STEPS + 1];
};

/* Muffling is from 0 to 1. */
struct dull dull_begin(float muffling, int rate);
/* The filter moves to that muffling across the block. */
void dull_pass(struct dull *dull, float muffling, int rate, float frames[LIMITER_BLOCK]);
/* What the wave, muffled so, is to be multiplied by to have the power that it had. */
float dull_lift(struct waves *waves, const struct wave *wave, struct dull_lifts *lifts,
                float muffling);

#endif
