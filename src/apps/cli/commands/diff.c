/* `troupe diff`: where two recordings first differ. */

#include "apps/cli/cli.h"
#include "apps/text/divergence_report.h"
#include "runtime/fingerprint.h"

static const char *const aside_names[DIFF_ASIDE_COUNT] = {
    [DIFF_SEED] = "seed",
    [DIFF_CONTENT] = "content",
    [DIFF_INPUTS] = "inputs",
    [DIFF_DRIFT] = "drift",
    [DIFF_BEHAVIOUR] = "behaviour version",
};

static void print_json(struct cli *cli, const struct diff *diff, bool whole) {
    struct writer *json = cli->json;
    writer_begin_object(json, NULL);
    writer_bool(json, "same", whole && !diff->divergence);
    writer_int(json, "ticks", diff->ticks);
    if (diff->first_tick)
        writer_int(json, "first_tick", diff->first_tick);
    writer_begin_array(json, "also_differ");
    for (int i = 0; i < DIFF_ASIDE_COUNT; i++)
        if (diff->asides[i])
            writer_text(json, NULL, aside_names[i]);
    writer_end_array(json);
    divergence_write(json, "divergence", diff->divergence);
    output_end_json(cli->out, cli->json);
}

/* Says which ticks were compared, when a recording was loaded and so lacks the earlier ones. */
static void print_common_ticks(struct output *out, const struct diff *diff, bool whole) {
    int64_t first = diff->first_tick;
    if (diff->divergence && diff->divergence->tick < first)
        output_printf(out,
                      "Both have the ticks from %" PRId64
                      " on, but their states already differ before that.\n",
                      first);
    else if (diff->divergence)
        output_printf(out, "They are compared from tick %" PRId64 ", the first that both have.\n",
                      first);
    else if (diff->ticks)
        output_printf(out,
                      "The same decisions in the %" PRId64 " tick%s that both have, from %" PRId64
                      " to %" PRId64 ".\n",
                      diff->ticks, plural(diff->ticks), first, first + diff->ticks - 1);
    else if (whole)
        output_printf(out,
                      "The same state at the end of tick %" PRId64
                      ", which is the only moment that both have.\n",
                      first - 1);
}

static void print_text(const struct cli *cli, const struct diff *diff, bool whole) {
    struct output *out = cli->out;
    if (diff->divergence)
        output_line(out, "A is %s and B is %s.", cli->operands[0], cli->operands[1]);
    if (diff->first_tick)
        print_common_ticks(out, diff, whole);
    if (diff->divergence) {
        divergence_print(out, diff->divergence, "A", "B");
    } else if (!diff->first_tick) {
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
        if (diff.asides[DIFF_CONTENT] && !diff.reloads_differ)
            diff.asides[DIFF_CONTENT] =
                !fingerprint_is_same(log_reader_preamble(a), log_reader_preamble(b));
        if (cli->json)
            print_json(cli, &diff, !status);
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
    struct recording b;
    if (cli_open_recording(cli, cli->operands[0], RECORDING_LOG, error) ||
        recording_open(cli_text(cli, "--db"), cli->operands[1], RECORDING_LOG, &b, error))
        return error->status;
    return recording_close(&b, compare(cli, cli->recording.reader, b.reader, error), error);
}

const struct cli_command cli_diff_command = {
    .name = "diff",
    .summary = "find the first tick at which two recordings differ",
    .usage = "RECORDING_A RECORDING_B [OPTIONS]",
    .description =
        "Compares what two sessions decided, tick by tick, without simulating. It names the "
        "fields that differ at the first such tick, and the inputs and operations that led there. "
        "Each of A and B is a session's number, `last`, or a log file.\n"
        "If one was loaded or resumed, it compares the ticks that both have, and not their "
        "lengths.\n"
        "The exit status is 1 if they differ, in length too. It is 0 if only their seed, content, "
        "inputs, drift or behaviour version does.",
    .examples = {"troupe diff 1 2", "troupe diff before.trp last --json"},
    .options = {CLI_OPTION_JSON, CLI_OPTION_DB, CLI_OPTION_OUTPUT},
    .least_operands = 2,
    .most_operands = 2,
    .run = run,
};
