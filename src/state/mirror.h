/* The world as a client has it that has obeyed every cue so far: what one that joins late is told.
 * It is made from the cues alone, so the two cannot disagree. All of it runs inside pool_run. */
#ifndef TROUPE_STATE_MIRROR_H
#define TROUPE_STATE_MIRROR_H

#include "runtime/live/live.h"
#include "state/tracker.h"

/* Set the tracker's pool, and zero the rest. */
struct mirror {
    struct tracker tracker;
    struct map by_name, doors_by_name;
    struct list likenesses;
    VEC(struct cue *) doors;
    VEC(struct cue) demolitions;
    VEC(struct audio_cue) ambience;
};

void mirror_obey(struct mirror *mirror, const struct live_cue *cue);
/* What these two give is in the arena, or lasts until the next cue. */
void mirror_describe(struct mirror *mirror, struct arena *arena, struct live_state *state);
/* False if there is no such entity. */
bool mirror_describe_entity(struct mirror *mirror, const char *name, int64_t now_us,
                            struct arena *arena, struct live_entity *entity);

#endif
