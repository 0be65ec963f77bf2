/* `troupe test`: run scenarios over several seeds, and check each run's expectations. */
#include "apps/cli/launch.h"
#include "apps/coverage/report.h"
#include "apps/testing/discover.h"
#include "apps/testing/junit.h"
#include "apps/testing/verdicts.h"

#include <string.h>

enum {
    DEFAULT_SEEDS = 3,
    MOST_SHOWN_RUNS = 5, /* of a scenario; a fault in every seed would fill the screen */
};

struct test_command {
    struct cli *cli;
    struct batch_def batch; /* with no seeds, each scenario uses its own and those after it */
    enum status worst;      /* among the scenarios that could not be tested */
    int64_t scenarios, broken, runs, failed;
    int64_t scenario_failed; /* runs of the current scenario */
    int64_t unmet;           /* `sometimes` that held in no seed */
    struct junit junit;
    struct cli_json_list broken_list, run_list, sometimes_list;
    struct coverage_tally coverage;

    /* Of the current scenario. */
    struct coverage_counts counts;
    bool lost_counts; /* for lack of memory */
    struct seeds_held {
        int64_t count;
        uint64_t first;
    } held[LIMIT_INVARIANTS]; /* the seeds in which each invariant held */

    /* Of the run that is being reported. */
    bool shown;
    struct bytes problems;
};

static void put_command(struct bytes *text, const struct cli *cli,
                        const struct batch_result *result) {
    const struct session_def *def = &result->def;
    bytes_append_text(text, "troupe run ");
    terminal_append_shell_word(text, def->scenario);
    bytes_printf(text, " --seed %" PRIu64, def->seed);
    cli_put_option(cli, "--duration", text);
    cli_put_option(cli, "--no-expect", text);
    if (!cli_has(cli, "--duration") && def->most_ticks &&
        result->run.result.ticks >= def->most_ticks)
        bytes_printf(text, " --duration %" PRId64, def->most_ticks / def->content->tick_rate);
}

static void add_problem(void *context, const char *line) {
    struct test_command *command = context;
    bytes_printf(&command->problems, "%s\n", line);
    if (command->shown)
        output_line(command->cli->out, "         %s", line);
}

static void write_run(struct writer *json, const struct batch_result *result, bool failed,
                      const char *again) {
    char hash[HASH_TEXT_SIZE];
    writer_begin_object(json, NULL);
    writer_text(json, "scenario", result->def.scenario);
    writer_int(json, "seed", (int64_t)result->def.seed);
    writer_bool(json, "ok", !failed);
    writer_int_or_null(json, "session", result->run.result.session);
    writer_int(json, "ticks", result->run.result.ticks);
    writer_text(json, "hash", hash_format(result->run.result.hash, hash));
    writer_text(json, "error", result->error.status ? result->error.message : NULL);
    verdicts_write(json, &result->run);
    writer_text(json, "command", again);
    writer_end_object(json);
}

static void report_run(void *context, const struct batch_result *result) {
    struct test_command *command = context;
    struct cli *cli = command->cli;
    const struct session_def *def = &result->def;
    bool failed = result->error.status || result->run.failures;
    progress_clear(&cli->progress);
    if (result->error.status == STATUS_IO)
        command->worst = STATUS_IO;
    command->lost_counts |= !coverage_counts_add(&command->counts, &result->coverage);
    command->runs++;
    command->failed += failed;
    command->scenario_failed += failed;
    for (size_t i = 0; i < def->content->invariants.count; i++)
        if (result->run.result.held.at_us[i].set && !command->held[i].count++)
            command->held[i].first = def->seed;
    command->shown = failed && !cli->json && command->scenario_failed <= MOST_SHOWN_RUNS;
    struct bytes again = {0};
    put_command(&again, cli, result);
    if (command->shown)
        output_line(cli->out, "FAILED %s, seed %" PRIu64, def->scenario, def->seed);
    verdicts_visit_problems(&result->run, &result->error, add_problem, command);
    if (command->shown)
        output_line(cli->out, "         to see it again: %s", bytes_text(&again));
    if (command->shown && result->run.result.session)
        output_line(cli->out, "         it is kept as session %" PRId64,
                    result->run.result.session);
    if (cli->json)
        write_run(cli_json_list_add(&command->run_list), result, failed, bytes_text(&again));
    junit_add_seed(&command->junit, def->scenario, def->seed, result->took_us,
                   failed ? JUNIT_FAILED : JUNIT_PASSED, bytes_text(&command->problems),
                   bytes_text(&again));
    command->problems.size = 0;
    bytes_release(&again);
}

static void show_progress(void *context, int64_t begun) {
    struct test_command *command = context;
    progress_show(&command->cli->progress, "testing: %" PRId64 " runs begun",
                  command->runs + begun);
}

static void report_broken(struct test_command *command, const char *path, const struct error *why) {
    command->broken++;
    command->worst = why->status > command->worst ? why->status : command->worst;
    terminal_report("%s", why->message);
    junit_add(&command->junit, path, 0, JUNIT_ERROR, why->message, NULL);
    if (!command->cli->json) {
        output_line(command->cli->out, "BROKEN %s", path);
        return;
    }
    struct writer *json = cli_json_list_add(&command->broken_list);
    writer_begin_object(json, NULL);
    writer_text(json, "scenario", path);
    writer_text(json, "error", why->message);
    writer_end_object(json);
}

static void write_sometimes(struct writer *json, const char *path, const char *name,
                            struct place at, struct seeds_held seeds) {
    writer_begin_object(json, NULL);
    writer_text(json, "scenario", path);
    writer_text(json, "name", name);
    writer_bool(json, "passed", seeds.count);
    writer_int(json, "count", seeds.count);
    writer_value(json, "seed", &type_maybe_int,
                 &(struct maybe_int){seeds.count > 0, (int64_t)seeds.first});
    writer_text(json, "file", at.file);
    writer_int(json, "line", at.line);
    writer_end_object(json);
}

/* A `sometimes` is judged over all the seeds, so it is a test case of its own. */
static void report_sometimes(struct test_command *command, const char *path, size_t index,
                             int64_t runs) {
    struct cli *cli = command->cli;
    const struct invariant_def *def = &cli->scenario->invariants.items[index];
    struct seeds_held seeds = command->held[index];
    struct place at = content_place(cli->scenario, def->written);
    struct bytes name = {0};
    struct bytes problem = {0};
    bytes_printf(&name, "%s, sometimes %s", path, def->name);
    bytes_printf(&problem, "%s:%u:%u: %s: it held in none of %" PRId64 " seed%s", at.file, at.line,
                 at.column, def->name, runs, plural(runs));
    junit_add(&command->junit, bytes_text(&name), 0, seeds.count ? JUNIT_PASSED : JUNIT_FAILED,
              bytes_text(&problem), NULL);
    command->unmet += !seeds.count;
    if (cli->json)
        write_sometimes(cli_json_list_add(&command->sometimes_list), path, def->name, at, seeds);
    else if (!seeds.count)
        output_line(cli->out, "FAILED %s", bytes_text(&problem));
    bytes_release(&name);
    bytes_release(&problem);
}

static enum status run_seeds(struct test_command *command, const struct batch_def *batch,
                             struct error *error) {
    command->scenario_failed = 0;
    command->lost_counts = false;
    memset(command->held, 0, sizeof command->held);
    enum status status = batch_run(batch, error);
    if (!status && command->lost_counts)
        status = error_no_memory(error);
    if (!status)
        status =
            tally_add_counts(&command->coverage, &command->counts, batch->session.content, error);
    coverage_counts_release(&command->counts);
    return status;
}

static void test_scenario(struct test_command *command, const char *path) {
    struct cli *cli = command->cli;
    struct batch_def batch = command->batch;
    struct error why;
    enum status status = launch_define(cli, path, &batch.session, &why);
    if (!batch.seeds.count)
        batch.seeds = (struct seed_range){batch.session.seed, DEFAULT_SEEDS};
    if (status || test_run_prepare(&batch.session, &why) || run_seeds(command, &batch, &why)) {
        report_broken(command, path, &why);
        return;
    }
    command->scenarios++;
    int64_t runs = (int64_t)batch.seeds.count;
    struct invariant_defs invariants = cli->scenario->invariants;
    int64_t expectations = (int64_t)(session_expectations(&batch.session).count + invariants.count);
    int64_t unmet_before = command->unmet;
    for (size_t i = 0; i < invariants.count; i++)
        if (invariants.items[i].kind == INVARIANT_SOMETIMES)
            report_sometimes(command, path, i, runs);
    if (cli->json)
        return;
    if (command->scenario_failed)
        output_line(cli->out, "FAILED %s: %" PRId64 " of %" PRId64 " seed%s", path,
                    command->scenario_failed, runs, plural(runs));
    else if (command->unmet == unmet_before)
        output_line(cli->out, "ok     %s: %" PRId64 " expectation%s on %" PRId64 " seed%s", path,
                    expectations, plural(expectations), runs, plural(runs));
    output_flush(cli->out);
}

static void summarise(struct test_command *command) {
    struct cli *cli = command->cli;
    int64_t passed = command->runs - command->failed;
    cli->out->keep = true;
    tally_finish(&command->coverage);
    if (!cli->json) {
        coverage_print_summary(&command->coverage, cli->out);
        output_line(cli->out,
                    "%" PRId64 " run%s of %" PRId64 " scenario%s: %" PRId64 " passed, %" PRId64
                    " failed.",
                    command->runs, plural(command->runs), command->scenarios,
                    plural(command->scenarios), passed, command->failed);
        if (command->unmet)
            output_line(cli->out, "%" PRId64 " `sometimes` held in no seed.", command->unmet);
        return;
    }
    writer_begin_object(cli->json, NULL);
    writer_bool(cli->json, "ok", !command->failed && !command->broken && !command->unmet);
    writer_int(cli->json, "scenarios", command->scenarios);
    writer_int(cli->json, "passed", passed);
    writer_int(cli->json, "failed", command->failed);
    cli_json_list_end(&command->broken_list, cli->json, "broken");
    cli_json_list_end(&command->run_list, cli->json, "runs");
    cli_json_list_end(&command->sometimes_list, cli->json, "sometimes");
    coverage_write_summary(&command->coverage, cli->json, "coverage");
    output_end_json(cli->out, cli->json);
}

/* It also tries --duration and the database, so that a fault there is reported only once. */
static enum status read_options(struct cli *cli, struct batch_def *batch, struct error *error) {
    int64_t duration_us = 0;
    struct store *store = NULL;
    batch->database = cli_text(cli, "--db");
    if (launch_read_seeds(cli, &batch->seeds, error) ||
        launch_read_jobs(cli, &batch->jobs, error) ||
        cli_time(cli, "--duration", &duration_us, error) ||
        cli_read_cache(cli, &batch->session.sectors, error) ||
        cli_check_target(cli, cli_text(cli, "--junit"), error) ||
        cli_check_target(cli, cli_text(cli, "--lcov"), error) ||
        (batch->database && store_open(batch->database, STORE_CREATE, &store, error)))
        return error->status;
    store_close(store);
    return STATUS_OK;
}

static enum status run(struct cli *cli, struct error *error) {
    struct test_command command = {.cli = cli, .junit.suite = "troupe test"};
    command.batch = (struct batch_def){.session = {.mode = SESSION_SINGLE, .label = "test"},
                                       .progress = show_progress,
                                       .report = report_run,
                                       .context = &command};
    struct discovery found;
    if (discover_scenarios(cli->operands, cli->operand_count, &cli->pool, &found, error) ||
        read_options(cli, &command.batch, error))
        return error->status;
    for (size_t i = 0; i < found.others.count; i++)
        terminal_report("skipped %s, which is not a scenario", found.others.items[i]);
    for (size_t i = 0; i < found.scenarios.count; i++)
        test_scenario(&command, found.scenarios.items[i]);
    bytes_release(&command.problems);
    summarise(&command);
    enum status status = junit_finish(&command.junit, cli_text(cli, "--junit"), error);
    if (!status)
        status = lcov_write(&command.coverage, cli_text(cli, "--lcov"), error);
    tally_release(&command.coverage);
    if (status)
        return status;
    if (command.worst)
        return error_set(error, command.worst, "not every scenario could be tested");
    return command.failed || command.unmet ? STATUS_FAILED : STATUS_OK;
}

const struct cli_command cli_test_command = {
    .name = "test",
    .summary = "hold scenarios to their expectations, over several seeds",
    .usage = "[FOLDER|SCENARIO...] [OPTIONS]",
    .description =
        "Runs every scenario in the folders, or in the current one, at any depth. A run passes if "
        "its session completes, no `never` is broken and each `expect` query holds. Each "
        "`sometimes` must hold in at least one seed. Without --seeds, a scenario runs "
        "with its own seed and the next two. Nothing is stored without --db.\n"
        "The exit status is 1 if a run or a `sometimes` fails, and 2 if a scenario does not load "
        "or none is found.",
    .examples = {"troupe test", "troupe test examples --seeds 20 --junit results.xml"},
    .options = {CLI_OPTION_SEEDS,
                CLI_OPTION_SEED,
                CLI_OPTION_DURATION,
                CLI_OPTION_NO_EXPECT,
                CLI_OPTION_JUNIT,
                CLI_OPTION_LCOV,
                CLI_OPTION_JOBS,
                {"--db", "FILE", "keep the sessions in this database", NULL, NULL},
                CLI_OPTION_CACHE,
                CLI_OPTION_ACOUSTIC_BUDGET,
                CLI_OPTION_JSON,
                CLI_OPTION_OUTPUT},
    .most_operands = CLI_ANY_NUMBER,
    .run = run,
};
