/* How loud a sound is at the listener's ears. Captions, the mixer and the sound map all use these
 * formulas, so they agree on what is audible. A gain multiplies the amplitude of the sound's
 * sample. */
#pragma once

#include "content/content.h"

enum { GAIN_ONE = 1000000, GAIN_LEAST_AUDIBLE = GAIN_ONE / 1000 /* -60 dB */ };

/* A sound that plays once. */
struct one_off {
    const struct sound *sound;
    int64_t strength; /* how hard it was played, where GAIN_ONE is full strength */
    bool routine;     /* a step, a breath, a splash or a rustle, which a body makes all the time */
};

/* Describes a sound that a character's cue played. `cue` is NULL for a `sound` cue. */
struct one_off gain_one_off(const struct sound *sound, const struct character_cue *cue);
/* Returns how the sound fades with distance. If the sound has no radii, `max_mm` is where it stops
 * being audible. */
struct spread gain_spread(struct one_off played);

/* Returns the longest path that counts as nearby, and so is cheap to find. */
int64_t gain_nearby_mm(struct one_off played);
/* Returns whether the sound goes round corners only nearby. A crowd makes too many routine sounds
 * to trace them further. */
bool gain_stays_nearby(struct one_off played);

/* Each returns a gain, or 0 if the sound is not audible. */
int64_t gain_of_one_off(struct one_off played, const struct audio_cue *muffling);
int64_t gain_of_loop(int64_t level, int64_t volume);
