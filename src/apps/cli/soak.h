/* What the parts of `troupe soak` share.
 *
 * A seed is done when its result is in the folder, and at no other time. The log is put in place
 * before the result, each by a rename, so a soak that dies at any point loses only the seeds that
 * were running. The report is made from the folder alone. */
#ifndef TROUPE_APPS_CLI_SOAK_H
#define TROUPE_APPS_CLI_SOAK_H

#include "apps/cli/json.h"
#include "apps/cli/seeds.h"
#include "apps/cli/soak_chaos.h"
#include "runtime/session.h"

enum { SOAK_MOST_JOBS = 256, SOAK_PROBLEMS_SIZE = 8192 };

struct soak {
    struct cli *cli;
    struct session_def def; /* but for what depends on the seed */
    struct chaos_def chaos;
    struct seeds seeds;
    int64_t shard, shards; /* from 1 */
    int64_t jobs, timeout_us, memory_mb;
    bool expects, keeps_passing;

    char folder[PATH_MAX];
    bool temporary;   /* the folder goes at the end */
    uint64_t mark;    /* in the names of unfinished files, to tell them from other soaks' */
    int64_t finished; /* by this soak, rather than by an earlier one */
};

/* It depends on the seed alone, so a longer range moves no seed to another shard. */
static inline bool soak_owns(const struct soak *soak, uint64_t seed) {
    uint64_t shards = (uint64_t)soak->shards;
    return seed - soak->seeds.first < soak->seeds.count &&
           seed % shards == (uint64_t)soak->shard % shards;
}

/* What a seed's process tells its parent, in memory that they share and that outlasts a crash. */
struct soak_news {
    const char *outcome; /* a literal, set last; NULL if the process did not get that far */
    bool replaying;
    int64_t tick; /* the latest that was reached */
    struct session_result result;
    struct error trouble;              /* of the machine, so no verdict on the seed */
    char problems[SOAK_PROBLEMS_SIZE]; /* a line for each */
};

/* Records the seed's session, holds it to its expectations and replays it. */
void soak_try_seed(const struct soak *soak, uint64_t seed, const char *log_path,
                   struct soak_news *news);

/* Runs each seed that is not done, until all are or `stop` is set. No process outlives it. */
enum status soak_run_seeds(struct soak *soak, const atomic_bool *stop, struct error *error);

/* Makes the folder, or checks that it holds the same soak. NULL asks for a temporary one. */
enum status soak_folder_open(struct soak *soak, const char *folder, struct error *error);
/* Removes what dead soaks left of this one's finished seeds. */
void soak_folder_close(const struct soak *soak);

struct soak_path {
    char text[PATH_MAX + 64];
};

struct soak_path soak_log_path(const struct soak *soak, uint64_t seed);
struct soak_path soak_unfinished_log_path(const struct soak *soak, uint64_t seed);
/* NULL unless the seed is done. The caller takes the reference. */
json_t *soak_result_read(const struct soak *soak, uint64_t seed);
/* Keeps or drops the seed's log, and then makes the seed done. Takes the reference. */
enum status soak_result_write(const struct soak *soak, uint64_t seed, json_t *result,
                              struct error *error);

/* STATUS_FAILED unless every seed is done and has passed. */
enum status soak_report(const struct soak *soak, struct error *error);

#endif
