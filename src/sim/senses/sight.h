/* Sight: who can see whom. Watchers look as a tick begins, and only while something is changing.
 *
 * The state is the rows of sighting.h, and the tick until which looks go on. All else here spares
 * work whose result is known, so a restored simulation, which knows nothing, decides the same. */
#ifndef TROUPE_SIM_SENSES_SIGHT_H
#define TROUPE_SIM_SENSES_SIGHT_H

#include "sim/state/state.h"

/* Whether the watcher's range, cone and line take the other in at this instant, whether or not it
 * is looking for it. False if it has no sight, or either is not there. */
bool sight_can_see(const struct sim *sim, const struct entity *watcher, const struct entity *other);

/* A count that rises whenever something happens that could change a view. */
int64_t sight_stirs(const struct sim *sim);
/* Each takes that count as the tick began. The first has those look whose turn it is; the second,
 * as the tick ends, gives every watcher a turn after the last change. */
void sight_look(struct sim *sim, int64_t stirs);
void sight_keep_looking(struct sim *sim, int64_t stirs);

static inline bool sight_has_looks_left(const struct sim *sim) {
    return sim->summary.ticks < sim->counts->looks_until;
}

#endif
