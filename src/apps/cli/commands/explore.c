/* `troupe explore`: search a scenario for failures, and report each with its fewest inputs. */
#include "apps/explore/explore.h"

#include "apps/cli/launch.h"
#include "apps/coverage/report.h"
#include "apps/shrink/example.h"
#include "base/decimal.h"
#include "platform/program/process.h"

enum { DEFAULT_SEEDS = 1000000, MOST_STALLS_A_MINUTE = 6000 };

#define MOST_RUNS (INT64_C(1) << 40)

static enum status read_length(const struct cli *cli, struct explore_def *def,
                               struct error *error) {
    def->runs.set = cli_has(cli, "--runs");
    if (cli_exclusive(cli, "--time", "--runs", error) ||
        cli_time(cli, "--time", &def->time_us, error) ||
        cli_integer(cli, "--runs", 1, MOST_RUNS, &def->runs.value, error))
        return error->status;
    if (def->runs.set && def->runs.value < def->shard)
        return error_set(error, STATUS_BAD_INPUT,
                         "--shard %s has none of the runs, so it would check nothing; use fewer "
                         "shards, or more runs",
                         cli_text(cli, "--shard"));
    if (!def->runs.set && !def->time_us && !def->folder)
        return error_set(error, STATUS_BAD_INPUT,
                         "--time 0 only reports on an earlier search, so it needs --out");
    return STATUS_OK;
}

static enum status read_options(struct cli *cli, struct explore_def *def, struct error *error) {
    struct session_def *session = &def->session;
    *def = (struct explore_def){.session.mode = SESSION_SINGLE,
                                .seeds = {1, DEFAULT_SEEDS},
                                .folder = cli_text(cli, "--out"),
                                .shrink_trials.set = cli_has(cli, "--shrink-trials"),
                                .fails_fast = cli_has(cli, "--fail-fast")};
    if (launch_read_seeds(cli, &def->seeds, error) ||
        launch_read_shard(cli, &def->shard, &def->shards, error) || read_length(cli, def, error) ||
        launch_read_jobs(cli, &def->jobs, error) ||
        cli_integer(cli, "--shrink-trials", 0, INT32_MAX, &def->shrink_trials.value, error) ||
        cli_time(cli, "--timeout", &def->timeout_us, error) ||
        cli_integer(cli, "--random-stalls", 0, MOST_STALLS_A_MINUTE, &def->stalls_a_minute,
                    error) ||
        cli_read_cache(cli, &session->sectors, error) ||
        launch_define(cli, cli->operands[0], session, error) ||
        cli_check_target(cli, cli_text(cli, "--junit"), error) ||
        cli_check_target(cli, cli_text(cli, "--lcov"), error) || test_run_prepare(session, error))
        return error->status;
    if (cli_has(cli, "--seeds") && session->seed - def->seeds.first >= def->seeds.count)
        session->seed = def->seeds.first;
    return STATUS_OK;
}

/* A `sometimes` that has not held is a failure only if the whole search is over. */
static bool is_whole(const struct explore *explore) {
    const struct explore_def *def = &explore->def;
    return def->shards == 1 && !*def->stop && !(def->fails_fast && explore->failures.groups.count);
}

static bool is_ok(const struct explore *explore) {
    return !explore->failures.groups.count && !*explore->def.stop &&
           !(is_whole(explore) && failures_unmet(&explore->sometimes));
}

static int64_t simulated_ms(const struct explore *explore) {
    return fixed_scale(explore->total.ticks, 1000, explore->def.session.content->tick_rate);
}

static void write_report(struct cli *cli, const struct explore *explore,
                         const struct coverage_tally *tally) {
    struct writer *json = cli->json;
    writer_begin_object(json, NULL);
    writer_bool(json, "ok", is_ok(explore));
    writer_text(json, "scenario", explore->def.session.scenario);
    writer_text(json, "folder", *explore->campaign.folder ? explore->campaign.folder : NULL);
    writer_bool(json, "interrupted", *explore->def.stop);
    writer_int(json, "runs", explore->total.runs);
    writer_int(json, "resumed", explore->resumed_runs);
    writer_int(json, "simulated_ms", simulated_ms(explore));
    writer_int(json, "features", explore->features);
    /* With --runs, the whole report is repeatable. */
    if (!explore->def.runs.set)
        writer_int(json, "took_ms", explore->took_us / 1000);
    failures_write(&explore->failures, "failures", json);
    failures_write(&explore->sometimes, "sometimes", json);
    coverage_write_summary(tally, json, "coverage");
    output_end_json(cli->out, json);
}

static void print_report(struct output *out, const struct explore *explore,
                         const struct coverage_tally *tally) {
    int64_t runs = explore->total.runs;
    int64_t failures = (int64_t)explore->failures.groups.count;
    int64_t minutes = simulated_ms(explore) / 60000;
    char hours[DECIMAL_TEXT_SIZE];
    failures_print(&explore->failures, is_whole(explore), out);
    failures_print(&explore->sometimes, is_whole(explore), out);
    coverage_print_summary(tally, out);
    output_printf(out, "%" PRId64 " run%s, ", runs, plural(runs));
    if (explore->resumed_runs)
        output_printf(out, "of which %" PRId64 " had been run before, ", explore->resumed_runs);
    if (minutes >= 120)
        output_printf(out, "%s hours of play", decimal_format(minutes / 6, 1, hours));
    else
        output_printf(out, "%" PRId64 " minute%s of play", minutes, plural(minutes));
    output_printf(out, ": %" PRId64 " failure%s.\n", failures, plural(failures));
}

static enum status write_junit(const struct cli *cli, const struct explore *explore,
                               struct error *error) {
    const char *scenario = explore->def.session.scenario;
    struct junit junit = {.suite = "troupe explore"};
    junit_add(&junit, scenario, explore->took_us, *explore->def.stop ? JUNIT_ERROR : JUNIT_PASSED,
              "the search was interrupted", NULL);
    failures_add_cases(&explore->failures, is_whole(explore), scenario, &junit);
    failures_add_cases(&explore->sometimes, is_whole(explore), scenario, &junit);
    return junit_finish(&junit, cli_text(cli, "--junit"), error);
}

/* "0 failures" must not be taken to cover what was not looked for. */
static void report_blind_spots(const struct explore *explore) {
    const struct session_def *session = &explore->def.session;
    if (session->content->skips_errors)
        terminal_report("with `on_error: skip`, an error in a hook is no failure; to look for "
                        "those, explore with `on_error: fail`");
    if (session_expectations(session).count && !explore->has_checked && !*explore->def.stop &&
        !explore->failures.groups.count)
        terminal_report("no session was run to its end, so the `expect` queries were not judged; "
                        "search for longer, or give a short --duration");
}

static enum status report(struct cli *cli, const struct explore *explore, struct error *error) {
    struct coverage_tally tally = {0};
    enum status status =
        tally_add_counts(&tally, &explore->coverage, explore->def.session.content, error);
    if (!status) {
        tally_finish(&tally);
        cli->out->keep = true;
        if (cli->json)
            write_report(cli, explore, &tally);
        else
            print_report(cli->out, explore, &tally);
        status = lcov_write(&tally, cli_text(cli, "--lcov"), error);
    }
    tally_release(&tally);
    if (status || write_junit(cli, explore, error))
        return error->status;
    report_blind_spots(explore);
    if (*explore->def.stop)
        return error_set(error, STATUS_FAILED, "interrupted; %s",
                         explore->def.folder ? "the same command resumes it"
                                             : "a search with --out can be resumed");
    return is_ok(explore) ? STATUS_OK : STATUS_FAILED;
}

static enum status run(struct cli *cli, struct error *error) {
    struct explore_def def;
    if (read_options(cli, &def, error))
        return error->status;
    player_report(def.session.content, terminal_notify);
    def.stop = signals_catch_stop();
    struct explore *explore = pool_try_alloc(&cli->pool, sizeof *explore);
    if (!explore)
        return error_no_memory(error);
    bool failed = explore_open(explore, &def, error) || explore_run(explore, error);
    enum status status = failed ? error->status : report(cli, explore, error);
    explore_close(explore);
    return status;
}

const struct cli_command cli_explore_command = {
    .name = "explore",
    .summary = "search a scenario for failures, and shrink each one's inputs",
    .usage = "SCENARIO [OPTIONS]",
    .description =
        "Gives the scenario's `player` commands at random, and goes on from snapshots that reached "
        "something new. It looks for broken invariants, errors, crashes, hangs and failed `expect` "
        "queries. Each distinct failure comes with a file of the fewest inputs that repeat it. "
        "With --out, the same command resumes, and shards may share the folder.\n"
        "The exit status is 1 if there is a failure, if a `sometimes` never held, or if the search "
        "is interrupted.",
    .examples = {"troupe explore game.yaml", "troupe explore game.yaml --runs 100000 --no-expect",
                 "troupe explore game.yaml --time 8:00:00 --shard 3/20 --out /shared/night"},
    .options = {{"--time", "TIME", "search and shrink for this long", "30", NULL},
                {"--runs", "N", "make this many runs instead, with a repeatable result", NULL,
                 NULL},
                {"--out", "DIR", "keep the search and its files of inputs here", NULL, NULL},
                CLI_OPTION_FAIL_FAST,
                CLI_OPTION_SHRINK_TRIALS,
                {"--seeds", "N|A-B", "use only the seeds from 1 to N, or from A to B", NULL, NULL},
                {"--seed", "N", "use this seed alone", NULL, NULL},
                {"--shard", "I/N", "be the Ith of N searches that share a folder", NULL, NULL},
                {"--jobs", "N", "use this many processes, not one for each core", NULL, "-j"},
                CLI_OPTION_DURATION,
                {"--random-stalls", "N", "add about N random stalls a minute", NULL, NULL},
                CLI_OPTION_NO_EXPECT,
                {"--timeout", "TIME", "fail a tick that takes longer; 0 for never", "10", NULL},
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
