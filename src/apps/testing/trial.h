/* A trial runs a scenario with a seed and some inputs, exactly as `troupe run --inputs` would, and
 * gives the causes of its failure. It records nothing unless `expect` or a replay needs the log. */
#pragma once

#include "apps/testing/cause.h"
#include "apps/testing/workers.h"

/* One line of an inputs file: a command, or a stall. */
struct trial_input {
    int64_t at_us;
    const char *command; /* a JSON object without `at`; NULL for a stall */
    int64_t stall_us;
    bool stalls_renderer; /* otherwise the simulation */
};

/* Sorted by time. Those with the same time run in this order. */
struct trial_inputs {
    const struct trial_input *items;
    size_t count;
};

/* Appends the inputs as JSON Lines, which `--inputs` reads. */
void trial_inputs_put(struct bytes *text, struct trial_inputs inputs);
/* Merges compiled commands and stalls, each sorted by time. The result is in `pool`, and points to
 * the commands' own JSON. */
enum status trial_inputs_merge(struct commands commands, const struct stall *stalls,
                               size_t stall_count, struct pool *pool, struct trial_inputs *inputs,
                               struct error *error);

struct trial_def {
    /* The scenario as it was loaded, with its seed, length, `sectors`, `no_expect` and any save. It
     * has been through test_run_prepare. Its inputs, log, store, `stop` and progress are ignored.
     */
    struct session_def session;
    struct trial_inputs inputs;
    /* If it has a kind, the trial ends as soon as this happens, and skips checks that cannot find
     * it. Other causes may then be missing from the result. */
    struct cause goal;
    bool runs_on; /* do not end at the goal */
    /* If not 0, give up after this tick, or once nothing more can happen. `expect` is not judged.
     */
    int64_t last_tick;
    bool replays;                  /* also look for a divergence, even if that is not the goal */
    struct bytes *log;             /* if not NULL, trial_run_here appends the log */
    int64_t timeout_us, memory_mb; /* for a child process; 0 for no limit */
    /* The timeout starts again as the ticks go by, so a session that is only long does not meet it.
     * A timeout is then sought in the session alone, without its queries and its replay. */
    bool times_ticks;
    const struct worker *worker; /* that trial_run_here is called in; needed for `times_ticks` */
};

/* It holds no pointers. */
struct trial_result {
    struct cause goal; /* as it happened in this trial; its kind is CAUSE_UNSET if it did not */
    int64_t ticks, ops;
    bool ended; /* the session reached its own end, or failed */
    struct causes causes;
};

/* Runs the trial in this process. Causes are not errors. It fails with STATUS_BAD_INPUT if `run`
 * would refuse the inputs, and with STATUS_IO if the machine is at fault. */
enum status trial_run_here(const struct trial_def *def, struct trial_result *result,
                           struct error *error);
/* For a child that died in trial_run_here: adds that cause to what it had left in `result`. */
void trial_note_death(const struct trial_def *def, const struct child *child, bool timed_out,
                      struct trial_result *result);
/* Runs the trial in a child process, so a crash or a timeout is one more cause. If `stop` is set
 * meanwhile, the result is empty. `stop` may be NULL. Only for a process with one thread. */
enum status trial_run(const struct trial_def *def, const atomic_bool *stop,
                      struct trial_result *result, struct error *error);
