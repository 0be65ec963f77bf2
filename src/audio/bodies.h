/* Character audio: the frames of every actor that has a character, in order of time. */
#ifndef TROUPE_AUDIO_BODIES_H
#define TROUPE_AUDIO_BODIES_H

#include "audio/effect_state.h"
#include "state/world_state.h"

struct bodies;

/* All three are for use inside pool_run. The caller keeps the shown up to date. */
struct bodies *bodies_create(struct pool *pool, const struct content *content, uint64_t seed,
                             const struct world_state *shown, struct character_sink sink);
/* Runs the frames before that time. */
void bodies_run_until(struct bodies *bodies, int64_t time_us);
/* The frames before the cue's time must have been run. */
void bodies_obey(struct bodies *bodies, const struct cue *cue);

#endif
