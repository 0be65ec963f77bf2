/* Sight: who can see whom. Watchers look at the start of a tick, and only while something is
 * changing.
 *
 * The only state is the sighting rows, and the tick until which looks continue. Everything else is
 * a cache, so a restored simulation, which has none, makes the same decisions. */
#ifndef TROUPE_SIM_SENSES_SIGHT_H
#define TROUPE_SIM_SENSES_SIGHT_H

#include "sim/state/state.h"

/* Returns whether the other is in the watcher's range, cone and line of sight at this instant, even
 * if the watcher is not looking for it. False if the watcher has no sight, or either does not
 * exist. */
bool sight_can_see(const struct sim *sim, const struct entity *watcher, const struct entity *other);

/* Returns a counter that rises whenever something happens that could change a view. */
int64_t sight_stirs(const struct sim *sim);
/* Both take that counter's value from the start of the tick. sight_look runs the watchers whose
 * turn it is. sight_keep_looking, at the end of the tick, makes sure that every watcher gets a turn
 * after the last change. */
void sight_look(struct sim *sim, int64_t changes);
void sight_keep_looking(struct sim *sim, int64_t changes);

static inline bool sight_has_looks_left(const struct sim *sim) {
    return sim->summary.ticks < sim->counts->looks_until;
}

#endif
