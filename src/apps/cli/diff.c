/* `troupe diff`: where two recordings first differ. */
#include "log/diff.h"

#include "apps/cli/recording.h"
#include "apps/cli/report.h"
#include "apps/text/plural.h"
#include "runtime/fingerprint.h"

#include <inttypes.h>

static const char *const aside_names[DIFF_ASIDE_COUNT] = {
    [DIFF_SEED] = "seed",
    [DIFF_CONTENT] = "content",
    [DIFF_INPUTS] = "inputs",
    [DIFF_DRIFT] = "drift",
    [DIFF_BEHAVIOUR] = "behaviour version",
};

static void print_json(struct output *out, const struct diff *diff, bool whole) {
    json_t *asides = json_array();
    for (int i = 0; i < DIFF_ASIDE_COUNT; i++)
        if (diff->asides[i])
            json_array_append_new(asides, json_string(aside_names[i]));
    output_json(out, json_pack("{sb sI so so}", "same", whole && !diff->divergence, "ticks",
                               (json_int_t)diff->ticks, "also_differ", asides, "divergence",
                               diff->divergence ? report_json(diff->divergence) : json_null()));
}

static void print_text(const struct cli *cli, const struct diff *diff, bool whole) {
    struct output *out = cli->out;
    if (diff->divergence) {
        output_line(out, "A is %s and B is %s.", cli->operands[0], cli->operands[1]);
        report_print(out, diff->divergence, "A", "B");
    } else {
        output_printf(out, "The same decisions in %s %" PRId64 " tick%s%s.\n",
                      whole && diff->ticks != 1 ? "all" : "the", diff->ticks, plural(diff->ticks),
                      whole ? "" : " that both have");
    }
    const char *opening = diff->divergence ? "\nThey also differ in: " : "They differ only in: ";
    bool any = false;
    for (int i = 0; i < DIFF_ASIDE_COUNT; i++) {
        if (diff->asides[i])
            output_printf(out, "%s%s", any ? ", " : opening, aside_names[i]);
        any |= diff->asides[i];
    }
    output_text(out, any ? ".\n" : "");
}

static enum status compare(struct cli *cli, struct log_reader *a, struct log_reader *b,
                           struct error *error) {
    struct diff diff;
    enum status status = diff_logs(a, b, &diff, error);
    if (!status || status == STATUS_DAMAGED) {
        /* An older header's content_hash was worked out in another way. */
        diff.asides[DIFF_CONTENT] =
            !fingerprint_is_same(log_reader_preamble(a), log_reader_preamble(b));
        if (cli_has(cli, "--json"))
            print_json(cli->out, &diff, !status);
        else
            print_text(cli, &diff, !status);
        cli->out->keep = true;
    }
    if (!status && diff.divergence)
        status = STATUS_FAILED;
    divergence_destroy(diff.divergence);
    return status;
}

static enum status run(struct cli *cli, struct error *error) {
    struct recording a;
    struct recording b;
    if (recording_open(cli, cli->operands[0], &a, error))
        return error->status;
    enum status status = recording_open(cli, cli->operands[1], &b, error);
    if (!status)
        status = recording_close(&b, compare(cli, a.reader, b.reader, error), error);
    return recording_close(&a, status, error);
}

const struct cli_command cli_diff_command = {
    .name = "diff",
    .summary = "find the first tick at which two recordings differ",
    .usage = "RECORDING_A RECORDING_B [OPTIONS]",
    .description =
        "Compares what two sessions decided, tick by tick, without simulating. It names the "
        "fields that differ at the first such tick, and the inputs and operations that led there. "
        "Each of A and B is a session's number, `last`, or a log file.\n"
        "The exit status is 1 if they differ, in length too. It is 0 if only their seed, content, "
        "inputs, drift or behaviour version does.",
    .examples = {"troupe diff 1 2", "troupe diff before.trp last --json"},
    .options = {CLI_OPTION_JSON, CLI_OPTION_DB, CLI_OPTION_OUTPUT},
    .least_operands = 2,
    .most_operands = 2,
    .run = run,
};
