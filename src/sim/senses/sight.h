/* Sight: who can see whom. Watchers look at the start of a tick, and only while something is
 * changing.
 *
 * The only state is the sighting rows, and the tick until which looks continue. Everything else is
 * a cache, so a restored simulation, which has none, makes the same decisions. */
#pragma once

#include "sim/state/state.h"

/* Returns whether the other is in the watcher's range, cone and line of sight at this instant, even
 * if the watcher is not looking for it. False if the watcher has no sight, or either does not
 * exist. */
bool sight_can_see(const struct sim *sim, const struct entity *watcher, const struct entity *other);

/* Returns a counter that rises whenever something happens that could change a view. */
int64_t sight_change_count(const struct sim *sim);
/* Both take that counter's value from the start of the tick. sight_look runs the watchers whose
 * turn it is. sight_keep_looking, at the end of the tick, makes sure that every watcher gets a turn
 * after the last change. */
void sight_look(struct sim *sim, int64_t changes);
void sight_keep_looking(struct sim *sim, int64_t changes);

static inline bool sight_has_looks_left(const struct sim *sim) {
    return sim->summary.ticks < sim->counts->looks_until;
}

/* ---- sighting.c: a sighting is a row that says that a watcher has a target in sight. Its
 * beginning and end each emit an operation, raise a hook, and may start a reaction. */

/* From the eye to the point that it looks at. */
struct sight_line {
    struct point ends[2];
};

/* Returns a `see` operation with only the target's distance and angle at this instant. */
struct op sighting_measure(const struct sim *sim, const struct entity *watcher,
                           const struct entity *target);
void sighting_begin(struct sim *sim, struct entity *watcher, struct entity *target,
                    const struct sight_line *line);
/* Ends the watcher's sighting at `index`. `line` is NULL unless something now blocks the line of
 * sight. */
void sighting_end(struct sim *sim, struct entity *watcher, size_t index,
                  const struct sight_line *line);
/* Ends all sightings by and of an entity that is being removed. */
void sightings_forget(struct sim *sim, struct entity *entity);

void sighting_adopt(struct sim *sim, struct row *row);
