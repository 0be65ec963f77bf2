/* What the space around the listener adds: a first reflection, and a tail. */
#ifndef TROUPE_APPS_MIXER_REVERB_H
#define TROUPE_APPS_MIXER_REVERB_H

#include "apps/mixer/limiter.h"
#include "base/pool.h"
#include "record/audio_cue.h"

enum { ROOM_LINES = 8 };

struct delay_line {
    float *frames;
    size_t length, at;
    float dull;     /* the state of its low-pass */
    float feedback; /* now */
};

struct reflection {
    size_t delay; /* frames */
    struct stereo gain;
};

struct room {
    int rate;
    struct delay_line past, lines[ROOM_LINES];
    struct reflection reflection;
    float wet;
    size_t quiet_frames; /* since a one-off went in */
};

struct room_shape {
    enum reverb_tail tail;
    struct maybe_int delay_us;
    struct stereo pan; /* towards the reflection */
};

/* Loops get the tail alone: one echo of a steady sound would only change its level. */
struct room_sends {
    float shots[LIMITER_BLOCK], loops[LIMITER_BLOCK];
};

/* Inside pool_run. */
void room_start(struct room *room, struct pool *pool, int rate);
/* Adds the room's answer, moving smoothly to the shape. */
void room_pass(struct room *room, const struct room_shape *shape, const struct room_sends *sends,
               struct stereo block[LIMITER_BLOCK]);
bool room_is_quiet(const struct room *room, enum reverb_tail tail);

#endif
