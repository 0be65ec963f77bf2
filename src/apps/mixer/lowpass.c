/* The low-pass filter and its make-up gain. docs/mix.md documents these numbers. */
#include "apps/mixer/effects.h"

#include <math.h>

#define CLEAR_HZ 20000.F
#define MUFFLED_HZ 600.F
#define MOST_MAKEUP 8.F /* enough for white noise at full muffling */
/* Keeps the filter out of denormal numbers, which are slow. */
#define FLOOR 1e-18F

/* The filter fades in over the first step, so that the slightest muffling sounds like none. */
static float hold_for(float muffling, int rate) {
    float cutoff_hz = CLEAR_HZ * powf(MUFFLED_HZ / CLEAR_HZ, muffling);
    return expf(-2 * MIX_PI * cutoff_hz / (float)rate) * fminf(muffling * LOWPASS_STEPS, 1);
}

struct lowpass lowpass_begin(float muffling, int rate) {
    return (struct lowpass){.hold = hold_for(muffling, rate)};
}

void lowpass_filter(struct lowpass *filter, float muffling, int rate, float frames[MIX_BLOCK]) {
    if (muffling == 0 && filter->hold == 0)
        return;
    struct lowpass now = *filter;
    float wanted = hold_for(muffling, rate);
    float step = (wanted - now.hold) / MIX_BLOCK;
    for (int i = 0; i < MIX_BLOCK; i++) {
        float hold = now.hold + step * (float)i;
        now.low[0] = now.low[0] * hold + (frames[i] + FLOOR) * (1 - hold);
        frames[i] = now.low[1] = now.low[1] * hold + now.low[0] * (1 - hold);
    }
    now.hold = wanted;
    *filter = now;
}

static double energy_of(const float frames[MIX_BLOCK]) {
    float sum = 0;
    for (size_t i = 0; i < MIX_BLOCK; i++)
        sum += frames[i] * frames[i];
    return (double)sum;
}

/* The first block only settles the filter. */
static float measure_makeup(struct waves *waves, const struct wave *wave, float muffling) {
    int64_t end = MIX_BLOCK + fixed_min(wave->frames, (int64_t)LOWPASS_MEASURED_S * waves->rate);
    struct lowpass filter = lowpass_begin(muffling, waves->rate);
    double clear = 0;
    double muffled = 0;
    for (int64_t at = 0; at < end; at += MIX_BLOCK) {
        float frames[MIX_BLOCK];
        wave_fetch(waves, wave, at, true, frames, MIX_BLOCK);
        clear += at ? energy_of(frames) : 0;
        lowpass_filter(&filter, muffling, waves->rate, frames);
        muffled += at ? energy_of(frames) : 0;
    }
    return clear > 0 && muffled > 0 ? fminf((float)sqrt(clear / muffled), MOST_MAKEUP) : 1;
}

float lowpass_makeup(struct waves *waves, const struct wave *wave, struct makeup_gains *makeups,
                     float muffling) {
    if (muffling == 0)
        return 1;
    float place = muffling * LOWPASS_STEPS;
    size_t below = (size_t)fminf(place, LOWPASS_STEPS - 1);
    float *ends = &makeups->at[below];
    for (size_t i = 0; i < 2; i++)
        if (ends[i] == 0)
            ends[i] = measure_makeup(waves, wave, (float)(below + i) / LOWPASS_STEPS);
    return ends[0] * powf(ends[1] / ends[0], place - (float)below);
}
