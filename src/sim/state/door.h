/* Doors and demolitions: keeps the world in step with their rows, and lets walkers open doors. The
 * steps are in sim/steps/door.c. */
#pragma once

#include "sim/state/state.h"

static inline const struct door_fields *door_state(const struct entity *door) {
    return door->door->fields;
}

/* Adds a row for each of the scenario's doors. */
void doors_populate(struct sim *sim);
/* These two apply a new, changed or restored row to the world. */
void door_adopt(struct sim *sim, struct row *row);
void demolition_adopt(struct sim *sim, struct row *row);

/* Before a route is emitted, gives it an event for each door on its course, open or closed. */
void doors_find(struct sim *sim, const struct course *course, struct op *route);
/* Sets a timer for each of those events, once the route has been emitted. */
void doors_expect(struct sim *sim, const struct op *route);
/* Removes those timers, because the route has ended or been stopped. */
void doors_forget(struct sim *sim, int64_t route);
/* Opens the door for a walker who has reached it, if it is closed and not locked. */
void door_reach(struct sim *sim, const struct entity *door, struct timer_fields *effect);
