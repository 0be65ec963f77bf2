/* The work of one seed's process: record, check, replay. */
#include "apps/testing/soak.h"

#include "apps/testing/verdicts.h"
#include "runtime/replay/replay.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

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
    verdicts_visit_problems(def->content, &run, &error, add_line, state);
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

void soak_try_seed(const struct soak *soak, uint64_t seed, const char *log_path,
                   struct soak_seed_state *state) {
    struct session_def def = soak->def;
    struct chaos chaos;
    struct error error;
    const char *outcome = NULL;
    if (chaos_draw(def.content, soak->chaos, seed, &chaos, &error))
        outcome = fail(state, &error);
    def.content = &chaos.content;
    def.inputs = chaos.commands;
    def.extra_stalls = soak->chaos.stalls > 0;
    def.seed = seed;
    def.log_path = log_path;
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
