/* Restores a snapshot into a new simulation that has an old one's world and planners. */
#include "sim/snapshot/rewind.h"

#include "content/reset.h"
#include "sim/snapshot/snapshot.h"
#include "world/reuse.h"

#include <stdlib.h>

struct rewind_call {
    struct sim *sim;
    struct span snapshot;
};

/* A snapshot sets every door. The reuse ends in solids_follow, which both a restore and the first
 * tick call before any query. */
static void read_rows(void *context) {
    const struct rewind_call *call = context;
    struct sim *sim = call->sim;
    if (call->snapshot.size)
        snapshot_read(sim, call->snapshot, true);
    else
        content_reset_doors(sim->content, sim->world);
}

enum status sim_rewind(const struct sim_def *def, struct span snapshot, struct sim **sim,
                       struct error *error) {
    struct sim *old = *sim;
    struct sim *made = calloc(1, sizeof *made);
    if (made && old && world_begin_reuse(old->world)) {
        made->world = old->world;
        made->planners = old->planners;
        old->world = NULL;
        old->planners = (struct planners){0};
    }
    sim_destroy(old);
    *sim = NULL;
    if (!made)
        return error_no_memory(error);
    if (sim_init(made, def, error) ||
        pool_run(&made->pool, read_rows, &(struct rewind_call){made, snapshot}, error)) {
        sim_destroy(made);
        return error->status;
    }
    *sim = made;
    return STATUS_OK;
}
