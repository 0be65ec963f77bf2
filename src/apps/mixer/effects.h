/* The mixer's effects: a limiter, a low-pass filter and a reverb. Each works on blocks of
 * MIX_BLOCK frames. */
#pragma once

#include "apps/mixer/wave.h"
#include "record/cue.h"

enum { MIX_BLOCK = 256, LIMITER_DELAY = MIX_BLOCK };
#define LIMITER_CEILING 0.891F /* -1 dB */

struct stereo {
    float left, right;
};

/* A stereo look-ahead limiter, which neither clips nor clicks. While nothing exceeds the ceiling,
 * it only delays the signal. */
struct limiter {
    struct stereo held[MIX_BLOCK];
    float held_headroom; /* the highest gain at which `held` stays under the ceiling */
    float gain;          /* the gain at the start of `held`; never above `held_headroom` */
    float release;       /* the share of the distance back to 1 that is covered in one block */
    float least_gain;
};

void limiter_start(struct limiter *limiter, int rate);
/* Replaces the block with the previous one, limited. */
void limiter_pass(struct limiter *limiter, struct stereo block[MIX_BLOCK]);

/* ---- The low-pass filter muffles a sound, and its make-up gain restores a loop's power
 * (lowpass.c). Call inside pool_run. */

enum {
    LOWPASS_STEPS = 10,
    LOWPASS_MEASURED_S = 8, /* the seconds of a wave, from its start, whose power is measured */
};

/* Two one-pole filters in series. */
struct lowpass {
    float hold; /* the share of its previous output that each pole keeps */
    float low[2];
};

/* A wave's make-up gains at even steps of muffling. Each is 0 until it is first needed. */
struct makeup_gains {
    float at[LOWPASS_STEPS + 1];
};

/* Returns a filter for a muffling from 0 to 1. */
struct lowpass lowpass_begin(float muffling, int rate);
/* Filters a block in place, moving to the new muffling across it. */
void lowpass_filter(struct lowpass *filter, float muffling, int rate, float frames[MIX_BLOCK]);
/* Returns the gain that restores a wave's power at this muffling. */
float lowpass_makeup(struct waves *waves, const struct wave *wave, struct makeup_gains *makeups,
                     float muffling);

/* ---- The reverb adds the listener's surroundings: one early reflection, and a tail (reverb.c). */

enum { REVERB_LINES = 8 };

struct delay_line {
    float *frames;
    size_t length, at;
    float damped;   /* the state of its damping filter */
    float feedback; /* the current feedback gain */
};

struct reflection {
    size_t delay; /* frames */
    struct stereo gain;
};

struct reverb {
    int rate;
    struct delay_line pre_delay, lines[REVERB_LINES];
    struct reflection reflection;
    float wet;
    size_t quiet_frames; /* frames since a one-shot was last sent in */
};

struct reverb_shape {
    enum reverb_tail tail;
    struct maybe_int delay_us;
    struct stereo pan; /* the direction of the reflection */
};

/* Loops get only the tail: one echo of a steady sound would only change its level. */
struct reverb_sends {
    float shots[MIX_BLOCK], loops[MIX_BLOCK];
};

/* Call inside pool_run. */
void reverb_start(struct reverb *reverb, struct pool *pool, int rate);
/* Adds the reverb to the block, moving smoothly to the new shape. */
void reverb_pass(struct reverb *reverb, const struct reverb_shape *shape,
                 const struct reverb_sends *sends, struct stereo block[MIX_BLOCK]);
bool reverb_is_quiet(const struct reverb *reverb, enum reverb_tail tail);
