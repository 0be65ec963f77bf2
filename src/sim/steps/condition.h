/* Tests a scenario's `if` or `until` condition against the current variables. */
#ifndef TROUPE_SIM_STEPS_CONDITION_H
#define TROUPE_SIM_STEPS_CONDITION_H

#include "content/compile/condition.h"
#include "sim/state/state.h"

/* Returns whether the condition is true; a NULL condition is. `roles` are the bindings of the
 * program that the condition was compiled in, if any. */
bool condition_holds(struct sim *sim, const struct condition *condition, struct bindings roles);

#endif
