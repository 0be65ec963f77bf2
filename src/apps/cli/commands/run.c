/* `troupe run`: run a scenario and record it. */
#include "apps/cli/launch.h"

static enum status run(struct cli *cli, struct error *error) {
    const char *path = cli->operands[0];
    struct session_def def = {0};
    if (cli_exclusive(cli, "--realtime", "--single-thread", error))
        return error->status;
    if (cli_has(cli, "--realtime"))
        def.mode = SESSION_REALTIME;
    else if (cli_has(cli, "--single-thread"))
        def.mode = SESSION_SINGLE;
    /* Read as a scenario, either would get a puzzling error about its encoding. */
    if (recording_file_is_log(path) || file_is_database(path))
        return error_set(
            error, STATUS_BAD_INPUT,
            "%s is a recording or a database, not a scenario; see `troupe help replay`", path);
    if (launch_define(cli, path, &def, error))
        return error->status;
    return launch_session(cli, def, NULL, error);
}

const struct cli_command cli_run_command = {
    .name = "run",
    .summary = "run a scenario and record the session",
    .usage = "SCENARIO [OPTIONS]",
    .description =
        "Runs the scenario headless, as fast as it will go, and stores the session in the "
        "database. Without a duration it runs until nobody has anything to do. Ctrl-C ends the "
        "session cleanly and keeps it.\n"
        "The exit status is 1 if one of the scenario's `expect` queries does not hold, or if there "
        "are any and the session is stopped before its end.",
    .examples = {"troupe run examples/plaza.yaml",
                 "troupe run level.yaml --seed 7 --duration 10:00 --log seed7.trp --no-db"},
    .options = {CLI_OPTION_SEED,
                CLI_OPTION_DURATION,
                CLI_OPTION_INPUTS,
                CLI_OPTION_LABEL,
                {"--realtime", NULL, "run against the real clock", NULL, NULL},
                {"--single-thread", NULL, "write the same log from one thread", NULL, NULL},
                CLI_OPTION_NO_AUDIO,
                CLI_OPTION_LOG,
                CLI_OPTION_DB,
                CLI_OPTION_NO_DB,
                CLI_OPTION_CACHE,
                CLI_OPTION_ACOUSTIC_BUDGET,
                CLI_OPTION_JSON,
                CLI_OPTION_OUTPUT},
    .least_operands = 1,
    .most_operands = 1,
    .run = run,
};
