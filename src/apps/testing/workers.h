/* Running jobs in child processes, several at once, so that a job's crash or hang cannot stop the
 * program. `soak`, `shrink` and `explore` use it.
 *
 * Each job gets a new process, which starts as a copy of the program as it then is. The job answers
 * through shared memory, which survives its crash. Only for a program with one thread. */
#pragma once

#include "platform/program/child.h"

#include <stdatomic.h>

enum { WORKERS_MOST = 256 };

/* One job in its process. */
struct worker {
    uint64_t job; /* the caller's number for it */
    void *shared; /* zero at first. Pages that are never touched cost nothing */
    int64_t took_us;
    bool returned; /* false if the process died before `run` returned */
    bool timed_out;
    struct child child;
    /* Private: */
    int64_t quiet_us;
    unsigned beats_seen;
};

/* `run` is called in the child, and the other callbacks in the caller. */
struct workers_def {
    int64_t jobs;                  /* processes at once, from 1 to WORKERS_MOST */
    int64_t timeout_us, memory_mb; /* for each job; 0 for no limit */
    size_t shared_size;
    const atomic_bool *stop; /* kills the running jobs when it is set; may be NULL */

    /* Gives a job to start, or returns false if there is none now. It is asked again after other
     * jobs end. The work is over when it has none, and none is running. */
    bool (*next)(void *context, uint64_t *job);
    void (*run)(void *context, const struct worker *worker);
    /* Takes the answer of a job that has ended. A failure kills the other jobs. */
    enum status (*finish)(void *context, const struct worker *worker, struct error *error);
    /* Optional. Cleans up after a job that was killed without a call of `finish`. */
    void (*abandon)(void *context, const struct worker *worker);
    /* Optional. Is called at least ten times a second, for instance to show progress. Returns false
     * to kill the running jobs and end the work. */
    bool (*poll)(void *context);
    void *context;
};

/* No child process outlives the call. A job that dies is not an error. */
enum status workers_run(const struct workers_def *def, struct error *error);
/* Runs job 0 alone, without using `jobs` or `next`. */
enum status workers_run_one(const struct workers_def *def, struct error *error);

/* In the child: starts the timeout afresh. For a job that does many things, each with that limit.
 */
void worker_beat(const struct worker *worker);
/* For a job that did not return, appends "it ran out of time" or "it died of signal 6 (Aborted)".
 */
void worker_describe_death(const struct worker *worker, struct bytes *text);
/* Appends the start of what the job wrote to its standard error. */
void worker_append_errors(const struct worker *worker, struct bytes *text);
