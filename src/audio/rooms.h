/* The reverb tail of the room that a point is in. It is measured once for the whole room, with
 * every door shut, so it does not depend on where the listener stands or has been. */
#ifndef TROUPE_AUDIO_ROOMS_H
#define TROUPE_AUDIO_ROOMS_H

#include "content/content.h"
#include "record/audio_cue.h"
#include "world/overlay.h"

struct rooms;

/* `world` is the content's, as the listener has it. Both must outlive the rooms. */
enum status rooms_create(const struct content *content, const struct world *world,
                         struct rooms **rooms, struct error *error);
void rooms_destroy(struct rooms *rooms);
/* It must be told of each demolition in that world. */
enum status rooms_demolish(struct rooms *rooms, struct demolition demolition, struct error *error);

/* TAIL_NONE where there is no room: on open ground, in a crevice, or high under the sky. */
enum status rooms_tail_at(struct rooms *rooms, struct point ear, enum reverb_tail *tail,
                          struct error *error);

#endif
