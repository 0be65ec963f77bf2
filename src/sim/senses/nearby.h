/* A spatial index of the actors. It does its work when it is asked, so walkers cost nothing in a
 * tick with no noise, and standing actors nothing at all. */
#ifndef TROUPE_SIM_SENSES_NEARBY_H
#define TROUPE_SIM_SENSES_NEARBY_H

#include "sim/state/state.h"

struct entities {
    struct entity **items;
    size_t count;
};

/* Call when an entity is put somewhere, or its route or parent changes. */
void nearby_moved(struct sim *sim, struct entity *entity);
void nearby_forget(struct sim *sim, struct entity *entity);

/* The living actors within that distance, by their order, in scratch memory. */
struct entities nearby_actors(struct sim *sim, struct point centre, int64_t radius_mm);

void entities_sort(struct entities entities);

#endif
