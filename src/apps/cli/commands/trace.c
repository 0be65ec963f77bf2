/* `troupe trace`: a session's timelines, for Perfetto. */
#include "apps/trace/trace.h"

#include "apps/cli/cli.h"

static bool drain(void *context, struct bytes *text) {
    output_drain(context, text);
    return !output_stopped(context);
}

static enum status run(struct cli *cli, struct error *error) {
    struct trace_def def = {.entities = cli->repeated,
                            .entity_count = cli->repeated_count,
                            .drain = drain,
                            .context = cli->out};
    if (cli_require(cli, "-o", error) || cli_span(cli, &def.from_us, &def.to_us, error) ||
        cli_open_recording(cli, cli->operands[0], RECORDING_TABLES, error))
        return error->status;
    def.store = cli->recording.store;
    def.session = cli->recording.session;
    enum status status = trace_write(&def, error);
    if (status == STATUS_DAMAGED && cli->recording.damage.status)
        error_set(error, status, "%s; %s", cli->recording.damage.message, error->message);
    return status;
}

const struct cli_command cli_trace_command = {
    .name = "trace",
    .summary = "write a session's timelines for Perfetto",
    .usage = "RECORDING -o FILE [OPTIONS]",
    .description = "Writes a trace in the JSON trace event format: a track for each channel, as "
                   "played and as decided, with flows for causes and blockers and a counter of lag "
                   "for each actor that was late. RECORDING is a session's number, `last` or a log "
                   "file.",
    .examples = {"troupe trace last -o trace.json",
                 "troupe trace crash.trp --from 12:30 --to 12:50 --entity ann -o ann.json"},
    .options = {{"-o", "FILE", "write the trace to FILE; - is standard output", NULL, "--output"},
                {"--from", "TIME", "leave out what ends before this: 12.5, 12:40", NULL, NULL},
                {"--to", "TIME", "leave out what is due from this on", NULL, NULL},
                {"--entity", "NAME...", "only what touches it or holds it up; may be repeated",
                 NULL, NULL},
                CLI_OPTION_DB},
    .least_operands = 1,
    .most_operands = 1,
    .run = run,
};
