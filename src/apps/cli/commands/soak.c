/* `troupe soak`: run a scenario over many seeds, and report those that fail. */
#include "apps/testing/soak.h"

#include "apps/cli/launch.h"
#include "apps/testing/junit.h"
#include "platform/program/process.h"

#include <stdlib.h>

enum {
    DEFAULT_SEEDS = 100,
    MOST_SHARDS = 1000000,
    MOST_DRAWN = 100000,
    MOST_MEMORY_MB = SIZE_MAX > UINT32_MAX ? 10000000 : 4000,
};

static enum status read_shard(const struct cli *cli, struct soak *soak, struct error *error) {
    const char *text = cli_text(cli, "--shard");
    soak->shard = soak->shards = 1;
    if (!text)
        return STATUS_OK;
    char *rest = NULL;
    soak->shard = strtoll(text, &rest, 10);
    soak->shards = *rest == '/' ? strtoll(rest + 1, &rest, 10) : 0;
    if (*rest || soak->shard < 1 || soak->shard > soak->shards || soak->shards > MOST_SHARDS)
        return error_set(error, STATUS_BAD_INPUT,
                         "--shard takes I/N, as 3/8, with I from 1 to N and N at most %d, not "
                         "\"%s\"",
                         MOST_SHARDS, text);
    for (uint64_t i = 0; i < soak->seeds.count; i++)
        if (soak_owns(soak, soak->seeds.first + i))
            return STATUS_OK;
    return error_set(error, STATUS_BAD_INPUT,
                     "--shard %s has none of the seeds, so it would check nothing; use fewer "
                     "shards, or more seeds",
                     text);
}

/* Reads a number for each minute, and gives the number for the whole session. */
static enum status read_rate(const struct cli *cli, const struct soak *soak, const char *name,
                             int64_t *count, struct error *error) {
    int64_t rate = 0;
    if (cli_integer(cli, name, 0, MOST_DRAWN, &rate, error))
        return error->status;
    if (rate && !soak->def.ticks.set)
        return error_set(error, STATUS_BAD_INPUT,
                         "%s needs a duration; give the scenario one, or use --duration", name);
    *count = fixed_div_ceil(rate * soak->chaos.span_us, INT64_C(60) * SECOND_US);
    if (*count > MOST_DRAWN)
        return error_set(error, STATUS_BAD_INPUT,
                         "%s comes to more than %d in a session; lower it, or the duration", name,
                         MOST_DRAWN);
    return STATUS_OK;
}

static enum status read_options(struct cli *cli, struct soak *soak, struct error *error) {
    struct session_def *def = &soak->def;
    *soak = (struct soak){.def = {.mode = SESSION_SINGLE, .label = cli_text(cli, "--label")},
                          .seeds = {1, DEFAULT_SEEDS},
                          .expects = !cli_has(cli, "--no-expect"),
                          .keeps_passing = !cli_has(cli, "--only-failures")};
    if (launch_read_seeds(cli, &soak->seeds, error) || read_shard(cli, soak, error) ||
        launch_read_jobs(cli, &soak->jobs, error) ||
        cli_time(cli, "--timeout", &soak->timeout_us, error) ||
        cli_integer(cli, "--memory", 1, MOST_MEMORY_MB, &soak->memory_mb, error) ||
        cli_check_target(cli, cli_text(cli, "--junit"), error) ||
        (!soak->keeps_passing && cli_require(cli, "--logs", error)) ||
        cli_read_cache(cli, &def->sectors, error) ||
        launch_define(cli, cli->operands[0], def, error) || test_run_prepare(def, error))
        return error->status;
    if (def->ticks.set)
        soak->chaos.span_us = tick_start_us(def->ticks.value, def->content->tick_rate);
    if (read_rate(cli, soak, "--random-commands", &soak->chaos.commands, error))
        return error->status;
    return read_rate(cli, soak, "--random-stalls", &soak->chaos.stalls, error);
}

struct soak_report {
    struct cli *cli;
    const struct soak *soak;
    int64_t passed, failed, unfinished;
    struct junit junit;
    struct cli_json_list runs;
};

/* Appends the command that runs one seed again. With --logs it would find the seed done. */
static void put_command(struct bytes *text, const struct cli *cli, uint64_t seed) {
    static const char *const options[] = {"--duration",  "--random-commands", "--random-stalls",
                                          "--no-expect", "--timeout",         "--memory"};
    bytes_append_text(text, "troupe soak ");
    terminal_append_shell_word(text, cli->operands[0]);
    bytes_printf(text, " --seed %" PRIu64, seed);
    for (size_t i = 0; i < COUNT_OF(options); i++)
        cli_put_option(cli, options[i], text);
}

static void print_result(struct soak_report *report, struct soak_result *result,
                         const char *again) {
    struct output *out = report->cli->out;
    struct campaign_path path = soak_log_path(report->soak, result->seed);
    const char *log = file_exists(path.text) ? path.text : NULL;
    if (report->cli->json) {
        struct writer *json = cli_json_list_add(&report->runs);
        writer_begin_object(json, NULL);
        soak_write_result(json, result);
        writer_text(json, "log", log);
        writer_text(json, "command", again);
        writer_end_object(json);
    } else if (!result->ok) {
        output_line(out, "FAILED seed %" PRIu64, result->seed);
        output_lines(out, 9, bytes_text(&result->problems));
        output_line(out, "         to see it again: %s", again);
        if (log)
            output_line(out, "         its log is %s", log);
    }
}

static void report_seed(struct soak_report *report, uint64_t seed) {
    struct soak_result result = {0};
    struct bytes again = {0};
    enum junit_verdict verdict = JUNIT_ERROR;
    put_command(&again, report->cli, seed);
    if (soak_read_result(report->soak, seed, &result)) {
        ++*(result.ok ? &report->passed : &report->failed);
        verdict = result.ok ? JUNIT_PASSED : JUNIT_FAILED;
        print_result(report, &result, bytes_text(&again));
    } else {
        report->unfinished++;
        bytes_append_text(&result.problems, "the soak was interrupted");
    }
    if (cli_has(report->cli, "--junit"))
        junit_add_seed(&report->junit, report->soak->def.scenario, seed, result.took_ms * 1000,
                       verdict, bytes_text(&result.problems), bytes_text(&again));
    bytes_release(&again);
    bytes_release(&result.problems);
}

static void summarise(struct soak_report *report) {
    struct cli *cli = report->cli;
    int64_t done = report->passed + report->failed;
    int64_t earlier = done - report->soak->finished;
    cli->out->keep = true;
    if (cli->json) {
        writer_begin_object(cli->json, NULL);
        writer_bool(cli->json, "ok", !report->failed && !report->unfinished);
        writer_text(cli->json, "scenario", report->soak->def.scenario);
        writer_text(cli->json, "label", report->soak->def.label);
        writer_int(cli->json, "passed", report->passed);
        writer_int(cli->json, "failed", report->failed);
        writer_int(cli->json, "unfinished", report->unfinished);
        writer_int(cli->json, "resumed", earlier);
        cli_json_list_end(&report->runs, cli->json, "runs");
        output_end_json(cli->out, cli->json);
        return;
    }
    output_printf(cli->out, "%" PRId64 " seed%s: %" PRId64 " passed, %" PRId64 " failed", done,
                  plural(done), report->passed, report->failed);
    if (earlier > 0)
        output_printf(cli->out, "; %" PRId64 " had been run before", earlier);
    output_text(cli->out, ".\n");
}

/* Reports from the folder alone, in the order of the seeds. */
static enum status report_seeds(struct cli *cli, const struct soak *soak, struct error *error) {
    struct soak_report report = {.cli = cli, .soak = soak, .junit.suite = "troupe soak"};
    for (uint64_t i = 0; i < soak->seeds.count; i++)
        if (soak_owns(soak, soak->seeds.first + i))
            report_seed(&report, soak->seeds.first + i);
    summarise(&report);
    if (junit_finish(&report.junit, cli_text(cli, "--junit"), error))
        return error->status;
    if (report.unfinished)
        return error_set(error, STATUS_FAILED, "interrupted with %" PRId64 " seeds to go; %s",
                         report.unfinished,
                         soak->campaign.temporary ? "a soak with --logs can be resumed"
                                                  : "the same command resumes it");
    return report.failed ? STATUS_FAILED : STATUS_OK;
}

static enum status run(struct cli *cli, struct error *error) {
    struct soak soak;
    if (read_options(cli, &soak, error))
        return error->status;
    const atomic_bool *stop = signals_catch_stop();
    if (soak_open(&soak, cli_text(cli, "--logs"), error))
        return error->status;
    enum status status = soak_run(&soak, stop, error);
    if (!status)
        status = report_seeds(cli, &soak, error);
    soak_close(&soak);
    return status;
}

const struct cli_command cli_soak_command = {
    .name = "soak",
    .summary = "run a scenario over many seeds, and report those that fail",
    .usage = "SCENARIO [OPTIONS]",
    .description =
        "Runs seeds 1 to 100, unless told others, each in a process of its own. A seed passes if "
        "its session completes, its `expect` queries hold and it replays. With --logs, the same "
        "command resumes after an interruption, shards may share the folder, and `troupe import` "
        "puts its logs in a database.\n"
        "The exit status is 1 if a seed fails or the soak is interrupted.",
    .examples = {"troupe soak examples/plaza.yaml --seeds 1000 --logs monday --label monday",
                 "troupe soak game.yaml --random-commands 60 --random-stalls 10 --no-expect",
                 "troupe soak game.yaml --seeds 1-50000 --shard 3/20 --logs /shared/night"},
    .options = {CLI_OPTION_SEEDS,
                {"--seed", "N", "use this seed alone", NULL, NULL},
                {"--shard", "I/N", "run the Ith of N shares of the seeds, from 1", NULL, NULL},
                CLI_OPTION_JOBS,
                CLI_OPTION_DURATION,
                {"--random-commands", "N", "add N random commands a minute", NULL, NULL},
                {"--random-stalls", "N", "add N random stalls a minute", NULL, NULL},
                {"--no-expect", NULL, "do not hold seeds to the `expect` queries", NULL, NULL},
                {"--timeout", "TIME", "fail a seed that takes longer; 0 for never", "600", NULL},
                {"--memory", "MB", "fail a seed that needs more address space", NULL, NULL},
                {"--logs", "DIR", "keep each seed's log and result in this folder", NULL, NULL},
                {"--only-failures", NULL, "keep no log of a seed that passes", NULL, NULL},
                CLI_OPTION_LABEL,
                CLI_OPTION_JUNIT,
                CLI_OPTION_CACHE,
                CLI_OPTION_ACOUSTIC_BUDGET,
                CLI_OPTION_JSON,
                CLI_OPTION_OUTPUT},
    .least_operands = 1,
    .most_operands = 1,
    .run = run,
};
