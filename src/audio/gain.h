/* How loud a sound is at the listener's ears. The mix plays, and captions tell of, just what this
 * calls audible. A gain multiplies the amplitude of the sound's own sample. */
#ifndef TROUPE_AUDIO_GAIN_H
#define TROUPE_AUDIO_GAIN_H

#include "content/content.h"
#include "record/audio_cue.h"
#include "record/character_cue.h"

enum { GAIN_ONE = 1000000, GAIN_LEAST_AUDIBLE = GAIN_ONE / 1000 /* -60 dB */ };

/* A sound that plays once. */
struct one_off {
    const struct sound *sound;
    int64_t strength; /* of GAIN_ONE: how hard it was played */
    bool routine;     /* a step, a breath, a splash or a rustle, which a body makes all the time */
};

/* With no cue, it is a `sound` cue's. */
struct one_off gain_one_off(const struct sound *sound, const struct character_cue *cue);
/* How it fades along its way. Without radii, `max_mm` is where it stops being audible. */
struct spread gain_spread(struct one_off played);

/* The longest way round that counts as nearby, and is cheap to find. */
int64_t gain_nearby_mm(struct one_off played);
/* Whether it carries round corners only nearby. A crowd makes too many sounds to trace further. */
bool gain_stays_nearby(struct one_off played);

/* Each is 0 if the sound is not audible. The first takes its muffling cue. */
int64_t gain_of_one_off(struct one_off played, const struct audio_cue *muffling);
int64_t gain_of_loop(int64_t level, int64_t volume);

#endif
