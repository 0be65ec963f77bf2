/* Read-only views of the renderer: queue dumps, scenes, and the final check. */
#pragma once

#include "render/state.h"

/* An automatic dump lists at most this many entries, chosen for relevance. */
enum { OBSERVE_BRIEF_ENTRIES = 1000 };

void observe_dump(struct render *render, const char *reason, bool brief,
                  const struct shown_entity *subject);
/* Schedules a dump of the queue for an episode that is beginning, at most once a second. */
void observe_episode(struct render *render, const struct shown_entity *entity);
void observe_scene(struct render *render);
/* Fails the pool unless the queue is empty and the entities are as the simulation expects. */
void observe_ending(struct render *render, struct span expected);
