/* Timers: what has been decided but is still to happen. */
#ifndef TROUPE_SIM_SCHEDULE_TIMER_H
#define TROUPE_SIM_SCHEDULE_TIMER_H

#include "sim/state/state.h"

/* `entity` is whom it concerns, or NULL. */
void timer_add(struct sim *sim, struct entity *entity, const struct timer_fields *fields);
/* Takes it out of every index, but keeps its fields until timer_remove. */
void timer_disarm(struct sim *sim, struct timer *timer);
void timer_remove(struct sim *sim, struct timer *timer);
/* The oldest timer of an operation's events, from which `next_of_source` leads to the others. */
struct timer *timer_first_of(const struct sim *sim, int64_t source);
void timer_adopt(struct sim *sim, struct row *row);

#endif
