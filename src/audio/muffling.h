/* How much of the level stands between a sound and the listener. */
#ifndef TROUPE_AUDIO_MUFFLING_H
#define TROUPE_AUDIO_MUFFLING_H

#include "acoustics/hearing.h"
#include "audio/gain.h"

/* Towards the last point of a way that is not straight above or below the ears at its end. */
struct maybe_int muffling_direction(struct points points);

/* Sets a cue's obstruction, occlusion and muffling from a way that was found. */
void muffling_along(const struct world *world, const struct hearing_way *way,
                    struct audio_cue *cue);

/* Makes a muffling cue of one that has the ears in `at`. `hearing` is of that world. If the sound
 * is audible, `way` is how it comes, until `hearing` is next asked. */
enum status muffling_measure(const struct world *world, struct hearing *hearing,
                             struct point source, struct one_off played, struct audio_cue *cue,
                             struct hearing_way *way, struct error *error);

#endif
