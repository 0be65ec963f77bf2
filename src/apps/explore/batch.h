/* A batch is the runs that one worker makes in its process. What it does depends only on its
 * definition and on the ledger, as that was when the process began. */
#pragma once

#include "apps/explore/runner.h"

struct explore_batch {
    uint64_t key; /* of its random stream */
    int64_t most_runs, most_work;
    bool is_first; /* it begins with the scenario as it is: its own seed, and no inputs */
    bool checks;   /* some of its runs are judged by the `expect` queries too */
};

/* Leaves the ledger's entries, and any error, in the worker's `struct batch_answer`. It ends early
 * at a failure that is new. */
void explore_batch_run(struct runner *runner, const struct explore_batch *batch,
                       const struct worker *worker);
