/* The work of each seed's process, and how the parent stores its result. */
#include "apps/testing/soak.h"
#include "apps/testing/verdicts.h"
#include "apps/testing/workers.h"
#include "apps/text/terminal.h"
#include "runtime/replay/replay.h"

#include <inttypes.h>
#include <string.h>

enum { PROBLEMS_SIZE = 8192, MOST_COLLECTED_BYTES = 1 << 30 };

/* What a seed's process tells its parent. It is in shared memory, and so survives a crash. */
struct soak_seed_state {
    const char *outcome; /* a string literal, set last; NULL if the process died first */
    bool replaying;
    int64_t tick; /* the latest that was reached */
    struct session_result result;
    struct error io_error;        /* the machine's fault, so the seed gets no result */
    char problems[PROBLEMS_SIZE]; /* a line for each */
    struct causes causes;
};

struct soak_supervisor {
    struct soak *soak;
    const atomic_bool *stop;
    struct progress progress;
    int64_t failed;
    uint64_t next; /* an index into the seeds */
    uint64_t last; /* no higher seed is wanted */
    uint64_t running[WORKERS_MOST];
    size_t running_count;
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
    struct cause cause = cause_of_error(NULL, NULL, 0, error->message);
    causes_add(&state->causes, &cause);
    return "failed";
}

static void add_line(void *state, const char *line) {
    add_problem(state, "%s\n", line);
}

/* The queries are about a session that has ended. */
static void drop_queries(struct verdicts *verdicts) {
    size_t kept = 0;
    for (size_t i = 0; i < verdicts->count; i++)
        if (verdicts->items[i].kind != EXPECT_QUERY)
            verdicts->items[kept++] = verdicts->items[i];
    verdicts->count = kept;
}

static void note_divergence(struct soak_seed_state *state, const struct divergence *divergence,
                            int64_t tick_rate) {
    const struct difference *first = divergence->differences.items;
    char line[CAUSE_WHAT_SIZE];
    (void)snprintf(line, sizeof line,
                   "its replay diverged at tick %" PRId64 ": %s%s%s was %s, and is now %s",
                   divergence->tick, first->entity ? first->entity : "", first->entity ? "." : "",
                   first->field, first->recorded, first->replayed);
    add_line(state, line);
    struct cause cause =
        cause_of_divergence(line, SOME_INT(tick_start_us(divergence->tick, tick_rate)));
    causes_add(&state->causes, &cause);
}

/* These two return an outcome, or NULL if they find nothing wrong. */

static const char *record(const struct session_def *def, struct soak_seed_state *state) {
    struct test_run run = {0};
    struct error error = {0};
    error.status = test_run_execute(def, &run, &error);
    state->result = run.result;
    if (!error.status && test_run_check_ended(def, &run.result, &error))
        drop_queries(&run.verdicts);
    causes_add_run(&state->causes, def->content, &run, &error);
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
        note_divergence(state, result.divergence, session->content->tick_rate);
        outcome = "diverged";
    }
    replay_release(&result);
    log_reader_destroy(def.reader);
    return outcome;
}

static void save_coverage(const struct soak *soak, uint64_t seed,
                          const struct coverage_counts *counts, struct soak_seed_state *state) {
    struct campaign_path path = soak_unfinished_path(soak, seed, "coverage");
    struct bytes text = {0};
    coverage_counts_put(counts, &text);
    if (counts->sessions && !text.failed && !file_write(path.text, bytes_span(&text), 0))
        campaign_cannot_write(path.text, &state->io_error);
    bytes_release(&text);
}

/* Runs in the child: records the seed, checks its expectations and replays it. */
static void run_seed(void *context, const struct worker *worker) {
    const struct soak *soak = ((const struct soak_supervisor *)context)->soak;
    struct soak_seed_state *state = worker->shared;
    struct campaign_path log = soak_unfinished_path(soak, worker->job, "log");
    struct campaign_path inputs = soak_unfinished_path(soak, worker->job, "inputs");
    struct chaos_def amounts = soak->chaos;
    struct session_def def = soak->def;
    struct coverage_counts counts = {0};
    struct chaos chaos;
    struct error error;
    const char *outcome = NULL;
    def.seed = worker->job;
    def.log_path = log.text;
    def.coverage = &counts;
    def.progress = (struct session_progress){note_tick, state};
    amounts.inputs_path = amounts.commands || amounts.stalls ? inputs.text : NULL;
    if (chaos_start(&chaos, amounts, &def, &error))
        outcome = fail(state, &error);
    if (!outcome)
        outcome = record(&def, state);
    save_coverage(soak, worker->job, &counts, state);
    coverage_counts_release(&counts);
    if (!outcome)
        outcome = replay(&def, state);
    if (!outcome)
        outcome = *state->problems ? "unexpected" : "passed";
    chaos_release(&chaos);
    state->outcome = outcome;
}

static void clean_up(void *context, const struct worker *worker) {
    static const char *const files[] = {"log", "inputs", "coverage"};
    struct soak_supervisor *supervisor = context;
    for (size_t i = 0; i < COUNT_OF(files); i++)
        file_remove(soak_unfinished_path(supervisor->soak, worker->job, files[i]).text);
    for (size_t i = 0; i < supervisor->running_count; i++)
        if (supervisor->running[i] == worker->job)
            supervisor->running[i] = supervisor->running[--supervisor->running_count];
}

/* Appends a file that the seed's process wrote, if it got that far. */
static enum status collect(const struct soak *soak, uint64_t seed, const char *what,
                           struct bytes *content, struct error *error) {
    struct campaign_path path = soak_unfinished_path(soak, seed, what);
    return file_exists(path.text) ? file_read(path.text, MOST_COLLECTED_BYTES, content, error)
                                  : STATUS_OK;
}

static void list_held(const struct content *content, const struct session_result *session,
                      struct bytes *names) {
    for (size_t i = 0; session->began && i < content->invariants.count; i++) {
        const struct invariant_def *invariant = &content->invariants.items[i];
        if (invariant->kind == INVARIANT_SOMETIMES && session->held.at_us[i].set)
            bytes_append(names, invariant->name, strlen(invariant->name) + 1);
    }
}

static void note_failed(struct soak_supervisor *supervisor, uint64_t seed) {
    if (supervisor->soak->fails_fast && seed < supervisor->last)
        supervisor->last = seed;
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
    result.causes = state->causes;
    list_held(supervisor->soak->def.content, &state->result, &result.held);
    bytes_append(&result.problems, state->problems,
                 strnlen(state->problems, sizeof state->problems));
    if (!outcome) {
        outcome = worker->timed_out ? "timeout" : "crashed";
        describe_death(worker, &result.problems);
        struct cause cause = cause_of_death(&worker->child, worker->timed_out);
        causes_add(&result.causes, &cause);
    }
    (void)snprintf(result.outcome, sizeof result.outcome, "%s", outcome);
    if (state->result.began)
        hash_format(state->result.hash, result.hash);
    result.ok = !strcmp(outcome, "passed");
    supervisor->failed += !result.ok;
    supervisor->soak->finished++;
    enum status status =
        collect(supervisor->soak, result.seed, "coverage", &result.coverage, error);
    if (!status && !result.ok) {
        note_failed(supervisor, result.seed);
        status = collect(supervisor->soak, result.seed, "inputs", &result.inputs, error);
    }
    if (!status)
        status = soak_store_result(supervisor->soak, &result, error);
    soak_result_release(&result);
    return status;
}

static enum status finish_seed(void *context, const struct worker *worker, struct error *error) {
    enum status status = store_result(context, worker, error);
    clean_up(context, worker);
    return status;
}

static bool was_done(struct soak_supervisor *supervisor, uint64_t seed) {
    struct soak_result result;
    if (!soak_read_result(supervisor->soak, seed, &result))
        return false;
    if (!result.ok)
        note_failed(supervisor, seed);
    soak_result_release(&result);
    return true;
}

static bool next_seed(void *context, uint64_t *seed) {
    struct soak_supervisor *supervisor = context;
    const struct soak *soak = supervisor->soak;
    while (supervisor->next < soak->seeds.count && !*supervisor->stop &&
           supervisor->last == UINT64_MAX) {
        *seed = soak->seeds.first + supervisor->next++;
        if (soak_owns(soak, *seed) && !was_done(supervisor, *seed)) {
            supervisor->running[supervisor->running_count++] = *seed;
            return true;
        }
    }
    return false;
}

/* Seeds below a failure run to their end, so the first failure does not depend on the jobs. */
static bool is_work_left(void *context) {
    struct soak_supervisor *supervisor = context;
    const struct soak *soak = supervisor->soak;
    progress_show(&supervisor->progress,
                  "soaking: %" PRId64 " seeds run, %" PRId64 " failed, %d%% begun", soak->finished,
                  supervisor->failed, (int)(supervisor->next * 100 / soak->seeds.count));
    for (size_t i = 0; i < supervisor->running_count; i++)
        if (supervisor->running[i] <= supervisor->last)
            return true;
    return false;
}

enum status soak_run(struct soak *soak, const atomic_bool *stop, struct error *error) {
    struct soak_supervisor supervisor = {.soak = soak, .stop = stop, .last = UINT64_MAX};
    struct workers_def def = {.jobs = soak->jobs,
                              .timeout_us = soak->timeout_us,
                              .memory_mb = soak->memory_mb,
                              .shared_size = sizeof(struct soak_seed_state),
                              .stop = stop,
                              .next = next_seed,
                              .run = run_seed,
                              .finish = finish_seed,
                              .abandon = clean_up,
                              .poll = is_work_left,
                              .context = &supervisor};
    enum status status = workers_run(&def, error);
    progress_clear(&supervisor.progress);
    return status;
}
