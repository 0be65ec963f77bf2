/* `troupe queue`: the operation queue, as dumped or at any moment. */
#include "apps/cli/cli.h"
#include "apps/listing/listing.h"
#include "apps/recorded/start.h"

static enum status run(struct cli *cli, struct error *error) {
    int64_t dump = 0;
    int64_t tick = 0;
    if (cli_open_recording(cli, cli->operands[0], RECORDING_LOG, error) ||
        cli_exclusive(cli, "--dump", "--at", error) ||
        cli_exclusive(cli, "--dump", "--tick", error) ||
        cli_integer(cli, "--dump", 1, INT64_MAX, &dump, error))
        return error->status;
    struct log_reader *reader = cli->recording.reader;
    if (!cli_has(cli, "--at") && !cli_has(cli, "--tick"))
        return listing_print_dumps(reader, dump, cli->out, cli->json, error);
    int64_t rate = log_reader_preamble(reader)->header.tick_rate;
    if (cli_tick(cli, rate, &tick, error))
        return error->status;
    int64_t at_us = tick_start_us(tick + 1, rate) - 1;
    if (cli_time(cli, "--at", &at_us, error))
        return error->status;
    struct recording_start start = recording_start_of(reader, cli->recording.store);
    if (at_us < start.at_us - 1)
        return recording_start_refuse(&start, cli_has(cli, "--at") ? "--at" : "--tick", error);
    return listing_print_queue(reader, at_us, cli->out, cli->json, error);
}

const struct cli_command cli_queue_command = {
    .name = "queue",
    .summary = "show the operation queue, as dumped or at any moment",
    .usage = "RECORDING [--at TIME | --tick N | --dump N] [OPTIONS]",
    .description =
        "Shows the barriers and waiting operations in the renderer's queue, with their channels "
        "and "
        "what each waits for. With no option it shows every dump that the session made. For any "
        "other moment it performs the recorded operations again up to there.",
    .examples = {"troupe queue last --at 12:40", "troupe queue 3 --dump 1 --json"},
    .options = {{"--at", "TIME", "at this time: 12.5, 12:40 or 1:02:03.5", NULL, NULL},
                {"--tick", "N", "at the end of this tick", NULL, NULL},
                {"--dump", "N", "only this dump, counted from 1", NULL, NULL},
                CLI_OPTION_DB,
                CLI_OPTION_JSON,
                CLI_OPTION_OUTPUT},
    .least_operands = 1,
    .most_operands = 1,
    .run = run,
};
