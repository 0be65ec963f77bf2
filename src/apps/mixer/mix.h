/* The offline mixer behind `troupe mix`: renders what a recording's listener heard to a WAV
 * file. */
#pragma once

#include "acoustics/hearing.h"
#include "content/content.h"
#include "log/log.h"

#include <stdio.h>

enum { MIX_LEAST_RATE = 8000, MIX_MOST_RATE = 192000 };

struct mix_def {
    struct log_reader *reader;
    FILE *stream;     /* positioned at its start; must be seekable */
    const char *name; /* the stream's path, or a description for messages */
    int rate;
    int64_t from_us; /* the mix begins no earlier than the recording does */
    struct maybe_int to_us;
    int64_t gain_mdb;     /* thousandths of a decibel */
    bool dry;             /* no reverb */
    const char *listener; /* NULL for the scenario's listener, or else its first actor */
    const char *samples;  /* replaces the scenario's folder in sample paths; or NULL */
    /* Comma-separated names of sounds and entities, or NULL. */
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
    double limited_db;         /* the limiter's greatest gain reduction */
    int64_t played, dropped;   /* one-shot sounds */
    size_t samples, stand_ins; /* sounds played from files, and as placeholders */
};

/* Writes the WAV. If the result is STATUS_DAMAGED and there are any frames, the WAV is valid up to
 * the damage in the recording. */
enum status mix_render(const struct mix_def *def, struct mix_result *result, struct error *error);
/* Checks that a sound's `file` can be opened as audio, given the scenario's path. */
enum status mix_check_sample(const char *scenario, const char *file, struct error *error);
