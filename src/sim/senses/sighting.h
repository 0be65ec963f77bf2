/* Sightings: a row for each pair of which one has the other in sight, and what follows from the
 * coming and going of one. */
#ifndef TROUPE_SIM_SENSES_SIGHTING_H
#define TROUPE_SIM_SENSES_SIGHTING_H

#include "sim/state/state.h"

/* From the eye to the point that it looks at. */
struct sight_line {
    struct point ends[2];
};

void sighting_begin(struct sim *sim, struct entity *watcher, struct entity *target,
                    const struct sight_line *line);
/* Ends the watcher's `index`th. There is a line only if something has come to block it. */
void sighting_end(struct sim *sim, struct entity *watcher, size_t index,
                  const struct sight_line *line);
/* Ends all that an entity has a part in, as it is removed. */
void sightings_forget(struct sim *sim, struct entity *entity);

void sighting_adopt(struct sim *sim, struct row *row);

#endif
