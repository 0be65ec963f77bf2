/* Random conditions about random_scenario.h's cast, each as text and as a formula that is tested on
 * a sample of the world. The formula shares no code with the compiler or the simulation. */
#pragma once

#include "base/random.h"
#include "state/world_state.h"

/* A random scenario with further zones, a wandering crowd, and variables that have rates. */
void random_watched_scenario(uint64_t seed, struct bytes *text);

/* Appends the condition as YAML. The formula is in the arena. */
const struct formula *formula_draw(struct random *random, struct arena *arena, struct bytes *text);
bool formula_holds(const struct formula *formula, const struct world_sample *world);
