/* Reading a session's options, running it, and printing its result. */
#include "apps/cli/launch.h"

#include "apps/testing/verdicts.h"
#include "apps/text/times.h"
#include "content/inputs.h"
#include "content/limits.h"
#include "platform/program/process.h"
#include "runtime/recorder/overwrite.h"

#include <errno.h>
#include <stdlib.h>

enum { MOST_SEEDS = 1000000 };

/* Returns -1 unless a seed is there. */
static int64_t take_seed(const char **text) {
    if (**text < '0' || **text > '9')
        return -1;
    char *end = NULL;
    errno = 0;
    int64_t seed = strtoll(*text, &end, 10);
    *text = end;
    return errno ? -1 : seed;
}

enum status launch_read_seeds(const struct cli *cli, struct seed_range *seeds,
                              struct error *error) {
    int64_t first = 1;
    if (cli_exclusive(cli, "--seed", "--seeds", error) ||
        cli_integer(cli, "--seed", 0, INT64_MAX, &first, error))
        return error->status;
    if (cli_has(cli, "--seed"))
        *seeds = (struct seed_range){(uint64_t)first, 1};
    const char *text = cli_text(cli, "--seeds");
    if (!text)
        return STATUS_OK;
    const char *rest = text;
    int64_t last = take_seed(&rest);
    if (*rest == '-') {
        rest++;
        first = last;
        last = take_seed(&rest);
    }
    if (*rest || first < 0 || last < first || last - first >= MOST_SEEDS)
        return error_set(error, STATUS_BAD_INPUT,
                         "--seeds takes a count, as 20, or a rising range, as 5-9, of 1 to %d "
                         "seeds, not \"%s\"",
                         MOST_SEEDS, text);
    *seeds = (struct seed_range){(uint64_t)first, (uint64_t)(last - first + 1)};
    return STATUS_OK;
}

enum status launch_read_shard(const struct cli *cli, int64_t *shard, int64_t *shards,
                              struct error *error) {
    enum { MOST_SHARDS = 1000000 };
    const char *text = cli_text(cli, "--shard");
    *shard = *shards = 1;
    if (!text)
        return STATUS_OK;
    char *rest = NULL;
    *shard = strtoll(text, &rest, 10);
    *shards = *rest == '/' ? strtoll(rest + 1, &rest, 10) : 0;
    if (*rest || *shard < 1 || *shard > *shards || *shards > MOST_SHARDS)
        return error_set(error, STATUS_BAD_INPUT,
                         "--shard takes I/N, as 3/8, with I from 1 to N and N at most %d, not "
                         "\"%s\"",
                         MOST_SHARDS, text);
    return STATUS_OK;
}

enum status launch_read_jobs(const struct cli *cli, int64_t *jobs, struct error *error) {
    *jobs = fixed_clamp(thread_processor_count(), 1, BATCH_MOST_JOBS);
    return cli_integer(cli, "--jobs", 1, BATCH_MOST_JOBS, jobs, error);
}

enum status launch_read_options(struct cli *cli, struct session_def *def, struct error *error) {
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
    def->no_expect |= cli_has(cli, "--no-expect");
    const char *path = cli_text(cli, "--inputs");
    struct inputs inputs = {0};
    if (path && inputs_load(session_own_content(def), path, &cli->pool, &inputs, error))
        return error->status;
    def->inputs = inputs.commands;
    def->stalls = inputs.stalls;
    return STATUS_OK;
}

enum status launch_define(struct cli *cli, const char *scenario, struct session_def *def,
                          struct error *error) {
    content_destroy(cli->scenario);
    cli->scenario = NULL;
    if (cli_load_scenario(cli, scenario, error))
        return error->status;
    def->scenario = scenario;
    def->content = cli->scenario;
    def->seed = cli->scenario->seed;
    def->ticks = session_ticks_for(cli->scenario, cli->scenario->duration_us);
    return launch_read_options(cli, def, error);
}

enum status launch_check_targets(const struct cli *cli, const struct content *content,
                                 struct error *error) {
    if (overwrite_check_scenario(cli_text(cli, "--log"), content, error))
        return error->status;
    return overwrite_check_scenario(cli_text(cli, "-o"), content, error);
}

static size_t count_unchecked(const struct session_def *def) {
    size_t written = session_own_content(def)->expectations.count;
    return def->no_expect ? 0 : written - session_expectations(def).count;
}

static void write_origin(const struct cli *cli, const struct session_def *def) {
    struct writer *json = cli->json;
    struct pool pool = {0};
    struct arena arena = {.pool = &pool};
    struct span rest = bytes_span(def->adjustments);
    writer_text(json, "parent", def->parent_uid);
    writer_int(json, "fork_tick", def->fork_tick);
    writer_int(json, "unchecked_expectations", (int64_t)count_unchecked(def));
    writer_begin_array(json, "adjustments");
    for (struct record record; !record_take(&rest, &record); arena_reset(&arena)) {
        struct adjustment adjustment;
        struct error error;
        if (record_get(&record, &arena, &adjustment, &error)) {
            def->adjustments->failed = true;
            break;
        }
        writer_begin_object(json, NULL);
        writer_text(json, "kind", adjustment.kind);
        writer_text(json, "entity", adjustment.entity);
        writer_int_or_null(json, "interaction", adjustment.interaction);
        writer_text(json, "text", adjustment.text);
        writer_end_object(json);
    }
    writer_end_array(json);
    pool_release(&pool);
}

static void advise_why(const struct cli *cli, const struct session_def *def,
                       const struct test_run *run) {
    struct bytes command = {0};
    if (!run->result.held.broken || (!run->result.session && !def->log_path))
        return;
    if (run->result.session) {
        bytes_printf(&command, "%" PRId64, run->result.session);
        cli_put_option(cli, "--db", &command);
    } else {
        terminal_append_shell_word(&command, def->log_path);
    }
    output_line(cli->out, "To see what led there: troupe why %s", bytes_text(&command));
    bytes_release(&command);
}

/* `failure` is the session's own, or NULL. */
static void print_result(struct cli *cli, const struct session_def *def, const struct test_run *run,
                         const char *failure, const struct run_verdict *verdict) {
    const struct session_result *result = &run->result;
    const struct content *content = session_own_content(def);
    int64_t first_tick = session_first_tick(def);
    struct writer *json = cli->json;
    char hash[HASH_TEXT_SIZE];
    char time[TIMES_TEXT_SIZE];
    hash_format(result->hash, hash);
    cli->out->keep = true;
    if (json) {
        writer_begin_object(json, NULL);
        writer_bool(json, "ok", !failure && !verdict->error.status);
        writer_int_or_null(json, "session", result->session);
        writer_int(json, "ticks", result->ticks);
        writer_int(json, "ops", result->ops);
        writer_text(json, "hash", hash);
        writer_text(json, "status", failure ? "failed" : "complete");
        writer_bool(json, "stopped", verdict->stopped_early);
        writer_text(json, "error", failure);
        verdicts_write(json, run);
        if (def->start)
            write_origin(cli, def);
        output_end_json(cli->out, cli->json);
        return;
    }
    if (result->session)
        output_printf(cli->out, "Session %" PRId64, result->session);
    else
        output_text(cli->out, "The session");
    if (first_tick)
        output_printf(cli->out, ", loaded at %s,",
                      times_format(tick_start_us(first_tick, content->tick_rate), time));
    output_printf(cli->out, " %s %" PRId64 " tick%s (%s): %" PRId64 " operation%s, hash %s.\n",
                  failure      ? "failed after"
                  : first_tick ? "ran on to"
                               : "ran",
                  result->ticks, plural(result->ticks),
                  times_format(tick_start_us(result->ticks, content->tick_rate), time), result->ops,
                  plural(result->ops), hash);
    verdicts_print(cli->out, run);
    advise_why(cli, def, run);
    if (!failure && count_unchecked(def))
        output_line(
            cli->out,
            "`expect` is not checked, because a loaded session lacks its past. A fork checks it.");
}

static void print_rule_line(void *context, const char *line) {
    (void)context;
    (void)fprintf(stderr, "%s\n", line);
}

static enum status prepare(struct cli *cli, struct session_def *def, struct error *error) {
    def->label = cli_text(cli, "--label");
    def->log_path = cli_text(cli, "--log");
    def->notify = terminal_notify;
    def->printer.print = print_rule_line;
    /* Nobody can edit a recording's queries, so a wrong one there only fails as a verdict. */
    if (cli_check_target(cli, def->log_path, error) ||
        launch_check_targets(cli, session_own_content(def), error) ||
        (session_expectations(def).count && (def->edit || !def->history) &&
         test_run_check_queries(session_own_content(def), error)) ||
        cli_read_cache(cli, &def->sectors, error))
        return error->status;
    struct bake_result baked;
    enum status status = bake_ahead(def, cli_begin_bake(cli), &baked, error);
    cli_end_bake(cli, &baked);
    if (status || cli_has(cli, "--no-db"))
        return status;
    return store_open(cli_text(cli, "--db"), STORE_CREATE, &def->store, error);
}

enum status launch_session(struct cli *cli, struct session_def def,
                           const struct session_runner *server, struct error *error) {
    if (prepare(cli, &def, error))
        return error->status;
    def.progress = cli_show_ticks(cli, "running", def.content->tick_rate);
    def.stop = signals_catch_stop();
    struct bytes adjustments = {0};
    def.adjustments = &adjustments;
    struct test_run run;
    enum status status =
        test_run_execute_with(server ? *server : (struct session_runner){0}, &def, &run, error);
    progress_clear(&cli->progress);
    store_close(def.store);
    struct run_verdict verdict =
        status ? (struct run_verdict){0} : verdicts_judge(&def, server, &run);
    /* After a failed write, these would be the figures of ticks that were not kept. */
    if (run.result.began && status != STATUS_IO)
        print_result(cli, &def, &run, status ? error->message : NULL, &verdict);
    if (!status && cli->json && adjustments.failed)
        status = error_no_memory(error);
    bytes_release(&adjustments);
    if (verdict.error.status) {
        *error = verdict.error;
        status = error->status;
    }
    /* The traceback follows the error, so the error cannot be left for the frame to print. */
    if (status && *run.result.failure.traceback) {
        terminal_report("%s", error->message);
        output_lines(&(struct output){.stream = stderr}, 2, run.result.failure.traceback);
        error->message[0] = '\0';
    }
    test_run_release(&run);
    return status;
}
