/* Small changes to a history, after which it is run again from tick 0. A run from a snapshot can
 * only add to the end of a history. These change its middle, and make it shorter and earlier. */
#pragma once

#include "base/random.h"
#include "content/inputs.h"

/* Drops a command, adds one, moves one in time, or shortens gaps. A command that is added has no
 * `json`. `*ticks` is the history's length, and changes with it. The result is in `pool`. */
enum status rework_inputs(struct inputs *inputs, int64_t *ticks, int64_t tick_rate,
                          struct random *random, struct pool *pool, struct error *error);
