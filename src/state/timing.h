/* When each change of a tick happened. The log lists a tick's changes row by row, and most of them
 * have no time of their own. The first of these rules that applies gives the time:
 *
 * 1. An interim record, or a change with an `offset_us`, says it.
 * 2. A route that is removed by its own operation has arrived, at the end of its course. That is
 *    also the time of the operation's changes that follow.
 * 3. Any other change by an operation happened at the operation's stamp.
 * 4. A variable that reached a level has the time in its trend.
 * 5. The change happened at the start of the tick.
 *
 * No change is earlier than the one before it in the same row. Logs of format 1 have nothing for
 * rule 1. In them a motion that is shorter than a tick is a jump, and a claim is made or given up
 * at the start of its tick. */
#pragma once

#include "base/heap.h"
#include "log/log.h"
#include "state/world_state.h"

struct timed_change {
    int64_t at_us;
    size_t place; /* in its batch */
    struct change change;
};

struct timed_changes {
    const struct timed_change *items;
    size_t count;
};

/* Initialise `state` and `tick_rate`. It uses the state's pool, inside that pool's pool_run. */
struct change_clock {
    const struct world_state *state;
    int64_t tick_rate;

    struct map stamps; /* by operation: those that may still change something */
    struct heap expiries;
    struct map rows; /* those that the tick has changed so far */
    VEC(struct timed_change) changes;
    struct arena arena;
};

/* Give the clock each batch in turn, from a keyframe or the log's start, through one of these. */

/* Notes the operations that will take effect in later ticks. */
void change_clock_pass(struct change_clock *clock, const struct log_batch *batch);
/* Also returns the changes that a world state keeps, in order of time. The state must be that of
 * the end of the tick before. They last until the next call, or the next read of the log. */
struct timed_changes change_clock_time(struct change_clock *clock, const struct log_batch *batch);
