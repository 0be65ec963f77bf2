/* The report of `troupe soak`, in the order of the seeds. */
#include "apps/cli/soak.h"

#include "apps/cli/junit.h"
#include "apps/cli/terminal.h"

#include <inttypes.h>
#include <unistd.h>

struct tally {
    const struct soak *soak;
    int64_t passed, failed, unfinished;
    struct junit junit;
    json_t *runs; /* for --json */
};

/* It has no --logs, so that it runs the seed afresh. */
static void put_command(struct bytes *text, const struct soak *soak, uint64_t seed) {
    static const char *const options[] = {"--duration",  "--random-commands", "--random-stalls",
                                          "--no-expect", "--timeout",         "--memory"};
    const struct cli *cli = soak->cli;
    bytes_append_text(text, "troupe soak ");
    terminal_append_shell_word(text, soak->def.scenario);
    bytes_printf(text, " --seed %" PRIu64, seed);
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        if (!cli_has(cli, options[i]))
            continue;
        bytes_printf(text, " %s", options[i]);
        if (cli->command->options[cli_option_row(cli->command, options[i])].value) {
            bytes_append_text(text, " ");
            terminal_append_shell_word(text, cli_text(cli, options[i]));
        }
    }
}

static const char *problem_of(const json_t *result, size_t index) {
    return json_string_value(json_array_get(json_object_get(result, "problems"), index));
}

static void add_junit(struct tally *tally, uint64_t seed, const json_t *result,
                      const char *command) {
    struct bytes name = {0};
    struct bytes detail = {0};
    bytes_printf(&name, "%s, seed %" PRIu64, tally->soak->def.scenario, seed);
    for (size_t i = 0; problem_of(result, i); i++)
        bytes_printf(&detail, "%s\n", problem_of(result, i));
    bytes_printf(&detail, "To see it again: %s", command);
    enum junit_verdict verdict =
        json_is_true(json_object_get(result, "ok")) ? JUNIT_PASSED : JUNIT_FAILED;
    int64_t took_ms = (int32_t)json_integer_value(json_object_get(result, "took_ms"));
    junit_add(&tally->junit, bytes_text(&name), took_ms * 1000, result ? verdict : JUNIT_ERROR,
              result ? problem_of(result, 0) : "the soak was interrupted", bytes_text(&detail));
    bytes_release(&name);
    bytes_release(&detail);
}

static void print_failure(struct output *out, uint64_t seed, const json_t *result, const char *log,
                          const char *command) {
    output_line(out, "FAILED seed %" PRIu64, seed);
    for (size_t i = 0; problem_of(result, i); i++)
        output_line(out, "         %s", problem_of(result, i));
    output_line(out, "         to see it again: %s", command);
    if (log)
        output_line(out, "         its log is %s", log);
}

static void report_seed(struct tally *tally, uint64_t seed) {
    const struct soak *soak = tally->soak;
    json_t *result = soak_result_read(soak, seed);
    bool ok = json_is_true(json_object_get(result, "ok"));
    struct soak_path path = soak_log_path(soak, seed);
    const char *log = access(path.text, F_OK) ? NULL : path.text;
    struct bytes command = {0};
    put_command(&command, soak, seed);
    tally->passed += ok;
    tally->failed += result && !ok;
    tally->unfinished += !result;
    if (cli_has(soak->cli, "--junit"))
        add_junit(tally, seed, result, bytes_text(&command));
    if (result && tally->runs) {
        json_object_set_new(result, "log", cli_json_text(log));
        json_object_set_new(result, "command", cli_json_text(bytes_text(&command)));
        json_array_append(tally->runs, result);
    } else if (result && !ok) {
        print_failure(soak->cli->out, seed, result, log, bytes_text(&command));
    }
    bytes_release(&command);
    json_decref(result);
}

static void summarise(const struct tally *tally) {
    const struct soak *soak = tally->soak;
    struct output *out = soak->cli->out;
    int64_t done = tally->passed + tally->failed;
    int64_t earlier = done - soak->finished;
    out->keep = true;
    if (tally->runs) {
        output_json(out, json_pack("{sb so so sI sI sI sI so}", "ok",
                                   !tally->failed && !tally->unfinished, "scenario",
                                   cli_json_text(soak->def.scenario), "label",
                                   cli_json_text(soak->def.label), "passed",
                                   (json_int_t)tally->passed, "failed", (json_int_t)tally->failed,
                                   "unfinished", (json_int_t)tally->unfinished, "resumed",
                                   (json_int_t)earlier, "runs", tally->runs));
        return;
    }
    output_printf(out, "%" PRId64 " seed%s: %" PRId64 " passed, %" PRId64 " failed", done,
                  done == 1 ? "" : "s", tally->passed, tally->failed);
    if (earlier > 0)
        output_printf(out, "; %" PRId64 " had been run before", earlier);
    output_text(out, ".\n");
}

enum status soak_report(const struct soak *soak, struct error *error) {
    struct tally tally = {.soak = soak, .junit.suite = "troupe soak"};
    if (cli_has(soak->cli, "--json") && !(tally.runs = json_array()))
        return error_no_memory(error);
    for (uint64_t i = 0; i < soak->seeds.count; i++)
        if (soak_owns(soak, soak->seeds.first + i))
            report_seed(&tally, soak->seeds.first + i);
    summarise(&tally);
    if (junit_finish(&tally.junit, cli_text(soak->cli, "--junit"), error))
        return error->status;
    if (tally.unfinished)
        return error_set(
            error, STATUS_FAILED, "interrupted with %" PRId64 " seeds to go; %s", tally.unfinished,
            soak->temporary ? "a soak with --logs can be resumed" : "the same command resumes it");
    return tally.failed ? STATUS_FAILED : STATUS_OK;
}
