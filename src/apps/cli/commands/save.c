/* `troupe save`: write the state of a recording at the end of a tick. */
#include "runtime/restore/save.h"

#include "apps/cli/cli.h"
#include "apps/text/times.h"
#include "platform/file.h"

/* No tick contains the moment at which the session ends, so that means the last tick. */
static bool is_end(struct log_reader *reader, int64_t at_us) {
    int64_t tick_rate = log_reader_preamble(reader)->header.tick_rate;
    struct log_extent extent;
    struct error ignored;
    return !log_reader_extent(reader, &extent, &ignored) &&
           at_us == tick_start_us(extent.ticks, tick_rate);
}

static enum status make(struct cli *cli, struct save *save, struct error *error) {
    struct log_reader *reader = cli->recording.reader;
    int64_t tick_rate = log_reader_preamble(reader)->header.tick_rate;
    int64_t tick = -1;
    int64_t at_us = -1;
    struct session_def options = {.progress = cli_show_ticks(cli, "saving", tick_rate)};
    if (cli_tick(cli, tick_rate, &tick, error) || cli_time(cli, "--at", &at_us, error) ||
        cli_read_cache(cli, &options.sectors, error))
        return error->status;
    bool is_last = tick < 0 || (at_us >= 0 && is_end(reader, at_us));
    enum status status =
        save_from_recording(reader, is_last ? SAVE_AT_END : tick + 1, &options, save, error);
    progress_clear(&cli->progress);
    return status;
}

static enum status run(struct cli *cli, struct error *error) {
    if (cli_require(cli, "-o", error))
        return error->status;
    if (!cli->out->path && stream_is_terminal(stdout))
        return error_set(error, STATUS_BAD_INPUT,
                         "a save is not text; send it to a file or a pipe");
    if (cli_open_recording(cli, cli->operands[0], RECORDING_TO_RESUME, error))
        return error->status;
    struct save save = {0};
    struct bytes file = {0};
    enum status status = make(cli, &save, error);
    if (!status)
        status = save_encode(&save, &file, error);
    if (!status)
        output_drain(cli->out, &file);
    if (!status && save.damage.status && !cli->recording.running)
        status = error_set(error, STATUS_DAMAGED, "the save is whole, but %s", save.damage.message);
    bytes_release(&file);
    save_release(&save);
    return status;
}

const struct cli_command cli_save_command = {
    .name = "save",
    .summary = "write a moment of a recording as a save",
    .usage = "RECORDING -o FILE [OPTIONS]",
    .description =
        "Writes the state at the end of a tick, with its scenario, rules and level. By default "
        "that is the recording's last whole tick. `troupe run --load` and `troupe serve --load` go "
        "on from the save, and need nothing else. FILE is written whole or not at all.",
    .examples = {"troupe save last -o evening.save",
                 "troupe save bug.trp --at 12:40 -o before-the-bug.save"},
    .options = {CLI_OPTION_AT,
                CLI_OPTION_TICK,
                {"-o", "FILE", "write the save to FILE", NULL, "--output"},
                CLI_OPTION_DB,
                CLI_OPTION_CACHE,
                CLI_OPTION_ACOUSTIC_BUDGET},
    .least_operands = 1,
    .most_operands = 1,
    .run = run,
};
