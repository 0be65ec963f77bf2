/* All that is done with one seed, in its own process. */
#include "apps/cli/soak.h"

#include "apps/cli/verdicts.h"
#include "runtime/replay/replay.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static void note_tick(void *context, int64_t tick, int64_t total) {
    struct soak_news *news = context;
    (void)total;
    news->tick = tick;
}

/* What does not fit is left out. */
PRINTF_LIKE(2, 3) static void add_problem(struct soak_news *news, const char *format, ...) {
    size_t size = strlen(news->problems);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(news->problems + size, sizeof news->problems - size, format, arguments);
    va_end(arguments);
}

/* A full disk is not the seed's doing, and must not be kept as its result. */
static const char *blame(struct soak_news *news, const struct error *error) {
    if (error->status == STATUS_IO)
        news->trouble = *error;
    add_problem(news, "%s%s\n", news->replaying ? "its replay failed: " : "", error->message);
    return "failed";
}

static void add_call(void *news, const char *call) {
    add_problem(news, "  %s\n", call);
}

/* Each of these two gives an outcome, or NULL if it finds nothing wrong. */

static const char *record(const struct soak *soak, const struct session_def *def,
                          struct soak_news *news) {
    struct test_run trial = {0};
    struct error error;
    enum status status = soak->expects ? test_run_execute(def, &trial, &error)
                                       : session_run(def, &trial.result, &error);
    news->result = trial.result;
    if (status || test_run_check_ended(def, &trial.result, &error)) {
        const char *outcome = blame(news, &error);
        verdicts_trace(&trial.result.failure, add_call, news);
        test_run_release(&trial);
        return outcome;
    }
    for (size_t i = 0; i < trial.verdicts.count; i++) {
        if (trial.verdicts.items[i].passed)
            continue;
        struct bytes text = {0};
        verdicts_describe(&text, def->content, &trial, i);
        add_problem(news, "%s\n", bytes_text(&text));
        bytes_release(&text);
    }
    test_run_release(&trial);
    return NULL;
}

static const char *replay(const struct session_def *session, struct soak_news *news) {
    struct replay_def def = {.progress = session->progress, .sectors = session->sectors};
    struct replay_result result = {0};
    struct error error;
    const char *outcome = NULL;
    news->replaying = true;
    news->tick = 0;
    if (log_reader_open_file(session->log_path, &def.reader, &error) ||
        replay_run(&def, &result, &error)) {
        outcome = blame(news, &error);
    } else if (result.divergence) {
        const struct difference *first = result.divergence->differences.items;
        add_problem(news, "its replay diverged at tick %" PRId64 ": %s%s%s was %s, and is now %s\n",
                    result.divergence->tick, first->entity ? first->entity : "",
                    first->entity ? "." : "", first->field, first->recorded, first->replayed);
        outcome = "diverged";
    }
    replay_release(&result);
    log_reader_destroy(def.reader);
    return outcome;
}

void soak_try_seed(const struct soak *soak, uint64_t seed, const char *log_path,
                   struct soak_news *news) {
    struct session_def def = soak->def;
    struct chaos chaos;
    struct error error;
    const char *outcome = NULL;
    if (chaos_draw(def.content, soak->chaos, seed, &chaos, &error))
        outcome = blame(news, &error);
    def.content = &chaos.content;
    def.inputs = chaos.commands;
    def.extra_stalls = soak->chaos.stalls > 0;
    def.seed = seed;
    def.log_path = log_path;
    def.progress = (struct session_progress){note_tick, news};
    if (!outcome)
        outcome = record(soak, &def, news);
    if (!outcome)
        outcome = replay(&def, news);
    if (!outcome)
        outcome = *news->problems ? "unexpected" : "passed";
    pool_release(&chaos.pool);
    news->outcome = outcome;
}
