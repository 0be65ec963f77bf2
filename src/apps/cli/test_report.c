/* The report of `troupe test`. */
#include "apps/cli/test_report.h"

#include "apps/cli/terminal.h"
#include "apps/text/plural.h"

#include <inttypes.h>
#include <string.h>

/* A fault that no seed escapes would otherwise fill the screen. */
enum { MOST_SHOWN_RUNS = 5 };

void test_report_begin(struct test_report *report, struct cli *cli) {
    *report = (struct test_report){.cli = cli, .junit.suite = "troupe test"};
    if (cli_has(cli, "--json")) {
        report->results = json_array();
        report->problems = json_array();
    }
}

void test_report_broken(struct test_report *report, const char *path, const struct error *why) {
    report->broken++;
    terminal_report("%s", why->message);
    junit_add(&report->junit, path, 0, JUNIT_ERROR, why->message, NULL);
    if (report->problems)
        json_array_append_new(report->problems,
                              json_pack("{so so}", "scenario", cli_json_text(path), "error",
                                        cli_json_text(why->message)));
    else
        output_line(report->cli->out, "BROKEN %s", path);
}

static void put_command(struct bytes *text, const struct cli *cli, const struct test_result *run) {
    const struct session_def *def = &run->def;
    bytes_append_text(text, "troupe run ");
    terminal_append_shell_word(text, run->path);
    bytes_printf(text, " --seed %" PRIu64, def->seed);
    if (cli_has(cli, "--duration")) {
        bytes_append_text(text, " --duration ");
        terminal_append_shell_word(text, cli_text(cli, "--duration"));
    } else if (def->most_ticks && run->trial.result.ticks >= def->most_ticks) {
        bytes_printf(text, " --duration %" PRId64, def->most_ticks / def->content->tick_rate);
    }
}

static void put_call(void *text, const char *call) {
    bytes_printf(text, "  %s\n", call);
}

static void print_call(void *out, const char *call) {
    output_line(out, "           %s", call);
}

/* Appends a line for each, and prints them too if `out` is not NULL. */
static void put_failures(struct bytes *text, const struct test_result *run, struct output *out) {
    if (run->error.status) {
        bytes_printf(text, "%s\n", run->error.message);
        verdicts_trace(&run->trial.result.failure, put_call, text);
    }
    if (run->error.status && out) {
        output_line(out, "         %s", run->error.message);
        verdicts_trace(&run->trial.result.failure, print_call, out);
    }
    for (size_t i = 0; i < run->trial.verdicts.count; i++) {
        if (run->trial.verdicts.items[i].passed)
            continue;
        size_t start = text->size;
        verdicts_describe(text, run->def.content, &run->trial, i);
        const char *all = bytes_text(text);
        if (out && !text->failed)
            output_line(out, "         %s", all + start);
        bytes_append_text(text, "\n");
    }
}

static json_t *run_json(const struct test_result *run, bool failed, const char *command) {
    const struct session_result *result = &run->trial.result;
    char hash[HASH_TEXT_SIZE];
    return json_pack("{so sI sb so sI ss so so so so}", "scenario", cli_json_text(run->path),
                     "seed", (json_int_t)run->def.seed, "ok", !failed, "session",
                     result->session ? json_integer(result->session) : json_null(), "ticks",
                     (json_int_t)result->ticks, "hash", hash_format(result->hash, hash), "error",
                     cli_json_text(run->error.status ? run->error.message : NULL), "traceback",
                     verdicts_trace_json(&result->failure), "expectations",
                     verdicts_json(run->def.content, &run->trial), "command",
                     cli_json_text(command));
}

void test_report_run(struct test_report *report, const struct test_result *run) {
    struct output *out = report->cli->out;
    bool failed = run->error.status || run->trial.failures;
    report->runs++;
    report->failed += failed;
    bool shown =
        failed && !report->results && report->failed - report->failed_before <= MOST_SHOWN_RUNS;
    struct bytes name = {0};
    struct bytes failures = {0};
    struct bytes command = {0};
    bytes_printf(&name, "%s, seed %" PRIu64, run->path, run->def.seed);
    put_command(&command, report->cli, run);
    if (shown)
        output_line(out, "FAILED %s", bytes_text(&name));
    put_failures(&failures, run, shown ? out : NULL);
    if (shown)
        output_line(out, "         to see it again: %s", bytes_text(&command));
    if (shown && run->trial.result.session)
        output_line(out, "         it is kept as session %" PRId64, run->trial.result.session);
    if (report->results)
        json_array_append_new(report->results, run_json(run, failed, bytes_text(&command)));

    struct error first;
    const char *lines = bytes_text(&failures);
    error_set(&first, STATUS_FAILED, "%.*s", (int)strcspn(lines, "\n"), lines);
    bytes_printf(&failures, "To see it again: %s", bytes_text(&command));
    enum junit_verdict verdict = failed ? JUNIT_FAILED : JUNIT_PASSED;
    junit_add(&report->junit, bytes_text(&name), run->took_us, verdict, first.message,
              bytes_text(&failures));
    bytes_release(&name);
    bytes_release(&failures);
    bytes_release(&command);
}

void test_report_scenario(struct test_report *report, const char *path, size_t expectations) {
    int64_t runs = report->runs - report->runs_before;
    int64_t failed = report->failed - report->failed_before;
    report->scenarios++;
    report->runs_before = report->runs;
    report->failed_before = report->failed;
    if (report->results)
        return;
    if (failed)
        output_line(report->cli->out, "FAILED %s: %" PRId64 " of %" PRId64 " seed%s", path, failed,
                    runs, plural(runs));
    else
        output_line(report->cli->out, "ok     %s: %zu expectation%s on %" PRId64 " seed%s", path,
                    expectations, plural((int64_t)expectations), runs, plural(runs));
    output_flush(report->cli->out);
}

enum status test_report_end(struct test_report *report, struct error *error) {
    struct output *out = report->cli->out;
    out->keep = true;
    if (report->results) {
        output_json(out, json_pack("{sb sI sI sI so so}", "ok", !report->failed && !report->broken,
                                   "scenarios", (json_int_t)report->scenarios, "passed",
                                   (json_int_t)(report->runs - report->failed), "failed",
                                   (json_int_t)report->failed, "broken", report->problems, "runs",
                                   report->results));
    } else {
        output_printf(out, "%" PRId64 " run%s of %" PRId64 " scenario%s: ", report->runs,
                      plural(report->runs), report->scenarios, plural(report->scenarios));
        output_printf(out, "%" PRId64 " passed, %" PRId64 " failed.\n",
                      report->runs - report->failed, report->failed);
    }
    return junit_finish(&report->junit, cli_text(report->cli, "--junit"), error);
}
