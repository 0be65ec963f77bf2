/* sighting.c: a sighting is a row that says that a watcher has a target in sight. Its beginning and
 * end each emit an operation, raise a hook, and may start a reaction. */
#ifndef TROUPE_SIM_SENSES_SIGHTING_H
#define TROUPE_SIM_SENSES_SIGHTING_H

#include "sim/state/state.h"

/* From the eye to the point that it looks at. */
struct sight_line {
    struct point ends[2];
};

void sighting_begin(struct sim *sim, struct entity *watcher, struct entity *target,
                    const struct sight_line *line);
/* Ends the watcher's sighting at `index`. `line` is NULL unless something now blocks the line of
 * sight. */
void sighting_end(struct sim *sim, struct entity *watcher, size_t index,
                  const struct sight_line *line);
/* Ends all sightings by and of an entity that is being removed. */
void sightings_forget(struct sim *sim, struct entity *entity);

void sighting_adopt(struct sim *sim, struct row *row);

#endif
