/* Muffling a wave. docs/mix.md gives these numbers. */
#include "apps/mixer/lowpass.h"

#include "base/fixed.h"

#include <math.h>

#define CLEAR_HZ 20000.F
#define MUFFLED_HZ 600.F
#define MOST_LIFT 8.F /* enough for white noise at the worst */
/* Keeps the filter from the tiny numbers that are slow to work with. */
#define FLOOR 1e-18F

/* The first step fades the filter in, so that the least muffling sounds like none. */
static float hold_for(float muffling, int rate) {
    float cutoff_hz = CLEAR_HZ * powf(MUFFLED_HZ / CLEAR_HZ, muffling);
    return expf(-2 * MIX_PI * cutoff_hz / (float)rate) * fminf(muffling * DULL_STEPS, 1);
}

struct dull dull_begin(float muffling, int rate) {
    return (struct dull){.hold = hold_for(muffling, rate)};
}

void dull_pass(struct dull *dull, float muffling, int rate, float frames[LIMITER_BLOCK]) {
    if (muffling == 0 && dull->hold == 0)
        return;
    struct dull now = *dull;
    float wanted = hold_for(muffling, rate);
    float step = (wanted - now.hold) / LIMITER_BLOCK;
    for (int i = 0; i < LIMITER_BLOCK; i++) {
        float hold = now.hold + step * (float)i;
        now.low[0] = now.low[0] * hold + (frames[i] + FLOOR) * (1 - hold);
        frames[i] = now.low[1] = now.low[1] * hold + now.low[0] * (1 - hold);
    }
    now.hold = wanted;
    *dull = now;
}

static double energy_of(const float frames[LIMITER_BLOCK]) {
    float sum = 0;
    for (size_t i = 0; i < LIMITER_BLOCK; i++)
        sum += frames[i] * frames[i];
    return (double)sum;
}

/* The first block only settles the filter. */
static float measure_lift(struct waves *waves, const struct wave *wave, float muffling) {
    int64_t end = LIMITER_BLOCK + fixed_min(wave->frames, (int64_t)DULL_MEASURED_S * waves->rate);
    struct dull dull = dull_begin(muffling, waves->rate);
    double clear = 0;
    double dulled = 0;
    for (int64_t at = 0; at < end; at += LIMITER_BLOCK) {
        float frames[LIMITER_BLOCK];
        wave_fetch(waves, wave, at, true, frames, LIMITER_BLOCK);
        clear += at ? energy_of(frames) : 0;
        dull_pass(&dull, muffling, waves->rate, frames);
        dulled += at ? energy_of(frames) : 0;
    }
    return clear > 0 && dulled > 0 ? fminf((float)sqrt(clear / dulled), MOST_LIFT) : 1;
}

float dull_lift(struct waves *waves, const struct wave *wave, struct dull_lifts *lifts,
                float muffling) {
    if (muffling == 0)
        return 1;
    float place = muffling * DULL_STEPS;
    size_t below = (size_t)fminf(place, DULL_STEPS - 1);
    float *ends = &lifts->at[below];
    for (size_t i = 0; i < 2; i++)
        if (ends[i] == 0)
            ends[i] = measure_lift(waves, wave, (float)(below + i) / DULL_STEPS);
    return ends[0] * powf(ends[1] / ends[0], place - (float)below);
}
