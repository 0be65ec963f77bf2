/* Running a scenario with many seeds, each in its own process, for `troupe soak`.
 *
 * Call soak_open, soak_run, soak_findings_add for each result, and soak_close. Results are kept in
 * a folder, which several soaks, on any hosts, may share.
 *
 * A seed is done if and only if its result file is in the folder. Its log is put in place before
 * its result, each by a rename, so a soak that dies loses only the seeds that were running. */
#pragma once

#include "apps/coverage/tally.h"
#include "apps/testing/batch.h"
#include "apps/testing/campaign.h"
#include "apps/testing/chaos.h"
#include "apps/testing/failures.h"

/* Set the first group of members with an initialiser. */
struct soak {
    struct session_def def; /* has been through test_run_prepare; each seed gets a copy */
    struct chaos_def chaos;
    struct seed_range seeds;
    int64_t shard, shards;         /* this soak runs share number `shard`, counted from 1 */
    int64_t jobs;                  /* processes, from 1 to WORKERS_MOST */
    int64_t timeout_us, memory_mb; /* for each seed; 0 for no limit */
    bool fails_fast;               /* run no seed above one that fails */
    bool keeps_passing;            /* keep the logs of seeds that pass too */

    struct campaign campaign;
    int64_t finished; /* seeds that this soak has run, not counting those done before */
};

/* Returns whether the seed is in this soak's range and shard. A seed's shard depends only on the
 * seed, so a longer range moves no seed to another shard. */
static inline bool soak_owns(const struct soak *soak, uint64_t seed) {
    uint64_t shards = (uint64_t)soak->shards;
    return seed - soak->seeds.first < soak->seeds.count &&
           seed % shards == (uint64_t)soak->shard % shards;
}

struct soak_result {
    uint64_t seed;
    bool ok;
    char outcome[16];          /* passed, unexpected, failed, diverged, timeout or crashed */
    char hash[HASH_TEXT_SIZE]; /* empty if the session did not begin */
    int64_t ticks, took_ms;
    struct bytes problems; /* a line for each */
    struct causes causes;
    struct bytes held;   /* the name of each `sometimes` that held, ended by NUL */
    struct bytes inputs; /* of a seed that failed: its random commands and stalls, as JSON Lines */
    struct bytes coverage; /* see coverage_counts_put */
};

void soak_result_release(struct soak_result *result);

/* ---- soak_folder.c */

/* Makes the folder, or checks that it holds a soak with the same settings. NULL asks for a
 * temporary folder. */
enum status soak_open(struct soak *soak, const char *folder, struct error *error);
/* Removes a temporary folder; or else the unfinished files that dead soaks left for seeds that are
 * now done. */
void soak_close(const struct soak *soak);
/* Returns whether the seed is done, and if so fills in `result`, which may be NULL. The caller
 * releases it. */
bool soak_read_result(const struct soak *soak, uint64_t seed, struct soak_result *result);
/* Does the same for what a result file holds, whatever its seed. `file` may be NULL. */
bool soak_parse_result(json_t *file, struct soak_result *result);
/* Adds the members that reports show to the open object. */
void soak_write_result(struct writer *json, const struct soak_result *result);
/* Returns where the seed's log is, if it has been kept. */
struct campaign_path soak_log_path(const struct soak *soak, uint64_t seed);
/* Returns where the seed's "log", "inputs" or "coverage" is written while the seed runs. */
struct campaign_path soak_unfinished_path(const struct soak *soak, uint64_t seed, const char *what);
/* Keeps or drops the seed's log, and then stores its result, unless another soak has stored one. */
enum status soak_store_result(const struct soak *soak, const struct soak_result *result,
                              struct error *error);

/* ---- soak_workers.c */

/* Runs each seed that is not done, until all are or `stop` is set. Shows progress on the terminal.
 * No child process outlives the call. A seed that fails is not an error. */
enum status soak_run(struct soak *soak, const atomic_bool *stop, struct error *error);

/* ---- soak_findings.c: what the seeds' results add up to. */

struct soak_findings {
    struct failures failures, sometimes;
    struct coverage_counts counts;
    struct coverage_tally coverage; /* of `counts`, after soak_findings_end */
    bool lacks_memory;
};

/* Lists each `sometimes` of the scenario, with a count of 0. Release the findings afterwards. */
void soak_findings_begin(struct soak_findings *findings, const struct soak *soak);
/* Add results in the order of their seeds, so that each cause's example is its lowest seed. */
void soak_findings_add(struct soak_findings *findings, const struct soak *soak,
                       struct soak_result *result);
/* Sorts the failures, and sums up the coverage. A shard also looks in the other shards' results for
 * each `sometimes` that its own seeds did not make hold. */
enum status soak_findings_end(struct soak_findings *findings, const struct soak *soak,
                              struct error *error);
void soak_findings_release(struct soak_findings *findings);
