/* nearby.c: a spatial index of the actors. It is updated only when queried, so walkers cost nothing
 * in a tick with no noise, and standing actors never cost anything. */
#ifndef TROUPE_SIM_SENSES_NEARBY_H
#define TROUPE_SIM_SENSES_NEARBY_H

#include "sim/state/state.h"

struct entities {
    struct entity **items;
    size_t count;
};

/* Call when an entity is placed, or its route or parent changes. */
void nearby_moved(struct sim *sim, struct entity *entity);
void nearby_forget(struct sim *sim, struct entity *entity);

/* Returns the living actors within a distance, sorted by `order`, in scratch memory. */
struct entities nearby_actors(struct sim *sim, struct point centre, int64_t radius_mm);

void entities_sort(struct entities entities);

#endif
