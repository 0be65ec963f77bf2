/* For an interaction with many lanes, as a large group has: the steps at which all of their own
 * lanes have arrived. Only those can start, so finding the next step need not visit every lane.
 *
 * It is an index over the interaction's own lanes, and takes no account of other interactions. A
 * program with few lanes has none: `interaction->arrivals` is NULL. */
#pragma once

#include "sim/state/state.h"

/* What the index holds for one lane. */
struct attendance {
    struct meeting *at; /* or NULL */
    bool unfinished;
};

/* Call when a lane is new, or its `next` or `step` has changed. */
void arrivals_update(struct sim *sim, const struct lane *lane);
/* Call when the interaction's lanes are destroyed. */
void arrivals_release(struct sim *sim, struct interaction *interaction);

/* Returns the first such step's position after `position`, or 0. */
int64_t arrivals_next(const struct arrivals *arrivals, int64_t position);
/* Returns whether no lane has a step in progress or to come. */
bool arrivals_are_over(const struct arrivals *arrivals);
