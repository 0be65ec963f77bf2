/* Watches the content's `never` and `sometimes`, and records the first microsecond at which each
 * holds. It only reads the state, and keeps none: after a restore or a reload it starts afresh.
 * monitor.h says how it works. */
#pragma once

#include "sim/state/state.h"

void monitor_run(struct sim *sim, int64_t end_us);

/* Call when the present instant has settled, and no row will change before `end_us`. */
static inline void invariants_watch(struct sim *sim, int64_t end_us) {
    if (sim->content->invariants.count)
        monitor_run(sim, end_us);
}
