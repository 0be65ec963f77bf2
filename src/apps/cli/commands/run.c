/* `troupe run`: run a scenario and record it. */
#include "apps/cli/launch.h"

static enum status run(struct cli *cli, struct error *error) {
    const char *path = cli->operand_count ? cli->operands[0] : NULL;
    struct session_def def = {0};
    if (cli_exclusive(cli, "--realtime", "--single-thread", error))
        return error->status;
    if (cli_has(cli, "--realtime"))
        def.mode = SESSION_REALTIME;
    else if (cli_has(cli, "--single-thread"))
        def.mode = SESSION_SINGLE;
    /* Read as a scenario, either would get a puzzling error about its encoding. */
    if (path && (recording_file_is_log(path) || file_is_database(path)))
        return error_set(error, STATUS_BAD_INPUT,
                         "%s is a recording, a save or a database, not a scenario; see `troupe "
                         "help replay`, or --load",
                         path);
    if (cli_has(cli, "--load"))
        return launch_save(cli, def, NULL, error);
    if (!path)
        return error_set(error, STATUS_BAD_INPUT, "give a SCENARIO, or --load FILE");
    if (launch_define(cli, path, &def, error))
        return error->status;
    return launch_session(cli, def, NULL, error);
}

const struct cli_command cli_run_command = {
    .name = "run",
    .summary = "run a scenario and record the session",
    .usage = "[SCENARIO] [OPTIONS]",
    .description =
        "Runs the scenario headless, as fast as it will go, and stores the session in the "
        "database. Without a duration it runs until nobody has anything to do. Ctrl-C ends the "
        "session cleanly and keeps it.\n"
        "With --load it goes on from a save. A SCENARIO is then optional, and may be an edited "
        "one.\n"
        "The exit status is 1 if a `never` is broken or an `expect` query does not hold, or if "
        "there "
        "are any and the session is stopped before its end.",
    .examples = {"troupe run examples/plaza.yaml",
                 "troupe run level.yaml --seed 7 --duration 10:00 --log seed7.trp --no-db",
                 "troupe run --load evening.save --duration 2:00:00"},
    .options = {CLI_OPTION_LOAD,
                CLI_OPTION_SEED,
                CLI_OPTION_DURATION,
                CLI_OPTION_INPUTS,
                CLI_OPTION_LABEL,
                {"--realtime", NULL, "run against the real clock", NULL, NULL},
                {"--single-thread", NULL, "write the same log from one thread", NULL, NULL},
                CLI_OPTION_NO_EXPECT,
                CLI_OPTION_NO_AUDIO,
                CLI_OPTION_LOG,
                CLI_OPTION_DB,
                CLI_OPTION_NO_DB,
                CLI_OPTION_CACHE,
                CLI_OPTION_ACOUSTIC_BUDGET,
                CLI_OPTION_JSON,
                CLI_OPTION_OUTPUT},
    .most_operands = 1,
    .run = run,
};
