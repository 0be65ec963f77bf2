/* A process for each seed: its work, and how the parent starts it, times it and stores its result.
 */
#include "apps/testing/soak.h"
#include "apps/testing/verdicts.h"
#include "apps/text/terminal.h"
#include "platform/clock.h"
#include "platform/program/child.h"
#include "runtime/replay/replay.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

enum { POLL_US = 100000, MEGABYTE = 1000000, MOST_STDERR_BYTES = 2000, PROBLEMS_SIZE = 8192 };

/* What a seed's process tells its parent. It is in shared memory, and so survives a crash. */
struct soak_seed_state {
    const char *outcome; /* a string literal, set last; NULL if the process died first */
    bool replaying;
    int64_t tick; /* the latest that was reached */
    struct session_result result;
    struct error io_error;        /* the machine's fault, so the seed gets no result */
    char problems[PROBLEMS_SIZE]; /* a line for each */
};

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

static void note_tick(void *context, int64_t tick, int64_t total) {
    struct soak_seed_state *state = context;
    (void)total;
    state->tick = tick;
}

/* What does not fit is left out. */
PRINTF_LIKE(2, 3) static void add_problem(struct soak_seed_state *state, const char *format, ...) {
    size_t size = strlen(state->problems);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(state->problems + size, sizeof state->problems - size, format, arguments);
    va_end(arguments);
}

/* Returns the outcome. A full disk is not the seed's fault, and must not become its result. */
static const char *fail(struct soak_seed_state *state, const struct error *error) {
    if (error->status == STATUS_IO)
        state->io_error = *error;
    add_problem(state, "%s%s\n", state->replaying ? "its replay failed: " : "", error->message);
    return "failed";
}

static void add_line(void *state, const char *line) {
    add_problem(state, "%s\n", line);
}

/* These two return an outcome, or NULL if they find nothing wrong. */

static const char *record(const struct soak *soak, const struct session_def *def,
                          struct soak_seed_state *state) {
    struct test_run run = {0};
    struct error error = {0};
    error.status =
        soak->expects ? test_run_execute(def, &run, &error) : session_run(def, &run.result, &error);
    state->result = run.result;
    if (error.status || test_run_check_ended(def, &run.result, &error))
        run.verdicts.count = 0;
    if (error.status == STATUS_IO)
        state->io_error = error;
    verdicts_visit_problems(&run, &error, add_line, state);
    test_run_release(&run);
    return error.status ? "failed" : NULL;
}

static const char *replay(const struct session_def *session, struct soak_seed_state *state) {
    struct replay_def def = {.progress = session->progress, .sectors = session->sectors};
    struct replay_result result = {0};
    struct error error;
    const char *outcome = NULL;
    state->replaying = true;
    state->tick = 0;
    if (log_reader_open_file(session->log_path, &def.reader, &error) ||
        replay_run(&def, &result, &error)) {
        outcome = fail(state, &error);
    } else if (result.divergence) {
        const struct difference *first = result.divergence->differences.items;
        add_problem(state,
                    "its replay diverged at tick %" PRId64 ": %s%s%s was %s, and is now %s\n",
                    result.divergence->tick, first->entity ? first->entity : "",
                    first->entity ? "." : "", first->field, first->recorded, first->replayed);
        outcome = "diverged";
    }
    replay_release(&result);
    log_reader_destroy(def.reader);
    return outcome;
}

/* Runs in the child: records the seed, checks its expectations and replays it. */
static void run_child(void *context, const struct child *self) {
    const struct soak_worker *worker = context;
    const struct soak *soak = worker->soak;
    struct soak_seed_state *state = self->shared;
    struct soak_path log = soak_unfinished_log_path(soak, worker->seed);
    struct session_def def = soak->def;
    struct chaos chaos;
    struct error error;
    const char *outcome = NULL;
    if (chaos_draw(def.content, soak->chaos, worker->seed, &chaos, &error))
        outcome = fail(state, &error);
    def.content = &chaos.content;
    def.inputs = chaos.commands;
    def.extra_stalls = soak->chaos.stalls > 0;
    def.seed = worker->seed;
    def.log_path = log.text;
    def.progress = (struct session_progress){note_tick, state};
    if (!outcome)
        outcome = record(soak, &def, state);
    if (!outcome)
        outcome = replay(&def, state);
    if (!outcome)
        outcome = *state->problems ? "unexpected" : "passed";
    pool_release(&chaos.pool);
    state->outcome = outcome;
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
