/* Looking at the renderer, which changes nothing in it: dumps, scenes, and the closing check. */
#ifndef TROUPE_RENDER_OBSERVE_H
#define TROUPE_RENDER_OBSERVE_H

#include "render/state.h"

/* A dump that nobody asked for lists at most this many entries: those that matter. */
enum { OBSERVE_BRIEF_ENTRIES = 1000 };

void observe_dump(struct render *render, const char *reason, bool brief,
                  const struct shown_entity *subject);
/* Has the queue dumped for an episode that is beginning, at most once a second. */
void observe_episode(struct render *render, const struct shown_entity *figure);
void observe_scene(struct render *render);
/* Fails the pool unless the queue is empty and the figures are as the simulation expects. */
void observe_ending(struct render *render, struct span expected);

#endif
