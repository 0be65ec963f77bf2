/* A process for each seed: starting it, timing it, and turning how it ended into a result. */
#include "apps/testing/soak.h"
#include "apps/text/terminal.h"
#include "base/fixed.h"
#include "platform/clock.h"
#include "platform/program/child.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

enum { POLL_US = 100000, MEGABYTE = 1000000, MOST_STDERR_BYTES = 2000 };

struct soak_worker {
    const struct soak *soak;
    struct child child; /* all zeroes while it has no seed */
    uint64_t seed;
    int64_t took_us;
    bool timed_out;
};

struct soak_supervisor {
    struct soak *soak;
    const atomic_bool *stop;
    struct soak_worker workers[BATCH_MOST_JOBS];
    int64_t busy, failed;
    uint64_t next; /* an index into the seeds */
};

static void run_child(void *context, const struct child *self) {
    const struct soak_worker *worker = context;
    soak_try_seed(worker->soak, worker->seed,
                  soak_unfinished_log_path(worker->soak, worker->seed).text, self->shared);
}

static enum status start(struct soak_supervisor *supervisor, struct soak_worker *worker,
                         uint64_t seed, struct error *error) {
    *worker = (struct soak_worker){.soak = supervisor->soak, .seed = seed};
    struct child_def def = {.run = run_child,
                            .context = worker,
                            .shared_size = sizeof(struct soak_seed_state),
                            .memory_bytes = (uint64_t)supervisor->soak->memory_mb * MEGABYTE};
    if (!child_start(&def, &worker->child))
        return error_set(error, STATUS_IO, "cannot start a process for seed %" PRIu64 ": %s", seed,
                         strerror(errno));
    supervisor->busy++;
    return STATUS_OK;
}

static void release(struct soak_supervisor *supervisor, struct soak_worker *worker) {
    child_release(&worker->child);
    file_remove(soak_unfinished_log_path(supervisor->soak, worker->seed).text);
    *worker = (struct soak_worker){0};
    supervisor->busy--;
}

static void describe_death(const struct soak_worker *worker, struct bytes *problems) {
    const struct soak_seed_state *state = worker->child.shared;
    if (worker->timed_out)
        bytes_append_text(problems, "it ran out of time");
    else
        child_describe_end(&worker->child, problems);
    bytes_printf(problems, " while %s, after tick %" PRId64 "\n",
                 state->replaying ? "replaying" : "running", state->tick);
    child_append_errors(&worker->child, MOST_STDERR_BYTES, problems);
}

static enum status store_result(struct soak_supervisor *supervisor,
                                const struct soak_worker *worker, struct error *error) {
    const struct soak_seed_state *state = worker->child.shared;
    if (state->io_error.status) {
        *error = state->io_error;
        return error->status;
    }
    struct soak_result result = {.seed = worker->seed,
                                 .ticks = state->result.began ? state->result.ticks : state->tick,
                                 .took_ms = worker->took_us / 1000};
    const char *outcome = state->outcome;
    bytes_append(&result.problems, state->problems,
                 strnlen(state->problems, sizeof state->problems));
    if (!outcome) {
        outcome = worker->timed_out ? "timeout" : "crashed";
        describe_death(worker, &result.problems);
    }
    (void)snprintf(result.outcome, sizeof result.outcome, "%s", outcome);
    if (state->result.began)
        hash_format(state->result.hash, result.hash);
    result.ok = !strcmp(outcome, "passed");
    supervisor->failed += !result.ok;
    supervisor->soak->finished++;
    enum status status = soak_store_result(supervisor->soak, &result, error);
    bytes_release(&result.problems);
    return status;
}

static enum status poll_worker(struct soak_supervisor *supervisor, struct soak_worker *worker,
                               int64_t passed_us, struct error *error) {
    worker->took_us += passed_us;
    if (child_has_ended(&worker->child)) {
        enum status status = store_result(supervisor, worker, error);
        release(supervisor, worker);
        return status;
    }
    if (supervisor->soak->timeout_us && worker->took_us > supervisor->soak->timeout_us) {
        worker->timed_out = true;
        child_kill(&worker->child);
    }
    return STATUS_OK;
}

static enum status start_next_seed(struct soak_supervisor *supervisor, struct soak_worker *worker,
                                   struct error *error) {
    const struct soak *soak = supervisor->soak;
    while (supervisor->next < soak->seeds.count && !*supervisor->stop) {
        uint64_t seed = soak->seeds.first + supervisor->next++;
        if (soak_owns(soak, seed) && !soak_read_result(soak, seed, NULL))
            return start(supervisor, worker, seed, error);
    }
    return STATUS_OK;
}

enum status soak_run(struct soak *soak, const atomic_bool *stop, struct error *error) {
    struct soak_supervisor supervisor = {.soak = soak, .stop = stop};
    struct progress progress = {0};
    enum status status = STATUS_OK;
    for (int64_t before_us = clock_now_us(); !status && !*stop;) {
        /* A longer gap means that the soak was suspended, which is no seed's fault. */
        int64_t now_us = clock_now_us();
        int64_t passed_us = fixed_min(now_us - before_us, SECOND_US);
        before_us = now_us;
        for (int64_t i = 0; !status && i < soak->jobs; i++) {
            struct soak_worker *worker = &supervisor.workers[i];
            if (worker->child.id)
                status = poll_worker(&supervisor, worker, passed_us, error);
            if (!status && !worker->child.id)
                status = start_next_seed(&supervisor, worker, error);
        }
        if (!supervisor.busy)
            break;
        progress_show(&progress, "soaking: %" PRId64 " seeds run, %" PRId64 " failed, %d%% begun",
                      soak->finished, supervisor.failed,
                      (int)(supervisor.next * 100 / soak->seeds.count));
        child_await_any(POLL_US);
    }
    progress_clear(&progress);
    for (int64_t i = 0; i < soak->jobs; i++)
        if (supervisor.workers[i].child.id)
            release(&supervisor, &supervisor.workers[i]);
    return status;
}
