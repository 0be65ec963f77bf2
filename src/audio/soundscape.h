/* The soundscape: how loud each looping sound is at the listener's ears, and captions. A loop is an
 * entity's `hum`, or the background `bed`. audio.c uses it. Call everything but soundscape_release
 * inside pool_run. */
#ifndef TROUPE_AUDIO_SOUNDSCAPE_H
#define TROUPE_AUDIO_SOUNDSCAPE_H

#include "acoustics/hearing.h"
#include "audio/gain.h"
#include "state/world_state.h"

struct soundscape;

/* All that it points to must outlive the soundscape. The content must have a listener. */
struct soundscape_def {
    struct pool *pool;
    const struct content *content;
    const struct world_state *shown;
    const struct world *world;
    struct hearing *hearing;
    struct bytes *out;
};

struct soundscape *soundscape_create(const struct soundscape_def *def);
/* Frees what is not in the pool. NULL is allowed. */
void soundscape_release(struct soundscape *scape);

/* Applies a cue, after `shown` and `world` have applied it. `changed` is the entity that the cue
 * changed, or NULL. */
void soundscape_apply_cue(struct soundscape *scape, const struct cue *cue,
                          const struct entity_state *changed);
/* Writes the caption of an audible one-off sound. `moment` has the time, the listener, its ears,
 * the operation and the source. */
void soundscape_caption(struct soundscape *scape, const struct audio_cue *moment,
                        struct one_off played, int64_t gain, const struct hearing_way *way);
/* Writes the cues for whatever has changed. Call it once a tick. */
void soundscape_step(struct soundscape *scape, int64_t now_us);

#endif
