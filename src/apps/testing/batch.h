/* Running one scenario with many seeds, on several threads of this process, for `troupe test`.
 * To survive crashes and hangs, use soak.h instead. */
#pragma once

#include "runtime/coverage.h"
#include "runtime/test_run.h"

enum { BATCH_MOST_JOBS = 256 };

struct seed_range {
    uint64_t first, count;
};

/* The result of one seed. */
struct batch_result {
    struct session_def def;
    struct test_run run;
    struct error error; /* of the session; a failed expectation is in `run` */
    struct coverage_counts coverage;
    int64_t took_us;
};

/* Both callbacks are called on the caller's thread. */
struct batch_def {
    struct session_def session; /* has been through test_run_prepare; the seed is replaced */
    struct seed_range seeds;
    int64_t jobs;         /* threads, from 1 to BATCH_MOST_JOBS */
    const char *database; /* keeps the sessions; or NULL */
    /* Gets the number of runs that have begun and are not yet reported. */
    void (*progress)(void *context, int64_t begun);
    /* Gets each result, in the order of the seeds. The result lasts only for the call. */
    void (*report)(void *context, const struct batch_result *result);
    void *context;
};

/* Runs and reports every seed. Fails only if memory runs out before the first. */
enum status batch_run(const struct batch_def *def, struct error *error);
