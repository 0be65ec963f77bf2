/* The ambient soundscape: how loud each hum and the bed are at the listener's ears, and captions.
 * Everything here but soundscape_release runs inside pool_run. */
#ifndef TROUPE_AUDIO_SOUNDSCAPE_H
#define TROUPE_AUDIO_SOUNDSCAPE_H

#include "acoustics/hearing.h"
#include "audio/gain.h"
#include "state/world_state.h"

struct soundscape;

/* All of it must outlive the soundscape. The content must have a listener. */
struct soundscape_def {
    struct pool *pool;
    const struct content *content;
    const struct world_state *shown;
    const struct world *world;
    struct hearing *hearing;
    struct bytes *out;
};

struct soundscape *soundscape_create(const struct soundscape_def *def);
/* What is not the pool's. It takes NULL. */
void soundscape_release(struct soundscape *scape);

/* Takes every cue, once the shown and the hearing's world have. */
void soundscape_obey(struct soundscape *scape, const struct cue *cue,
                     const struct entity_state *changed);
/* Tells of a one-off that is audible. `moment` has the time, the listener, its ears, the operation
 * and the source. */
void soundscape_caption(struct soundscape *scape, const struct audio_cue *moment,
                        struct one_off played, int64_t gain, const struct hearing_way *way);
/* Once a tick. */
void soundscape_step(struct soundscape *scape, int64_t now_us);

#endif
