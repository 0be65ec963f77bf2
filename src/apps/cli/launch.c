/* What the commands that start a session share. */
#include "apps/cli/launch.h"

#include "apps/cli/json.h"
#include "apps/cli/signals.h"
#include "apps/cli/verdicts.h"
#include "apps/text/plural.h"
#include "apps/text/times.h"
#include "content/limits.h"

#include <inttypes.h>
#include <stdio.h>

enum status launch_read_options(const struct cli *cli, struct session_def *def, struct pool *pool,
                                struct error *error) {
    int64_t seed = 0;
    int64_t duration_us = 0;
    if (cli_integer(cli, "--seed", 0, INT64_MAX, &seed, error) ||
        cli_time(cli, "--duration", &duration_us, error))
        return error->status;
    if (duration_us > LIMIT_TIME_US)
        return error_set(error, STATUS_BAD_INPUT, "--duration is at most a year");
    if (cli_has(cli, "--seed"))
        def->seed = (uint64_t)seed;
    if (cli_has(cli, "--duration"))
        def->ticks = session_ticks_for(def->content, SOME_INT(duration_us));
    def->no_audio = cli_has(cli, "--no-audio");
    const char *inputs = cli_text(cli, "--inputs");
    return inputs ? content_load_inputs(def->content, inputs, pool, &def->inputs, error)
                  : STATUS_OK;
}

static void show_progress(void *context, int64_t tick, int64_t total) {
    struct tick_progress *progress = context;
    int64_t seconds = tick / progress->tick_rate;
    if (total)
        progress_show(&progress->line, "%s: %" PRId64 ":%02d, %d%%", progress->verb, seconds / 60,
                      (int)(seconds % 60), (int)(fixed_min(tick, total) * 100 / total));
    else
        progress_show(&progress->line, "%s: %" PRId64 ":%02d", progress->verb, seconds / 60,
                      (int)(seconds % 60));
}

struct session_progress launch_progress(struct tick_progress *progress) {
    return (struct session_progress){show_progress, progress};
}

struct conclusion {
    const char *failure; /* of the session itself */
    bool stopped;        /* before its end */
    struct error verdict;
};

static void print_result(struct cli *cli, const struct session_def *def,
                         const struct test_run *trial, const struct conclusion *conclusion) {
    const char *failure = conclusion->failure;
    const struct session_result *result = &trial->result;
    char hash[HASH_TEXT_SIZE];
    char time[TIMES_TEXT_SIZE];
    hash_format(result->hash, hash);
    cli->out->keep = true;
    if (cli_has(cli, "--json")) {
        output_json(cli->out,
                    json_pack("{sb so sI sI ss ss sb so so so}", "ok",
                              !failure && !conclusion->verdict.status, "session",
                              result->session ? json_integer(result->session) : json_null(),
                              "ticks", (json_int_t)result->ticks, "ops", (json_int_t)result->ops,
                              "hash", hash, "status", failure ? "failed" : "complete", "stopped",
                              conclusion->stopped, "error", cli_json_text(failure), "traceback",
                              verdicts_trace_json(&result->failure), "expectations",
                              verdicts_json(def->content, trial)));
        return;
    }
    if (result->session)
        output_printf(cli->out, "Session %" PRId64, result->session);
    else
        output_text(cli->out, "The session");
    output_printf(cli->out, " %s %" PRId64 " tick%s (%s): %" PRId64 " operation%s, hash %s.\n",
                  failure ? "failed after" : "ran", result->ticks, plural(result->ticks),
                  times_format(tick_start_us(result->ticks, def->content->tick_rate), time),
                  result->ops, plural(result->ops), hash);
    verdicts_print(cli->out, def->content, trial);
}

/* A real clock cannot wait for a sector to be baked, so then they all are first. */
static enum status prepare_hearing(const struct cli *cli, struct session_def *def,
                                   struct bake_cache *cache, struct error *error) {
    if (acoustic_options_read(cli, cache, &def->sectors, error))
        return error->status;
    if (def->mode != SESSION_REALTIME || !def->sectors.load)
        return STATUS_OK;
    struct bake_result result;
    return acoustic_options_bake((struct bake_def){.level = def->content->level, .cache = cache},
                                 &result, error);
}

static enum status check_target(const struct cli *cli, const char *option,
                                const struct content *content, struct error *error) {
    const char *path = cli_text(cli, option);
    if (path && content_was_read_from(content, path))
        return error_set(error, STATUS_BAD_INPUT,
                         "%s: this is one of the scenario's files; write to another", path);
    return STATUS_OK;
}

enum status launch_check_targets(const struct cli *cli, const struct content *content,
                                 struct error *error) {
    return check_target(cli, "--log", content, error) ? error->status
                                                      : check_target(cli, "-o", content, error);
}

static void print_rule_line(void *context, const char *line) {
    (void)context;
    (void)fprintf(stderr, "%s\n", line);
}

/* A session that has no end of its own cannot be stopped before it. */
static bool was_stopped_early(const struct session_def *def, bool is_served, int64_t ticks) {
    if (def->ticks.set)
        return ticks < def->ticks.value;
    return *def->stop && !is_served && !content_has_routine(def->content);
}

/* Expectations speak of a whole session, and stopping a server before its end is no failure. */
static struct conclusion judge(const struct session_def *def, bool is_served,
                               const struct test_run *trial) {
    struct conclusion conclusion = {.stopped =
                                        was_stopped_early(def, is_served, trial->result.ticks)};
    if (is_served && conclusion.stopped)
        return conclusion;
    if (trial->failures)
        error_set(&conclusion.verdict, STATUS_FAILED, "%zu of %zu expectations failed%s",
                  trial->failures, trial->verdicts.count,
                  conclusion.stopped ? ", in a session that was stopped before its end" : "");
    else if (trial->verdicts.count && conclusion.stopped)
        error_set(&conclusion.verdict, STATUS_FAILED,
                  "the session was stopped before its end, so its expectations were checked on "
                  "only a part of it");
    return conclusion;
}

static void print_call(void *context, const char *call) {
    struct output errors = {.stream = stderr};
    (void)context;
    output_line(&errors, "  %s", call);
}

/* The traceback follows the error, so the error cannot be left for the frame to print. */
static void print_traceback(const struct session_result *result, struct error *error) {
    terminal_report("%s", error->message);
    verdicts_trace(&result->failure, print_call, NULL);
    error->message[0] = '\0';
}

enum status launch_session(struct cli *cli, struct session_def def, struct error *error) {
    return launch_session_with((struct session_runner){0}, cli, def, error);
}

enum status launch_session_with(struct session_runner runner, struct cli *cli,
                                struct session_def def, struct error *error) {
    struct tick_progress progress = {.verb = "running", .tick_rate = def.content->tick_rate};
    def.label = cli_text(cli, "--label");
    def.log_path = cli_text(cli, "--log");
    def.notify = terminal_notify;
    def.progress = launch_progress(&progress);
    def.printer.print = print_rule_line;
    if (def.log_path && cli_check_target(cli, def.log_path, error))
        return error->status;
    /* Nobody can edit a recording's queries, so a wrong one there only fails as a verdict. */
    if (launch_check_targets(cli, def.content, error) ||
        (!def.parent && test_run_check_queries(def.content, error)))
        return error->status;
    struct bake_cache cache;
    if (prepare_hearing(cli, &def, &cache, error))
        return error->status;
    if (!cli_has(cli, "--no-db") &&
        store_open(cli_text(cli, "--db"), STORE_CREATE, &def.store, error))
        return error->status;
    def.stop = signals_catch_stop();
    struct test_run trial;
    enum status status = test_run_execute_with(runner, &def, &trial, error);
    progress_clear(&progress.line);
    if (def.store)
        store_close(def.store);
    if (cli_has(cli, "--no-expect"))
        trial.failures = trial.verdicts.count = 0;
    struct conclusion conclusion =
        !status ? judge(&def, runner.run, &trial) : (struct conclusion){.failure = error->message};
    /* After a failed write, these would be the figures of ticks that were not kept. */
    if (trial.result.began && status != STATUS_IO)
        print_result(cli, &def, &trial, &conclusion);
    if (conclusion.verdict.status) {
        *error = conclusion.verdict;
        status = error->status;
    }
    if (status && *trial.result.failure.traceback)
        print_traceback(&trial.result, error);
    test_run_release(&trial);
    return status;
}
