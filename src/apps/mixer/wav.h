/* Writes a 16-bit stereo WAV to a seekable stream. */
#pragma once

#include "apps/mixer/effects.h"

#include <sndfile.h>

/* A WAV's size field has 32 bits. */
#define WAV_MOST_FRAMES ((INT64_C(1) << 30) - 1024)

/* Initialise `stream` and `name`; the other members start as zero. */
struct wav {
    FILE *stream;
    const char *name;
    SNDFILE *file;
    sf_count_t at, size;
    int failure; /* errno of the first failure */
};

enum status wav_open(struct wav *wav, int rate, struct error *error);
/* Writes at most MIX_BLOCK frames, with values from -1 to 1. */
enum status wav_write(struct wav *wav, const struct stereo *frames, size_t count,
                      struct error *error);
/* Finishes the file. Returns the write error if there was one, and otherwise `status`. */
enum status wav_close(struct wav *wav, enum status status, struct error *error);
