/* Reading a failed session from its recording, for `troupe shrink`: its causes, and the session and
 * inputs with which `troupe run` could repeat one of them.
 *
 * Call recorded_failure_open, then recorded_failure_define for each attempt, and then
 * recorded_failure_release, after any result. */
#pragma once

#include "apps/shrink/shrink.h"
#include "apps/testing/soak.h"
#include "runtime/recording.h"
#include "runtime/restore/save.h"

/* Do not move it while a definition from it is in use. */
struct recorded_failure {
    struct causes causes;
    VEC(struct cause) held; /* each `sometimes` that held */
    struct log_extent extent;
    struct error damage; /* the recording breaks off */
    struct input_history history;
    /* A log has no record of a crash, a timeout or a divergence, and may have lost its last inputs.
     * If it is a soak's, the seed's result beside it has both. */
    struct soak_result *soaked;          /* or NULL */
    int64_t soak_timeout_us, soak_ticks; /* its settings, or 0 */

    /* From the last recorded_failure_define: */
    struct maybe_int reload_tick; /* of the last reload before the cause */
    bool is_edited;               /* the scenario on disk is not the session's */
    struct bytes save_file;       /* what `run` must load; empty if it needs only the scenario */
    size_t refused;               /* commands that were left out, since `--inputs` refuses them */
    struct error refusal;         /* the reason for the first */

    /* Private: */
    const struct recording *recording;
    bool no_expect;
    struct content *first;
    struct revision *revision;
    struct save save;
    struct pool pool;
};

/* `recording` has its log, and must outlive `failure`. */
enum status recorded_failure_open(const struct recording *recording, bool no_expect,
                                  struct recorded_failure *failure, struct error *error);
void recorded_failure_release(struct recorded_failure *failure);

/* Returns the cause or the `sometimes` that a user's word means, or NULL. The word is a name,
 * FILE:LINE, a number from 1, or a kind. */
const struct cause *recorded_failure_find(const struct recorded_failure *failure, const char *name);
/* Sets an error that gives the likeliest reason why the inputs did not repeat a cause. */
enum status recorded_failure_explain(const struct recorded_failure *failure,
                                     const struct cause *cause, struct error *error);

/* An inputs file cannot hold a reload, so there are two ways to come close to one. */
enum recorded_start {
    RECORDED_FROM_START,  /* from the recording's start, with the last content before the cause */
    RECORDED_FROM_RELOAD, /* from a save of the tick that reloaded */
};

/* Sets the session and the inputs of `def->trial`, for its `goal`, which may be unset. It keeps the
 * session's `sectors`. `on_disk` is the scenario as its file now is, or NULL. Fails with
 * STATUS_FAILED if the recording has no such start. */
enum status recorded_failure_define(struct recorded_failure *failure, enum recorded_start start,
                                    const struct content *on_disk, struct shrink_def *def,
                                    struct error *error);
/* For recorded_failure_define: sets the inputs of a trial that has its session. */
enum status recorded_failure_inputs(struct recorded_failure *failure, struct trial_def *def,
                                    struct error *error);
