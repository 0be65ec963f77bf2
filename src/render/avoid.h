/* Local avoidance. It is cosmetic: it only ever delays a walk, which still ends where it was to. */
#ifndef TROUPE_RENDER_AVOID_H
#define TROUPE_RENDER_AVOID_H

#include "render/state.h"

/* Once a tick: each walker that is about to bump into another steps aside or waits. */
void avoid_step(struct render *render);

#endif
