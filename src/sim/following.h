/* Tells tools whom an entity is following. Call it between ticks. */
#pragma once

#include "sim/sim.h"

struct following {
    const char *target; /* NULL if its step in progress is no route that follows */
    bool is_lost;       /* it has no way there */
};

struct following sim_following(const struct sim *sim, const char *walker);
