/* Starting, timing and ending the child processes of jobs. */
#include "apps/testing/workers.h"

#include "base/fixed.h"
#include "platform/clock.h"

#include <errno.h>
#include <string.h>

enum { POLL_US = 100000, MEGABYTE = 1000000, MOST_STDERR_BYTES = 2000 };

struct worker_memory {
    atomic_uint beats;
    bool returned;
    max_align_t shared[];
};

struct worker_launch {
    const struct workers_def *def;
    struct worker *worker;
};

struct worker_crew {
    const struct workers_def *def;
    struct worker workers[WORKERS_MOST]; /* all zeroes while one has no job */
    int64_t busy, started;
};

static void run_child(void *context, const struct child *self) {
    const struct worker_launch *launch = context;
    struct worker_memory *memory = self->shared;
    launch->worker->shared = memory->shared;
    launch->def->run(launch->def->context, launch->worker);
    memory->returned = true;
}

static enum status start_next(struct worker_crew *crew, struct worker *worker,
                              struct error *error) {
    const struct workers_def *def = crew->def;
    if (def->next ? !def->next(def->context, &worker->job) : crew->started > 0)
        return STATUS_OK;
    struct child_def child = {.run = run_child,
                              .context = &(struct worker_launch){def, worker},
                              .shared_size = sizeof(struct worker_memory) + def->shared_size,
                              .memory_bytes = (uint64_t)def->memory_mb * MEGABYTE};
    if (!child_start(&child, &worker->child))
        return error_set(error, STATUS_IO, "cannot start a process: %s", strerror(errno));
    worker->shared = ((struct worker_memory *)worker->child.shared)->shared;
    crew->busy++;
    crew->started++;
    return STATUS_OK;
}

static void release(struct worker_crew *crew, struct worker *worker) {
    child_release(&worker->child);
    *worker = (struct worker){0};
    crew->busy--;
}

static enum status poll_worker(struct worker_crew *crew, struct worker *worker, int64_t passed_us,
                               struct error *error) {
    const struct workers_def *def = crew->def;
    const struct worker_memory *memory = worker->child.shared;
    worker->took_us += passed_us;
    if (child_has_ended(&worker->child)) {
        worker->returned = memory->returned;
        worker->timed_out &= !worker->returned;
        enum status status = def->finish(def->context, worker, error);
        release(crew, worker);
        return status;
    }
    unsigned beats = memory->beats;
    worker->quiet_us = beats == worker->beats_seen ? worker->quiet_us + passed_us : 0;
    worker->beats_seen = beats;
    if (def->timeout_us && worker->quiet_us > def->timeout_us) {
        worker->timed_out = true;
        child_kill(&worker->child);
    }
    return STATUS_OK;
}

static bool is_stopped(const struct workers_def *def) {
    return def->stop && *def->stop;
}

/* Every job that has ended is finished before any starts, since its answer may make new jobs. */
static enum status take_turn(struct worker_crew *crew, int64_t passed_us, struct error *error) {
    const struct workers_def *def = crew->def;
    for (int64_t i = 0; i < def->jobs; i++)
        if (crew->workers[i].child.id && poll_worker(crew, &crew->workers[i], passed_us, error))
            return error->status;
    for (int64_t i = 0; i < def->jobs && !is_stopped(def); i++)
        if (!crew->workers[i].child.id && start_next(crew, &crew->workers[i], error))
            return error->status;
    return STATUS_OK;
}

/* The child must be dead before the caller removes its files. */
static void abandon(struct worker_crew *crew, struct worker *worker) {
    child_kill(&worker->child);
    while (!child_has_ended(&worker->child))
        child_await_any(POLL_US);
    if (crew->def->abandon)
        crew->def->abandon(crew->def->context, worker);
    release(crew, worker);
}

enum status workers_run(const struct workers_def *def, struct error *error) {
    struct worker_crew crew = {.def = def};
    enum status status = STATUS_OK;
    for (int64_t before_us = clock_now_us(); !is_stopped(def);) {
        /* A longer gap means that the program was suspended, which is no job's fault. */
        int64_t now_us = clock_now_us();
        status = take_turn(&crew, fixed_min(now_us - before_us, SECOND_US), error);
        before_us = now_us;
        if (status || !crew.busy || (def->poll && !def->poll(def->context)))
            break;
        child_await_any(POLL_US);
    }
    for (int64_t i = 0; i < def->jobs; i++)
        if (crew.workers[i].child.id)
            abandon(&crew, &crew.workers[i]);
    return status;
}

enum status workers_run_one(const struct workers_def *def, struct error *error) {
    struct workers_def one = *def;
    one.jobs = 1;
    one.next = NULL;
    return workers_run(&one, error);
}

void worker_beat(const struct worker *worker) {
    struct worker_memory *memory = worker->child.shared;
    memory->beats++;
}

void worker_describe_death(const struct worker *worker, struct bytes *text) {
    if (worker->timed_out)
        bytes_append_text(text, "it ran out of time");
    else
        child_describe_end(&worker->child, text);
}

void worker_append_errors(const struct worker *worker, struct bytes *text) {
    child_append_errors(&worker->child, MOST_STDERR_BYTES, text);
}
