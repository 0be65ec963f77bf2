/* `troupe soak`: run a scenario over many seeds, and report its failures by cause. */
#include "apps/testing/soak.h"

#include "apps/cli/launch.h"
#include "apps/coverage/report.h"
#include "apps/player/player.h"
#include "apps/shrink/example.h"
#include "platform/program/process.h"

enum {
    DEFAULT_SEEDS = 100,
    MOST_DRAWN = 100000,
    MOST_TRIALS = 100000000,
    PLAYER_SPAN_S =
        60, /* over which inputs are spread if a scenario with a `player` has no duration */
    MOST_MEMORY_MB = SIZE_MAX > UINT32_MAX ? 10000000 : 4000,
};

static enum status read_shard(const struct cli *cli, struct soak *soak, struct error *error) {
    const char *text = cli_text(cli, "--shard");
    if (launch_read_shard(cli, &soak->shard, &soak->shards, error))
        return error->status;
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
    if (rate && !soak->def.ticks.set && !soak->def.content->player)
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
                          .fails_fast = cli_has(cli, "--fail-fast"),
                          .keeps_passing = !cli_has(cli, "--only-failures")};
    if (launch_read_seeds(cli, &soak->seeds, error) || read_shard(cli, soak, error) ||
        launch_read_jobs(cli, &soak->jobs, error) ||
        cli_time(cli, "--timeout", &soak->timeout_us, error) ||
        cli_integer(cli, "--memory", 1, MOST_MEMORY_MB, &soak->memory_mb, error) ||
        cli_check_target(cli, cli_text(cli, "--junit"), error) ||
        cli_check_target(cli, cli_text(cli, "--lcov"), error) ||
        (!soak->keeps_passing && cli_require(cli, "--logs", error)) ||
        cli_read_cache(cli, &def->sectors, error) ||
        launch_define(cli, cli->operands[0], def, error) || test_run_prepare(def, error))
        return error->status;
    soak->chaos.span_us = def->ticks.set ? tick_start_us(def->ticks.value, def->content->tick_rate)
                                         : PLAYER_SPAN_S * SECOND_US;
    if (read_rate(cli, soak, "--random-commands", &soak->chaos.commands, error))
        return error->status;
    return read_rate(cli, soak, "--random-stalls", &soak->chaos.stalls, error);
}

struct soak_report {
    struct cli *cli;
    const struct soak *soak;
    int64_t passed, failed, unfinished;
    bool was_interrupted; /* otherwise --fail-fast left the unfinished seeds */
    struct soak_findings findings;
    struct junit junit, cause_cases;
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

static void write_run(struct soak_report *report, const struct soak_result *result,
                      const char *again) {
    struct campaign_path log = soak_log_path(report->soak, result->seed);
    struct writer *json = cli_json_list_add(&report->runs);
    writer_begin_object(json, NULL);
    soak_write_result(json, result);
    writer_text(json, "log", file_exists(log.text) ? log.text : NULL);
    writer_text(json, "command", again);
    writer_end_object(json);
}

static void report_seed(struct soak_report *report, uint64_t seed) {
    struct soak_result result = {0};
    struct bytes again = {0};
    enum junit_verdict verdict = report->was_interrupted ? JUNIT_ERROR : JUNIT_SKIPPED;
    put_command(&again, report->cli, seed);
    if (soak_read_result(report->soak, seed, &result)) {
        ++*(result.ok ? &report->passed : &report->failed);
        verdict = result.ok ? JUNIT_PASSED : JUNIT_FAILED;
        soak_findings_add(&report->findings, report->soak, &result);
        if (report->cli->json)
            write_run(report, &result, bytes_text(&again));
    } else {
        report->unfinished++;
        bytes_append_text(&result.problems, report->was_interrupted
                                                ? "the soak was interrupted"
                                                : "the soak stopped at its first failure\n");
    }
    if (cli_has(report->cli, "--junit"))
        junit_add_seed(&report->junit, report->soak->def.scenario, seed, result.took_ms * 1000,
                       verdict, bytes_text(&result.problems), bytes_text(&again));
    bytes_release(&again);
    soak_result_release(&result);
}

/* Only then can it be said that a `sometimes` held in no seed. */
static bool has_all_seeds(const struct soak_report *report) {
    return report->soak->shards == 1 && !report->unfinished;
}

static int64_t count_unmet(const struct soak_report *report) {
    return has_all_seeds(report) ? failures_unmet(&report->findings.sometimes) : 0;
}

static int64_t count_resumed(const struct soak_report *report) {
    return report->passed + report->failed - report->soak->finished;
}

static bool is_ok(const struct soak_report *report) {
    return !report->failed && !report->unfinished && !count_unmet(report);
}

static void write_report(struct soak_report *report) {
    struct writer *json = report->cli->json;
    writer_begin_object(json, NULL);
    writer_bool(json, "ok", is_ok(report));
    writer_text(json, "scenario", report->soak->def.scenario);
    writer_text(json, "label", report->soak->def.label);
    writer_int(json, "passed", report->passed);
    writer_int(json, "failed", report->failed);
    writer_int(json, "unfinished", report->unfinished);
    writer_int(json, "resumed", count_resumed(report));
    failures_write(&report->findings.failures, "failures", json);
    failures_write(&report->findings.sometimes, "sometimes", json);
    coverage_write_summary(&report->findings.coverage, json, "coverage");
    cli_json_list_end(&report->runs, json, "runs");
    output_end_json(report->cli->out, json);
}

static bool leaves_shrinking(const struct soak *soak) {
    return soak->shards > 1 && !soak->campaign.temporary;
}

static void print_advice(const struct soak_report *report) {
    const struct soak *soak = report->soak;
    const struct failures *failures = &report->findings.failures;
    struct output *out = report->cli->out;
    bool has_query = false;
    for (size_t i = 0; i < failures->groups.count; i++)
        has_query |= failures->groups.items[i]->cause.kind == CAUSE_EXPECT;
    if (has_query && soak->chaos.commands)
        output_text(
            out, "Random commands break most stories; --no-expect drops the `expect` queries.\n");
    if (soak->def.content->player && !cli_has(report->cli, "--random-commands"))
        output_text(out,
                    "The `player` gave no commands; --random-commands 60 asks for one a second.\n");
    if (soak->def.label && soak->campaign.temporary)
        output_text(out,
                    "Nothing is kept under the --label; `troupe compare` needs --logs FOLDER.\n");
    if (report->failed && leaves_shrinking(soak))
        output_text(
            out, "When all shards have ended, run this without --shard to shrink the failures.\n");
}

static void print_report(const struct soak_report *report) {
    struct output *out = report->cli->out;
    int64_t done = report->passed + report->failed;
    int64_t causes = (int64_t)report->findings.failures.groups.count;
    failures_print(&report->findings.failures, has_all_seeds(report), out);
    failures_print(&report->findings.sometimes, has_all_seeds(report), out);
    print_advice(report);
    coverage_print_summary(&report->findings.coverage, out);
    output_printf(out, "%" PRId64 " seed%s: %" PRId64 " passed, %" PRId64 " failed", done,
                  plural(done), report->passed, report->failed);
    if (causes)
        output_printf(out, ", with %" PRId64 " cause%s", causes, plural(causes));
    if (count_resumed(report) > 0)
        output_printf(out, "; %" PRId64 " had been run before", count_resumed(report));
    if (report->unfinished && !report->was_interrupted)
        output_printf(out, "; --fail-fast left %" PRId64 " unrun", report->unfinished);
    if (count_unmet(report))
        output_printf(out, "; %" PRId64 " `sometimes` held in no seed", count_unmet(report));
    output_text(out, ".\n");
}

/* A failure that gets no file is still repeated by soaking its seed. */
static enum status give_examples(struct soak_report *report, struct maybe_int most_trials,
                                 const atomic_bool *stop, struct error *error) {
    struct failures *failures = &report->findings.failures;
    enum status status = leaves_shrinking(report->soak)
                             ? STATUS_OK
                             : soak_make_examples(report->soak, failures, most_trials, stop, error);
    for (size_t i = 0; i < failures->groups.count; i++) {
        struct failure_group *group = failures->groups.items[i];
        if (!group->command.size)
            put_command(&group->command, report->cli, group->seed);
    }
    return status;
}

static enum status write_files(struct soak_report *report, struct error *error) {
    const char *scenario = report->soak->def.scenario;
    const struct soak_findings *findings = &report->findings;
    failures_add_cases(&findings->failures, true, scenario, &report->cause_cases);
    failures_add_cases(&findings->sometimes, has_all_seeds(report), scenario, &report->cause_cases);
    report->junit.next = &report->cause_cases;
    if (junit_finish(&report->junit, cli_text(report->cli, "--junit"), error))
        return error->status;
    return lcov_write(&findings->coverage, cli_text(report->cli, "--lcov"), error);
}

/* Reports from the folder alone, in the order of the seeds. A night's results are still reported if
 * their examples cannot be made. */
static enum status report_seeds(struct soak_report *report, struct maybe_int most_trials,
                                const atomic_bool *stop, struct error *error) {
    const struct soak *soak = report->soak;
    for (uint64_t i = 0; i < soak->seeds.count; i++)
        if (soak_owns(soak, soak->seeds.first + i))
            report_seed(report, soak->seeds.first + i);
    enum status status = soak_findings_end(&report->findings, soak, error);
    if (!status)
        status = give_examples(report, most_trials, stop, error);
    report->cli->out->keep = true;
    if (report->cli->json)
        write_report(report);
    else
        print_report(report);
    if (write_files(report, error) || status)
        return error->status;
    if (report->unfinished && report->was_interrupted)
        return error_set(error, STATUS_FAILED, "interrupted with %" PRId64 " seeds to go; %s",
                         report->unfinished,
                         soak->campaign.temporary ? "a soak with --logs can be resumed"
                                                  : "the same command resumes it");
    return is_ok(report) ? STATUS_OK : STATUS_FAILED;
}

static enum status run(struct cli *cli, struct error *error) {
    struct soak soak;
    struct maybe_int most_trials = {.set = cli_has(cli, "--shrink-trials")};
    if (cli_integer(cli, "--shrink-trials", 0, MOST_TRIALS, &most_trials.value, error) ||
        read_options(cli, &soak, error))
        return error->status;
    if (soak.chaos.commands)
        player_report(soak.def.content, terminal_notify);
    const atomic_bool *stop = signals_catch_stop();
    if (soak_open(&soak, cli_text(cli, "--logs"), error))
        return error->status;
    enum status status = soak_run(&soak, stop, error);
    struct soak_report report = {.cli = cli,
                                 .soak = &soak,
                                 .was_interrupted = *stop || !soak.fails_fast,
                                 .junit.suite = "troupe soak",
                                 .cause_cases.suite = "troupe soak causes"};
    soak_findings_begin(&report.findings, &soak);
    if (!status)
        status = report_seeds(&report, most_trials, stop, error);
    soak_findings_release(&report.findings);
    soak_close(&soak);
    return status;
}

const struct cli_command cli_soak_command = {
    .name = "soak",
    .summary = "run a scenario over many seeds, and report its failures",
    .usage = "SCENARIO [OPTIONS]",
    .description =
        "Runs seeds 1 to 100, unless told others, each in a process of its own. A seed passes if "
        "its session completes, breaks no `never`, meets its `expect` queries and replays. "
        "Failures "
        "are grouped by cause, each with a shrunk file of inputs that repeats it. With --logs, the "
        "same command resumes after an interruption, shards may share the folder, and `troupe "
        "compare` reads it.\n"
        "The exit status is 1 if a seed fails, a `sometimes` holds in no seed, or the soak is "
        "interrupted.",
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
                CLI_OPTION_NO_EXPECT,
                CLI_OPTION_FAIL_FAST,
                CLI_OPTION_SHRINK_TRIALS,
                {"--timeout", "TIME", "fail a seed that takes longer; 0 for never", "600", NULL},
                {"--memory", "MB", "fail a seed that needs more address space", NULL, NULL},
                {"--logs", "DIR", "keep each seed's log and result in this folder", NULL, NULL},
                {"--only-failures", NULL, "keep no log of a seed that passes", NULL, NULL},
                CLI_OPTION_LABEL,
                CLI_OPTION_JUNIT,
                CLI_OPTION_LCOV,
                CLI_OPTION_CACHE,
                CLI_OPTION_ACOUSTIC_BUDGET,
                CLI_OPTION_JSON,
                CLI_OPTION_OUTPUT},
    .least_operands = 1,
    .most_operands = 1,
    .run = run,
};
