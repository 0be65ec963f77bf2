/* Writing a 16-bit stereo WAV to a stream that can seek. */
#ifndef TROUPE_APPS_MIXER_WAV_H
#define TROUPE_APPS_MIXER_WAV_H

#include "apps/mixer/limiter.h"
#include "base/error.h"

#include <sndfile.h>
#include <stdio.h>

/* What the 32 bits of a WAV's size allow. */
#define WAV_MOST_FRAMES ((INT64_C(1) << 30) - 1024)

/* Set the first two, and zero the rest. */
struct wav {
    FILE *stream;
    const char *name;
    SNDFILE *file;
    sf_count_t at, size;
    int failure; /* an errno */
};

enum status wav_open(struct wav *wav, int rate, struct error *error);
/* At most a block, within -1 to 1. */
enum status wav_write(struct wav *wav, const struct stereo *frames, size_t count,
                      struct error *error);
/* Takes how the work went, and returns the failure to write or else that. */
enum status wav_close(struct wav *wav, enum status status, struct error *error);

#endif
