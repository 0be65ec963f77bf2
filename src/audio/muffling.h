/* Muffling: how much of the level's geometry stands between a sound and the listener. Private to
 * src/audio/. */
#ifndef TROUPE_AUDIO_MUFFLING_H
#define TROUPE_AUDIO_MUFFLING_H

#include "acoustics/hearing.h"
#include "audio/gain.h"

/* Returns the heading from the ears, at the end of a path, to the path's last point that is not
 * straight above or below them. */
struct maybe_int muffling_direction(struct points points);

/* Sets a cue's obstruction, occlusion and muffling from a path that has been found. */
void muffling_along(const struct world *world, const struct hearing_way *way,
                    struct audio_cue *cue);

/* Fills in a muffling cue, whose `at` must be the ears. `hearing` must be of `world`. If the sound
 * is audible, `way` is its path, which lasts until the next query of `hearing`. */
enum status muffling_measure(const struct world *world, struct hearing *hearing,
                             struct point source, struct one_off played, struct audio_cue *cue,
                             struct hearing_way *way, struct error *error);

#endif
