/* The reverb tail of the room that a point is in, for `space` cues. A tail is measured once for the
 * whole room, with every door shut, so it does not depend on where the listener stands or has been.
 */
#ifndef TROUPE_AUDIO_ROOMS_H
#define TROUPE_AUDIO_ROOMS_H

#include "content/content.h"
#include "record/audio_cue.h"
#include "world/overlay.h"

struct rooms;

/* Creates the rooms of `world`, which is the level as the listener has it. `content` and `world`
 * must outlive the rooms. */
enum status rooms_create(const struct content *content, const struct world *world,
                         struct rooms **rooms, struct error *error);
void rooms_destroy(struct rooms *rooms);
/* Updates the rooms. Call it for each demolition in the world. */
enum status rooms_demolish(struct rooms *rooms, struct demolition demolition, struct error *error);

/* Gets the tail at a point. It is TAIL_NONE where there is no room: on open ground, in a crevice,
 * or high above a floor with no roof. */
enum status rooms_tail_at(struct rooms *rooms, struct point ear, enum reverb_tail *tail,
                          struct error *error);

#endif
