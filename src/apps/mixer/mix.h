/* Rendering what a recording's listener heard. */
#ifndef TROUPE_APPS_MIXER_MIX_H
#define TROUPE_APPS_MIXER_MIX_H

#include "acoustics/hearing.h"
#include "content/content.h"
#include "log/log.h"

#include <stdio.h>

enum { MIX_LEAST_RATE = 8000, MIX_MOST_RATE = 192000 };

struct mix_def {
    struct log_reader *reader;
    FILE *stream;     /* at its start; it must be able to seek */
    const char *name; /* its path, or else words for it */
    int rate;
    int64_t from_us;
    struct maybe_int to_us;
    int64_t gain_mdb;     /* thousandths of a decibel */
    bool dry;             /* no reflection or tail */
    const char *listener; /* or NULL for the scenario's, or else its first actor */
    const char *samples;  /* what stands for the scenario's folder, or NULL */
    /* Each is NULL, or names of sounds and entities with commas between. */
    const char *solo, *mute;
    struct sector_source sectors;
    /* Either may be NULL. */
    void (*warn)(void *context, const char *message);
    void (*progress)(void *context, int64_t at_us, int64_t end_us);
    void *context;
};

struct mix_result {
    char listener[256];
    int64_t frames;
    double peak_db;            /* -INFINITY for silence */
    double limited_db;         /* the most that the limiter took off */
    int64_t played, dropped;   /* one-off sounds */
    size_t samples, stand_ins; /* sounds played from files, and as placeholders */
};

/* With STATUS_DAMAGED, and any frames, the WAV is whole as far as the recording was. */
enum status mix_render(const struct mix_def *def, struct mix_result *result, struct error *error);
/* Whether a sound's `file` opens as sound, given its scenario's path. */
enum status mix_check_sample(const char *scenario, const char *file, struct error *error);

#endif
