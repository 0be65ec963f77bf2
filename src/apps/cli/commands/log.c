/* `troupe log`: what a recording holds, in order. */
#include "apps/cli/cli.h"
#include "apps/listing/listing.h"
#include "apps/recorded/start.h"

static enum listing_kind read_kind(const struct cli *cli) {
    if (cli_has(cli, "--changes") || cli_has(cli, "--field"))
        return LISTING_CHANGES;
    if (cli_has(cli, "--inputs"))
        return LISTING_INPUTS;
    if (cli_has(cli, "--cues"))
        return LISTING_CUES;
    if (cli_has(cli, "--notices"))
        return LISTING_NOTICES;
    return cli_has(cli, "--records") ? LISTING_RECORDS : LISTING_OPS;
}

static enum status run(struct cli *cli, struct error *error) {
    static const char *const clashes[][2] = {
        {"--changes", "--inputs"},  {"--changes", "--cues"},    {"--changes", "--records"},
        {"--changes", "--kind"},    {"--field", "--inputs"},    {"--field", "--cues"},
        {"--field", "--records"},   {"--field", "--kind"},      {"--inputs", "--cues"},
        {"--inputs", "--records"},  {"--cues", "--records"},    {"--records", "--entity"},
        {"--notices", "--changes"}, {"--notices", "--field"},   {"--notices", "--inputs"},
        {"--notices", "--cues"},    {"--notices", "--records"},
    };
    for (size_t i = 0; i < COUNT_OF(clashes); i++)
        if (cli_exclusive(cli, clashes[i][0], clashes[i][1], error))
            return error->status;
    struct listing_def def = {.what = read_kind(cli),
                              .out = cli->out,
                              .json = cli->json,
                              .entity = cli_text(cli, "--entity"),
                              .kind = cli_text(cli, "--kind"),
                              .field = cli_text(cli, "--field"),
                              .all_tables = cli_has(cli, "--all"),
                              .to_us = NEVER_US};
    if (def.all_tables && def.what != LISTING_CHANGES)
        return error_set(error, STATUS_BAD_INPUT, "--all goes with --changes");
    if (cli_time(cli, "--from", &def.from_us, error) || cli_time(cli, "--to", &def.to_us, error))
        return error->status;
    if (def.to_us < def.from_us)
        return error_set(error, STATUS_BAD_INPUT, "--to %s is before --from %s",
                         cli_text(cli, "--to"), cli_text(cli, "--from"));
    if (cli_open_recording(cli, cli->operands[0], RECORDING_LOG, error))
        return error->status;
    def.reader = cli->recording.reader;
    struct recording_start start = recording_start_of(def.reader, cli->recording.store);
    if (recording_start_check_span(&start, (struct maybe_int){cli_has(cli, "--from"), def.from_us},
                                   (struct maybe_int){cli_has(cli, "--to"), def.to_us}, error))
        return error->status;
    return listing_print(&def, error);
}

const struct cli_command cli_log_command = {
    .name = "log",
    .summary = "list a recording's operations, or a field's history",
    .usage = "RECORDING [OPTIONS]",
    .description =
        "Lists the operations in the order emitted: each one's time on the simulation's clock, "
        "when the renderer started and ended it, its lag and its channels. An option picks "
        "another listing.\n"
        "A RECORDING is a session's number, `last`, or a log file. A TIME is 12.5, 12:40 or "
        "1:02:03.5.",
    .examples = {"troupe log last --entity blue --from 10 --to 20",
                 "troupe log 3 --changes --entity plate --from 12:39 --to 12:41",
                 "troupe log last --field vars.mood --json", "troupe log crash.trp --records"},
    .options =
        {
            {"--entity", "NAME", "only what touches this entity", NULL, NULL},
            {"--kind", "KIND", "only this kind of operation, input, cue, notice or record", NULL,
             NULL},
            {"--from", "TIME", "only from this time", NULL, NULL},
            {"--to", "TIME", "only up to and including this time", NULL, NULL},
            {"--changes", NULL, "list changes to entities, their variables and their routes", NULL,
             NULL},
            {"--field", "NAME", "list the changes to one field: at, vars.mood, route, wait.next",
             NULL, NULL},
            {"--all", NULL, "with --changes: interactions, waits, timers and counters too", NULL,
             NULL},
            {"--inputs", NULL, "list the commands that reached the simulation", NULL, NULL},
            {"--cues", NULL, "list what the renderer told the game", NULL, NULL},
            {"--notices", NULL, "list reloads, adjustments, skipped errors and invariants", NULL,
             NULL},
            {"--records", NULL, "write every record as a line of JSON", NULL, NULL},
            CLI_OPTION_JSON,
            CLI_OPTION_DB,
            CLI_OPTION_OUTPUT,
        },
    .least_operands = 1,
    .most_operands = 1,
    .run = run,
};
