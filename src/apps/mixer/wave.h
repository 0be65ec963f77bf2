/* Waves: one channel of sound at the mix's rate, ready to play. They are kept in memory up to a
 * budget, and past it in a temporary file. All of it runs inside pool_run. */
#ifndef TROUPE_APPS_MIXER_WAVE_H
#define TROUPE_APPS_MIXER_WAVE_H

#include "base/pool.h"

#include <stdint.h>
#include <stdio.h>

#define MIX_PI 3.14159265358979F

enum { WAVE_PAGE_FRAMES = 8192, WAVES_RESIDENT_PAGES = 1024 };

/* Set `pool` and `rate`, and zero the rest. */
struct waves {
    struct pool *pool;
    int rate;
    size_t resident_pages;
    FILE *spill;
    int64_t spilled_frames;
};

/* One wave is written at a time, so what it spills is in one piece. */
struct wave {
    int64_t frames;
    VEC(float *) pages; /* its start */
    int64_t spilled_at; /* where the rest lies */
};

void wave_append(struct waves *waves, struct wave *wave, const float *frames, size_t count);
/* Both stay within the wave. */
void wave_read(struct waves *waves, const struct wave *wave, int64_t at, float *frames,
               size_t count);
void wave_write(struct waves *waves, struct wave *wave, int64_t at, const float *frames,
                size_t count);
/* From anywhere: a loop goes round, and silence lies on both sides of anything else. */
void wave_fetch(struct waves *waves, const struct wave *wave, int64_t at, bool loop, float *frames,
                size_t count);
/* Makes a loop of the first `length` frames, by fading the `overlap` after them into its start.
 * `alike` says that those two stretches are the same sound, and so add up in full. */
void wave_close_loop(struct waves *waves, struct wave *wave, int64_t length, size_t overlap,
                     bool alike);
/* Fades an end that stops short of silence. */
void wave_soften_ends(struct waves *waves, struct wave *wave);
/* Outside pool_run too. */
void waves_close(struct waves *waves);

#endif
