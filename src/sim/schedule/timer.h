/* Timers: things that have been decided but happen later. Each is a row of the state. */
#ifndef TROUPE_SIM_SCHEDULE_TIMER_H
#define TROUPE_SIM_SCHEDULE_TIMER_H

#include "sim/state/state.h"

/* `entity` is the entity that the timer concerns, or NULL. */
void timer_add(struct sim *sim, struct entity *entity, const struct timer_fields *fields);
/* Removes a timer from every index, but keeps its fields until timer_remove. */
void timer_disarm(struct sim *sim, struct timer *timer);
void timer_remove(struct sim *sim, struct timer *timer);
/* Returns the oldest timer for an operation's events. `next_of_source` leads to the others. */
struct timer *timer_first_of(const struct sim *sim, int64_t source);
void timer_adopt(struct sim *sim, struct row *row);

#endif
