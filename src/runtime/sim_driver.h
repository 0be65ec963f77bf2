/* The simulation's side of a session: the one door through which commands reach it, a tick at a
 * time. Within a tick the script comes first, then clients, then the renderer. */
#ifndef TROUPE_RUNTIME_SIM_DRIVER_H
#define TROUPE_RUNTIME_SIM_DRIVER_H

#include "runtime/session.h"
#include "sim/sim.h"

struct sim_driver {
    const struct session_def *def;
    struct sim *sim;
    struct rules *rules; /* or NULL */
    struct host_hooks native;
    struct bytes log, feed; /* of the last tick */
    struct sim_tick tick;
    /* If the last tick failed: how, and its input and hook records. */
    struct failure failure;
    struct bytes fatal_inputs;
    struct failure mistake; /* the first that sim_mistake has given, after any parent's ticks */

    size_t next_script, next_input, next_past, next_past_hook;
    int64_t feedback_in_past;           /* resyncs that the past has already brought */
    VEC(struct recorded_input) offered; /* each waits for its tick */
    VEC(struct sim_input) inputs;
    struct pool pool;  /* for as long as the simulation lasts */
    struct pool brief; /* for one tick */
};

/* Release it whatever the result. */
enum status sim_driver_start(struct sim_driver *sim_driver, const struct session_def *def,
                             struct error *error);
void sim_driver_release(struct sim_driver *sim_driver);

/* Queues the inputs among some encoded records, for that tick or the first after it. */
enum status sim_driver_offer(struct sim_driver *sim_driver, struct span records, int64_t tick,
                             struct error *error);
/* Queues a client's command, which has been checked, for the next tick. */
enum status sim_driver_offer_command(struct sim_driver *sim_driver, const char *json,
                                     struct error *error);
/* Whether the session has reached its end, or has been told to stop. */
bool sim_driver_is_done(const struct sim_driver *sim_driver);
enum status sim_driver_tick(struct sim_driver *sim_driver, struct error *error);

#endif
