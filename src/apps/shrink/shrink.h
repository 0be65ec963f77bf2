/* The shrinker: given inputs with which a session fails, it finds the fewest, earliest and simplest
 * that give the same cause. `troupe shrink`, `soak` and `explore` use it.
 *
 * Each trial runs in a child process, so call it only in a process with one thread. The result does
 * not depend on `jobs`, or on the machine, unless `most_us`, `stop` or a timeout cuts it short. */
#pragma once

#include "apps/testing/trial.h"

struct shrink_progress {
    int64_t trials;
    size_t inputs; /* in the best result so far */
};

struct shrink_def {
    struct trial_def trial; /* the inputs to shrink, and the `goal` to keep */
    int64_t jobs;           /* trials to run at once; 0 means 1 */
    bool has_real_stalls;   /* they are from real time, so a trial only comes close to them */
    const char *save;       /* the file that `run` must load, if the session starts from a save */
    /* The budget. 0 trials means about five minutes' worth, and 0 us no limit on time. */
    int64_t most_trials, most_us;
    int64_t worth_us;        /* if not 0, replaces those five minutes; it is estimated, not timed */
    const atomic_bool *stop; /* setting it gives the best result so far; may be NULL */
    void (*progress)(void *context, struct shrink_progress progress); /* may be NULL */
    void *context;
};

enum shrink_end {
    SHRINK_UNREPEATED, /* the inputs that were given do not reach the goal; they are the result */
    SHRINK_FINISHED,   /* it has nothing left to try */
    SHRINK_EXHAUSTED,  /* the budget ran out */
    SHRINK_STOPPED,
};

struct shrink_result {
    enum shrink_end end;
    /* Whether `inputs` were run from the session's start and seen to reach the goal. It is false
     * after SHRINK_UNREPEATED, or if the shrinker was stopped in its first trial. */
    bool repeats;
    struct trial_inputs inputs;
    struct cause cause; /* the goal, as these inputs make it happen */
    /* The --duration that `troupe run` needs, if the scenario's own, or its lack of one, will not
     * do. */
    struct maybe_int duration_us;
    int64_t trials;
    struct pool pool;
};

/* Fails only if the machine is at fault. Release `result->pool` after any result. */
enum status shrink_run(const struct shrink_def *def, struct shrink_result *result,
                       struct error *error);

/* Appends the `troupe run` command that repeats the result from the file at `path`, quoted for a
 * shell. The scenario's path and the seed are those of `def->trial.session`. */
void shrink_put_command(struct bytes *command, const struct shrink_def *def,
                        const struct shrink_result *result, const char *path);
