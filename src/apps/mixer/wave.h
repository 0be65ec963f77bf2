/* A wave is one channel of sound at the mix's rate, ready to play. Waves are kept in memory up to a
 * budget, and beyond that in a temporary file. Call inside pool_run. */
#pragma once

#include "base/pool.h"

#include <stdint.h>
#include <stdio.h>

#define MIX_PI 3.14159265358979F

enum { WAVE_PAGE_FRAMES = 8192, WAVES_RESIDENT_PAGES = 1024 };

/* The storage of all waves. Initialise `pool` and `rate`; the other members start as zero. */
struct waves {
    struct pool *pool;
    int rate;
    size_t resident_pages;
    FILE *spill;
    int64_t spilled_frames;
};

/* Only one wave is written at a time, so its part of the temporary file is contiguous. */
struct wave {
    int64_t frames;
    VEC(float *) pages; /* the first frames, in memory */
    int64_t spilled_at; /* where the rest starts in the temporary file, in frames */
};

void wave_append(struct waves *waves, struct wave *wave, const float *frames, size_t count);
/* Reads frames, which must be within the wave. */
void wave_read(struct waves *waves, const struct wave *wave, int64_t at, float *frames,
               size_t count);
/* Reads frames from any position. A loop wraps around; any other wave has silence on both sides. */
void wave_fetch(struct waves *waves, const struct wave *wave, int64_t at, bool loop, float *frames,
                size_t count);
/* Makes a loop of the first `length` frames, by crossfading the next `overlap` frames into its
 * start. `alike` means that the two parts are correlated, so the fade keeps amplitude rather than
 * power. */
void wave_close_loop(struct waves *waves, struct wave *wave, int64_t length, size_t overlap,
                     bool alike);
/* Fades in and out, so that a wave that does not end in silence does not click. */
void wave_soften_ends(struct waves *waves, struct wave *wave);
/* May be called outside pool_run. */
void waves_close(struct waves *waves);
