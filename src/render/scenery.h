/* Doors and walls as they are shown. */
#ifndef TROUPE_RENDER_SCENERY_H
#define TROUPE_RENDER_SCENERY_H

#include "render/state.h"

void scenery_set_door(struct render *render, struct job *job);
/* Undoes what a withdrawn operation did to a door, if it still stands. */
void scenery_restore(struct render *render, const struct op *restore, const struct op *stop);
void scenery_demolish(struct render *render, struct job *job);

/* Writes a recap of every door and demolition; returns how many. */
int64_t scenery_recap(struct render *render, struct bytes *out);
/* Whether the door is as the cue has it. */
bool scenery_has_door(struct render *render, const struct cue *cue);

#endif
