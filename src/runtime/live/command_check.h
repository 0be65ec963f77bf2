/* Checks a client's command against the running simulation, and against the commands that are
 * already accepted for the same tick. command_queue.c uses it, on the simulation's side. */
#pragma once

#include "runtime/live/quota.h"
#include "runtime/sim_driver.h"

/* All zeroes is ready for use. */
struct command_checker {
    struct quota_share taken; /* by the accepted commands */
    struct map spawning;      /* the set of names that they will spawn */
    struct pool pool;
    /* A Bloom filter of the variables that a client has ever set to a number, or to a list. Such a
     * `set` may not have run yet, so a change to one of these is checked only when it runs. */
    uint64_t sent[256];
};

/* Accepts a command for the driver's next tick, or fails with the reason for refusing it. `json`
 * has a zero byte after it. Sets `*canonical` to the command as the driver takes it, which lasts
 * until command_checker_reset. `shown_ops` is for the quota. */
enum status command_check(struct command_checker *checker, const struct sim_driver *driver,
                          int64_t shown_ops, struct span json, const char **canonical,
                          struct error *refusal);
/* Forgets the accepted commands, and frees the checker's memory. */
void command_checker_reset(struct command_checker *checker);
