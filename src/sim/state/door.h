/* Doors and demolition: their rows, the world that follows from those, and walkers opening doors.
 */
#ifndef TROUPE_SIM_STATE_DOOR_H
#define TROUPE_SIM_STATE_DOOR_H

#include "sim/state/state.h"

static inline const struct door_fields *door_state(const struct entity *door) {
    return door->door->fields;
}

void doors_populate(struct sim *sim);
void door_adopt(struct sim *sim, struct row *row);
void demolition_adopt(struct sim *sim, struct row *row);

/* Gives a route that is about to be emitted an event for each door on its course, open or not. */
void doors_find(struct sim *sim, const struct course *course, struct op *route);
/* Sets a timer for each of those, once it has been. */
void doors_expect(struct sim *sim, const struct op *route);
/* The route has ended, or been stopped. */
void doors_forget(struct sim *sim, int64_t route);
void door_reach(struct sim *sim, const struct entity *door, struct timer_fields *effect);

#endif
