/* The work of each seed's process, and how the parent stores its result. */
#include "apps/testing/soak.h"
#include "apps/testing/verdicts.h"
#include "apps/testing/workers.h"
#include "apps/text/terminal.h"
#include "runtime/replay/replay.h"

#include <inttypes.h>
#include <string.h>

enum { PROBLEMS_SIZE = 8192 };

/* What a seed's process tells its parent. It is in shared memory, and so survives a crash. */
struct soak_seed_state {
    const char *outcome; /* a string literal, set last; NULL if the process died first */
    bool replaying;
    int64_t tick; /* the latest that was reached */
    struct session_result result;
    struct error io_error;        /* the machine's fault, so the seed gets no result */
    char problems[PROBLEMS_SIZE]; /* a line for each */
};

struct soak_supervisor {
    struct soak *soak;
    const atomic_bool *stop;
    struct progress progress;
    int64_t failed;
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
static void run_seed(void *context, const struct worker *worker) {
    const struct soak *soak = ((const struct soak_supervisor *)context)->soak;
    struct soak_seed_state *state = worker->shared;
    struct campaign_path log = soak_unfinished_log_path(soak, worker->job);
    struct session_def def = soak->def;
    struct chaos chaos;
    struct error error;
    const char *outcome = NULL;
    def.seed = worker->job;
    def.log_path = log.text;
    def.progress = (struct session_progress){note_tick, state};
    if (chaos_start(&chaos, soak->chaos, &def, &error))
        outcome = fail(state, &error);
    if (!outcome)
        outcome = record(soak, &def, state);
    if (!outcome)
        outcome = replay(&def, state);
    if (!outcome)
        outcome = *state->problems ? "unexpected" : "passed";
    chaos_release(&chaos);
    state->outcome = outcome;
}

static void drop_log(void *context, const struct worker *worker) {
    const struct soak_supervisor *supervisor = context;
    file_remove(soak_unfinished_log_path(supervisor->soak, worker->job).text);
}

static void describe_death(const struct worker *worker, struct bytes *problems) {
    const struct soak_seed_state *state = worker->shared;
    worker_describe_death(worker, problems);
    bytes_printf(problems, " while %s, after tick %" PRId64 "\n",
                 state->replaying ? "replaying" : "running", state->tick);
    worker_append_errors(worker, problems);
}

static enum status store_result(struct soak_supervisor *supervisor, const struct worker *worker,
                                struct error *error) {
    const struct soak_seed_state *state = worker->shared;
    if (state->io_error.status) {
        *error = state->io_error;
        return error->status;
    }
    struct soak_result result = {.seed = worker->job,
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

static enum status finish_seed(void *context, const struct worker *worker, struct error *error) {
    enum status status = store_result(context, worker, error);
    drop_log(context, worker);
    return status;
}

static bool next_seed(void *context, uint64_t *seed) {
    struct soak_supervisor *supervisor = context;
    const struct soak *soak = supervisor->soak;
    while (supervisor->next < soak->seeds.count && !*supervisor->stop) {
        *seed = soak->seeds.first + supervisor->next++;
        if (soak_owns(soak, *seed) && !soak_read_result(soak, *seed, NULL))
            return true;
    }
    return false;
}

static bool show_progress(void *context) {
    struct soak_supervisor *supervisor = context;
    const struct soak *soak = supervisor->soak;
    progress_show(&supervisor->progress,
                  "soaking: %" PRId64 " seeds run, %" PRId64 " failed, %d%% begun", soak->finished,
                  supervisor->failed, (int)(supervisor->next * 100 / soak->seeds.count));
    return true;
}

enum status soak_run(struct soak *soak, const atomic_bool *stop, struct error *error) {
    struct soak_supervisor supervisor = {.soak = soak, .stop = stop};
    struct workers_def def = {.jobs = soak->jobs,
                              .timeout_us = soak->timeout_us,
                              .memory_mb = soak->memory_mb,
                              .shared_size = sizeof(struct soak_seed_state),
                              .stop = stop,
                              .next = next_seed,
                              .run = run_seed,
                              .finish = finish_seed,
                              .abandon = drop_log,
                              .poll = show_progress,
                              .context = &supervisor};
    enum status status = workers_run(&def, error);
    progress_clear(&supervisor.progress);
    return status;
}
