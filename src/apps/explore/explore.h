/* Searching a scenario for failures, for `troupe explore`.
 *
 * Call explore_open, explore_run, report what `struct explore` then holds, and call explore_close.
 *
 * The parent keeps a ledger (ledger.h) of what has been reached and found. It starts workers, each
 * of which makes a batch of runs (batch.h) and hands back what was new. No session runs in the
 * parent, so a crash or a hang costs only the rest of a batch. */
#pragma once

#include "apps/explore/runner.h"
#include "apps/testing/campaign.h"
#include "apps/testing/failures.h"
#include "apps/text/terminal.h"

/* Do not move it after explore_open. */
struct explore {
    struct explore_def def;

    /* The result. Its counts include those that were in the folder. */
    struct failures failures, sometimes;
    struct tally total;
    int64_t resumed_runs, features, took_us;
    bool has_checked; /* some history was run whole, to judge the `expect` queries */
    struct coverage_counts coverage;
    struct campaign campaign; /* its folder is "" if there is none */

    /* Private: */
    struct ledger ledger;
    struct runner runner;
    struct progress progress;
    int64_t began_us, next_save_us;
    int64_t batches;
};

/* Loads what the folder holds, if there is one. Close the search even if this fails. */
enum status explore_open(struct explore *explore, const struct explore_def *def,
                         struct error *error);
/* Searches, shrinks what it finds, and fills in the result, also after `stop` has been set. A
 * failure that it finds is not an error. */
enum status explore_run(struct explore *explore, struct error *error);
void explore_close(struct explore *explore);

/* ---- What the files of this folder share. */

/* search.c: runs batches until there are enough runs, or `until_us` on the clock. It returns sooner
 * if a failure should be shrunk now. */
enum status explore_search(struct explore *explore, int64_t until_us, struct error *error);
/* Returns how many more runs --runs asks of this process, or INT64_MAX. */
int64_t explore_runs_left(const struct explore *explore);

/* folder.c: opens the folder of the definition, and reads the ledgers in it. */
enum status explore_load(struct explore *explore, struct error *error);
/* Writes the ledger, if the definition has a folder. */
enum status explore_save(struct explore *explore, struct error *error);

/* Returns whether a finding's example should be made at once. The others wait, since a shorter
 * history may turn up, and they matter less than the search. */
static inline bool finding_is_urgent(const struct finding *finding) {
    return finding->cause.kind != CAUSE_SOMETIMES && finding->cause.kind != CAUSE_EXPECT;
}
