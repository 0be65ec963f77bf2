/* Reading a failed session from its recording, for `troupe shrink`: its causes, and the session and
 * inputs with which `troupe run` could repeat one of them.
 *
 * Call recorded_failure_open, then recorded_failure_define for each attempt, and then
 * recorded_failure_release, after any result. */
#pragma once

#include "apps/shrink/shrink.h"
#include "runtime/recording.h"
#include "runtime/restore/save.h"

/* Do not move it while a definition from it is in use. */
struct recorded_failure {
    struct causes causes;
    VEC(struct cause) held; /* each `sometimes` that held */
    struct log_extent extent;
    struct error damage; /* the recording breaks off */
    struct input_history history;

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
