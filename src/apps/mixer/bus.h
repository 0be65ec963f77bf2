/* What is playing, summed a block at a time. All of it runs inside pool_run. */
#ifndef TROUPE_APPS_MIXER_BUS_H
#define TROUPE_APPS_MIXER_BUS_H

#include "apps/mixer/lowpass.h"
#include "apps/mixer/reverb.h"
#include "base/map.h"

enum { BUS_MOST_SHOTS = 256 };

/* A wave that is playing. */
struct strip {
    struct link link;
    const struct wave *wave;
    int64_t start; /* the mix's frame at which the wave begins */
    int64_t stop;  /* the frame at which a one-off fades out early; or 0 */
    bool loop;
    struct maybe_int direction; /* in the world; without one, it stays at `pan` */
    struct stereo pan;
    float gain, wanted, step; /* it moves to what is wanted by a step a block */
    float send;               /* into the room */
    float muffling, wanted_muffling;
    bool leaving; /* it goes once it is silent */
    /* The desk's own: */
    bool begun;
    struct dull dull;
    float lift; /* a loop's level is its cue's, so it gets back what the low-pass takes */
    struct dull_lifts *lifts;
};

struct bus {
    struct waves *waves;
    struct list loops, shots;
    struct map lifts;  /* by the wave's address */
    size_t shot_count; /* that are not leaving */
    int64_t dropped;
    int64_t frame; /* of the next block */
    int64_t facing;
    struct audio_cue space; /* only its numbers */
    bool dry;
    struct room room;
};

/* Returns the desk's copy. A loop lasts until it is told to leave. With too many one-offs the
 * quietest is dropped, so the copy of one is not to be kept. */
struct strip *bus_add(struct bus *bus, struct strip strip);
void bus_fade(const struct bus *bus, struct strip *strip, float gain, int64_t over_us);
void bus_play(struct bus *bus, struct stereo block[LIMITER_BLOCK]);
/* Moves on by a block without making it. */
void bus_skip(struct bus *bus);
/* Whether nothing but loops can be heard. */
bool bus_is_quiet(const struct bus *bus);

#endif
