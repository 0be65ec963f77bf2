/* The mixing bus: sums the playing voices, one block at a time. Call inside pool_run. */
#pragma once

#include "apps/mixer/effects.h"
#include "base/map.h"

enum { BUS_MOST_SHOTS = 256 };

/* A wave that is playing. */
struct bus_voice {
    struct link link;
    const struct wave *wave;
    int64_t start; /* the frame of the mix at which the wave begins */
    int64_t stop;  /* the frame at which a one-shot fades out early, or 0 */
    bool loop;
    struct maybe_int direction; /* a facing in the world; if unset, `pan` stays as it is */
    struct stereo pan;
    float gain, wanted, step; /* `gain` moves towards `wanted` by `step` in each block */
    float send;               /* the level sent to the reverb */
    float muffling, wanted_muffling;
    bool leaving; /* remove it once it is silent */
    /* Private to bus.c: */
    bool begun;
    struct lowpass filter;
    float makeup; /* make-up gain: a cue sets a loop's level, so the low-pass must not reduce it */
    struct makeup_gains *makeups;
};

struct bus {
    struct waves *waves;
    struct list loops, shots;
    struct map makeups; /* by the wave's address */
    size_t shot_count;  /* one-shots that are not leaving */
    int64_t dropped;
    int64_t frame; /* the first frame of the next block */
    int64_t facing;
    struct audio_cue space; /* the latest AUDIO_SPACE cue; its texts are not kept */
    bool dry;
    struct reverb reverb;
};

/* Starts a voice. For a loop, returns the bus's copy, which lasts until `leaving` is set. For a
 * one-shot, returns NULL: when there are too many, the quietest is dropped. */
struct bus_voice *bus_add(struct bus *bus, struct bus_voice voice);
void bus_fade(const struct bus *bus, struct bus_voice *voice, float gain, int64_t over_us);
void bus_play(struct bus *bus, struct stereo block[MIX_BLOCK]);
/* Advances by one block without rendering it. */
void bus_skip(struct bus *bus);
/* Returns whether only loops can still be heard. */
bool bus_is_quiet(const struct bus *bus);
