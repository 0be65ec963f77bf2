/* Looking for anything that is still due. */
#include "sim/rest.h"

#include "sim/invariants/monitor.h"

bool sim_is_at_rest(struct sim *sim) {
    return heap_least_key(&sim->watches) == NEVER_US &&
           (!sim->monitor || heap_least_key(&sim->monitor->due) == NEVER_US) && sim_is_idle(sim);
}
