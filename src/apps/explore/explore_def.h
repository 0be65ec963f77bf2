/* The settings of a search. */
#pragma once

#include "apps/testing/batch.h"

struct explore_def {
    struct session_def session; /* has been through test_run_prepare; its seed is tried first */
    struct seed_range seeds;    /* the other seeds that sessions may have */
    int64_t stalls_a_minute;
    int64_t shard, shards; /* counted from 1 */
    const char *folder;    /* where it resumes from, or NULL */

    /* How long to search: until the folder has this many runs, or else for this long. */
    struct maybe_int runs;
    int64_t time_us;
    bool fails_fast;                /* stop at the first failure */
    struct maybe_int shrink_trials; /* the most for each finding */

    int64_t jobs;
    int64_t timeout_us; /* for one tick; 0 for no limit */
    const atomic_bool *stop;
};
