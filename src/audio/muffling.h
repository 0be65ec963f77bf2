/* How much of the level stands between a sound and the listener. */
#ifndef TROUPE_AUDIO_MUFFLING_H
#define TROUPE_AUDIO_MUFFLING_H

#include "acoustics/hearing.h"
#include "record/audio_cue.h"

/* A way round is looked for this far, or as far as the sound's noise if that is further. */
enum { MUFFLING_REACH_MM = 50000 };

/* Towards the last point of a way that is not straight above or below the ears at its end. */
struct maybe_int muffling_direction(struct points points);

/* Sets a cue's obstruction, occlusion and muffling from a way that was found. */
void muffling_along(const struct world *world, const struct hearing_way *way,
                    struct audio_cue *cue);

/* Makes a muffling cue of one that has the ears in `at`. `hearing` is of that world. */
enum status muffling_measure(const struct world *world, struct hearing *hearing,
                             struct point source, int64_t noise_mm, struct audio_cue *cue,
                             struct error *error);

#endif
