/* A take: one session of a scenario given as text, run in this process and kept in memory. */
#pragma once

#include "runtime/session.h"

struct taken {
    uint64_t kind;
    union record_value is;
};

struct take {
    struct content *content; /* NULL if the scenario was refused */
    struct session_result result;
    struct error error; /* its status is STATUS_OK if the session completed */
    struct bytes log;
    struct bytes plain;          /* the log's records, decompressed */
    VEC(struct taken *) records; /* decoded, without the state's rows */
    struct store *store;
    struct bytes answer;
    struct pool pool;
};

/* The scenario needs no `troupe: 1`. It gives the def's content, seed and ticks. A session that
 * ran on after a failed step has that in its result, and no `error`. */
struct take *take_try(const char *scenario, struct session_def def);
/* On one thread. The test fails unless the session completes. */
struct take *take_run(const char *scenario);
/* The same, with the encoding of the level whose file the scenario names. */
struct take *take_run_on(const char *scenario, struct span level);
void take_destroy(struct take *take);

/* The caller destroys it. */
struct log_reader *take_open_log(const struct take *take);
/* Needs a store in the def, which the take closes. The rows come as "a 1.5; b null", in text that
 * lasts until the next query. */
const char *take_query(struct take *take, const char *sql);

/* A rule, a scenario that shows it, and up to four queries, each followed by its answer. */
struct rule {
    const char *says, *scenario;
    const char *checks[8];
};

/* `setting` is the text that comes before the rule's scenario. */
void take_check_rule(const char *setting, const struct rule *rule);
/* Its scenario must reach the same hash when restored from a snapshot at every tick. */
void take_check_restores(const char *setting, const struct rule *rule);
