/* The simulation's side of a session: the one door through which commands reach it, a tick at a
 * time. Within a tick the script comes first, then clients, then the renderer. */
#ifndef TROUPE_RUNTIME_SIM_DRIVER_H
#define TROUPE_RUNTIME_SIM_DRIVER_H

#include "runtime/session.h"
#include "sim/sim.h"

struct decider {
    const struct session_def *def;
    struct sim *sim;
    struct rules *rules; /* or NULL */
    struct native native;
    struct bytes log, feed; /* of the last tick */
    struct sim_tick tick;
    /* If the last tick failed: how, and its input and hook records. */
    struct failure failure;
    struct bytes fatal_inputs;
    struct failure mistake; /* the first that sim_mistake has given, after any parent's ticks */

    size_t next_script, next_input, next_past, next_past_hook;
    int64_t feedback_in_past;       /* resyncs that the past has already brought */
    VEC(struct past_input) offered; /* each waits for its tick */
    VEC(struct sim_input) inputs;
    struct pool pool;  /* for as long as the simulation lasts */
    struct pool brief; /* for one tick */
};

/* Release it whatever the result. */
enum status decider_start(struct decider *decider, const struct session_def *def,
                          struct error *error);
void decider_release(struct decider *decider);

/* Queues the inputs among some encoded records, for that tick or the first after it. */
enum status decider_offer(struct decider *decider, struct span records, int64_t tick,
                          struct error *error);
/* Queues a client's command, which has been checked, for the next tick. */
enum status decider_offer_command(struct decider *decider, const char *json, struct error *error);
/* Whether the session has reached its end, or has been told to stop. */
bool decider_is_done(const struct decider *decider);
enum status decider_tick(struct decider *decider, struct error *error);

#endif
