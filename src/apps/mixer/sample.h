/* Reading a sample file into a wave, whatever its format, rate and channels. */
#ifndef TROUPE_APPS_MIXER_SAMPLE_H
#define TROUPE_APPS_MIXER_SAMPLE_H

#include "apps/mixer/wave.h"

/* Which channels are averaged: all, or every other one. */
enum side { SIDE_BOTH, SIDE_LEFT, SIDE_RIGHT };

struct sample_def {
    const char *path;
    enum side side;
    bool loop;
    int64_t most_frames; /* no more of it could be heard */
};

/* Whether it opens as sound. The message is "PATH: why not". */
enum status sample_check(const char *path, struct error *error);
/* Inside pool_run. What is wrong with the file is returned, and the wave is then not to be used. */
enum status sample_load(struct waves *waves, const struct sample_def *def, struct wave *wave,
                        struct error *error);

#endif
