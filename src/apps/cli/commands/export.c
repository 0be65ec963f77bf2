/* `troupe export`: write a session's log, byte for byte. */
#include "apps/cli/cli.h"

#include <string.h>

static enum status copy(const struct log_source *source, struct output *out, struct error *error) {
    uint8_t buffer[1 << 16];
    size_t got = 0;
    for (uint64_t offset = 0; offset < source->size && !output_stopped(out); offset += got) {
        if (source->read(source->context, offset, buffer, sizeof buffer, &got, error))
            return error->status;
        if (!got)
            break;
        output_write(out, buffer, got);
    }
    return STATUS_OK;
}

static enum status verify(struct log_reader *reader, struct error *error) {
    struct log_batch batch = {0};
    while (!batch.end)
        if (log_reader_next(reader, &batch, error))
            return error->status;
    return STATUS_OK;
}

static enum status run(struct cli *cli, struct error *error) {
    const char *path = cli->operands[1];
    if (!strcmp(path, "-") && stream_is_terminal(stdout))
        return error_set(error, STATUS_BAD_INPUT, "a log is not text; send it to a file or a pipe");
    struct output out;
    if (cli_check_target(cli, path, error) ||
        cli_open_recording(cli, cli->operands[0], RECORDING_LOG, error) ||
        output_open(&out, path, error))
        return error->status;
    enum status status = copy(&cli->recording.source, &out, error);
    return output_close(&out, status ? status : verify(cli->recording.reader, error), error);
}

const struct cli_command cli_export_command = {
    .name = "export",
    .summary = "write a session's log to a file",
    .usage = "RECORDING FILE [OPTIONS]",
    .description = "Writes the session's log, the same bytes as `troupe run --log` would have "
                   "written. It needs nothing else to replay. FILE may be \"-\", for standard "
                   "output. A session that is running or was interrupted is written as far as it "
                   "goes, and the exit status is 3.",
    .examples = {"troupe export last bug.trp", "troupe export 3 - --db nightly.db | zstd -dc"},
    .options = {CLI_OPTION_DB},
    .least_operands = 2,
    .most_operands = 2,
    .run = run,
};
