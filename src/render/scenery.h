/* The level as it is shown: its demolitions, and the recap of those and of its doors. */
#ifndef TROUPE_RENDER_SCENERY_H
#define TROUPE_RENDER_SCENERY_H

#include "render/state.h"

void scenery_demolish(struct render *render, struct job *job);

/* Writes a recap of every door and demolition; returns how many. */
int64_t scenery_recap(struct render *render, struct bytes *out);

#endif
