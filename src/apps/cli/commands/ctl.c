/* `troupe ctl`: the console of `troupe serve`. */
#include "apps/cli/cli.h"
#include "apps/client/console.h"

static enum status run(struct cli *cli, struct error *error) {
    bool addressed = cli->operand_count && connection_is_address(cli->operands[0]);
    int64_t timeout_us = 0;
    if (cli_time(cli, "--timeout", &timeout_us, error))
        return error->status;
    if (!timeout_us)
        return error_set(error, STATUS_BAD_INPUT, "--timeout must be more than 0");
    if (addressed && cli_has(cli, "--connect"))
        return error_set(error, STATUS_BAD_INPUT, "give an ADDRESS or --connect, not both");
    struct console_def def = {
        .server = {.address = addressed ? cli->operands[0] : cli_text(cli, "--connect"),
                   .timeout_ms = fixed_max(timeout_us / 1000, 1)},
        .arguments = cli->operands + addressed,
        .argument_count = cli->operand_count - addressed,
        .out = cli->out,
        .json = cli->json,
    };
    const char *file = cli_text(cli, "--token-file");
    const char *token = NULL;
    if (cli_read_token(cli, &token, error))
        return error->status;
    if (token && *token)
        def.server.token = token;
    else if (file)
        return error_set(error, STATUS_BAD_INPUT, "%s holds no token", file);
    return console_run(&def, error);
}

const struct cli_command cli_ctl_command = {
    .name = "ctl",
    .summary = "talk to a running server",
    .usage = "[ADDRESS] [REQUEST...] [OPTIONS]",
    .description =
        "The console of `troupe serve`, at HOST:PORT or unix:PATH. It sends each REQUEST, or else "
        "each line of standard input, and shows the answer.\n"
        "A request is a command, as in a scenario's script or in JSON, or one of: status, state, "
        "pause, resume, step [N], speed FACTOR, dump [REASON], watch [ops], reload, stop, help, "
        "quit.",
    .examples = {"troupe ctl 127.0.0.1:7878", "troupe ctl pause step 5 state",
                 "troupe ctl unix:game.sock 'route: ann, to: [3, 4]'", "troupe ctl watch --json"},
    .options = {{"--connect", "ADDRESS", "the server, if no ADDRESS comes first", "127.0.0.1:7878",
                 NULL},
                {"--token-file", "FILE", "holds the token; without it, TROUPE_TOKEN does", NULL,
                 NULL},
                {"--timeout", "SECONDS", "how long to wait for an answer", "10", NULL},
                {"--json", NULL, "write each answer as a line of JSON", NULL, NULL}},
    .most_operands = CLI_ANY_NUMBER,
    .run = run,
};
