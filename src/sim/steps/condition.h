/* Testing a condition against the variables as they are now. */
#ifndef TROUPE_SIM_STEPS_CONDITION_H
#define TROUPE_SIM_STEPS_CONDITION_H

#include "content/compile/condition.h"
#include "sim/state/state.h"

/* NULL holds. `roles` are those of the program that it was compiled in, if any. */
bool condition_holds(struct sim *sim, const struct condition *condition, struct bindings roles);

#endif
