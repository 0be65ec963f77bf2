/* `troupe serve`: run a session in real time, or play one, for clients on a socket. */
#include "apps/cli/launch.h"
#include "apps/import/import.h"
#include "apps/server/server.h"
#include "platform/program/process.h"

#include <string.h>

static void announce(void *listener) {
    printf("listening on %s\n", ((const struct listener *)listener)->name);
    (void)fflush(stdout);
}

static enum status run_server(void *context, const struct session_def *def,
                              struct session_result *result, struct error *error) {
    struct server_def *server = context;
    server->live.session = *def;
    server->live.session.progress = (struct session_progress){0};
    return server_run(server, result, error);
}

static enum status launch(struct cli *cli, struct server_def *server, struct error *error) {
    struct session_def def = {.mode = SESSION_REALTIME};
    struct session_runner runner = {run_server, server};
    if (cli_has(cli, "--watch"))
        server->watch = (struct watcher_def){cli->operands[0], &mesh_importer, &cli->cache};
    if (cli_has(cli, "--load") || cli_has(cli, "--resume"))
        return launch_save(cli, def, &runner, error);
    if (launch_define(cli, cli->operands[0], &def, error))
        return error->status;
    return launch_session(cli, def, &runner, error);
}

static enum status play(struct cli *cli, struct server_def *server, struct error *error) {
    static const char *const for_new_sessions[] = {"--seed",  "--duration", "--inputs",
                                                   "--label", "--log",      "--no-audio"};
    for (size_t i = 0; i < COUNT_OF(for_new_sessions); i++)
        if (cli_exclusive(cli, "--replay", for_new_sessions[i], error))
            return error->status;
    if (cli_open_recording(cli, cli_text(cli, "--replay"), RECORDING_LOG, error))
        return error->status;
    struct session_result result;
    server->live.recording = cli->recording.reader;
    server->live.recording_number = cli->recording.session;
    server->live.session.stop = signals_catch_stop();
    return server_run(server, &result, error);
}

static enum status listen_and_serve(struct cli *cli, struct span token, struct error *error) {
    struct listener listener;
    if (listener_open(cli_text(cli, "--listen"), token.size, &listener, error))
        return error->status;
    if (listener.path)
        signals_remember_file(listener.path);
    struct server_def server = {.live.paused = cli_has(cli, "--paused"),
                                .listener = &listener,
                                .token = token,
                                .ready = announce,
                                .context = &listener};
    enum status status = (cli_has(cli, "--replay") ? play : launch)(cli, &server, error);
    if (listener.path)
        signals_forget_file(listener.path);
    listener_close(&listener);
    return status;
}

static enum status run(struct cli *cli, struct error *error) {
    int recordings = cli_has(cli, "--replay") + cli_has(cli, "--resume") + cli_has(cli, "--load");
    if (recordings > 1 ||
        (cli_has(cli, "--replay") ? cli->operand_count : !recordings && !cli->operand_count))
        return error_set(error, STATUS_BAD_INPUT,
                         "give one of SCENARIO, --replay RECORDING, --resume RECORDING and --load "
                         "FILE; the last two may have an edited SCENARIO too");
    if (cli_exclusive(cli, "--replay", "--watch", error))
        return error->status;
    if (cli_has(cli, "--watch") && !cli->operand_count)
        return error_set(error, STATUS_BAD_INPUT,
                         "--watch needs a SCENARIO too, since a recording or a save has only a "
                         "copy of the files");
    if (cli_has(cli, "--watch") && file_check_plain(cli->operands[0], error))
        return error_set(error, error->status, "--watch: %s", error->message);
    const char *path = cli_text(cli, "--token-file");
    const char *token = NULL;
    if (cli_read_token(cli, &token, error))
        return error->status;
    size_t size = token ? strlen(token) : 0;
    if (token && (!size || size > MAX_TOKEN_BYTES || strchr(token, '\n')))
        return error_set(error, STATUS_BAD_INPUT, "%s: a token is one line of 1 to %d bytes",
                         path ? path : "TROUPE_TOKEN", MAX_TOKEN_BYTES);
    return listen_and_serve(cli, (struct span){(const uint8_t *)token, size}, error);
}

const struct cli_command cli_serve_command = {
    .name = "serve",
    .summary = "run in real time, for clients on a socket",
    .usage = "[SCENARIO] [OPTIONS]",
    .description =
        "Runs the scenario against the real clock, takes commands from clients, sends them cues, "
        "and records the session. Clients speak JSON Lines or CBOR. The first line of output is "
        "`listening on HOST:PORT`. Without a duration it runs until a client stops it, or Ctrl-C.\n"
        "With --resume or --load it goes on from a recording or a save. A SCENARIO is then "
        "optional, and may be an edited one.\n"
        "An address that other machines can reach needs a token, from --token-file or the "
        "variable TROUPE_TOKEN.\n"
        "The exit status is 1 if a `never` is broken. So it is if an `expect` query fails, unless "
        "the "
        "server is stopped short of a duration.",
    .examples = {"troupe serve examples/plaza.yaml --listen 127.0.0.1:7878",
                 "troupe serve --replay last --paused",
                 "troupe serve --resume last --listen unix:troupe.sock"},
    .options = {{"--listen", "ADDRESS", "HOST:PORT, where 0 is any free port, or unix:PATH",
                 "127.0.0.1:7878", NULL},
                {"--token-file", "FILE", "clients must first send the token in this file", NULL,
                 NULL},
                {"--paused", NULL, "start paused", NULL, NULL},
                {"--watch", NULL, "reload the scenario when its files change", NULL, NULL},
                {"--replay", "RECORDING", "play this instead of a scenario", NULL, NULL},
                {"--resume", "RECORDING", "go on from where this ended or crashed", NULL, NULL},
                CLI_OPTION_LOAD,
                CLI_OPTION_SEED,
                CLI_OPTION_DURATION,
                CLI_OPTION_INPUTS,
                CLI_OPTION_LABEL,
                CLI_OPTION_NO_EXPECT,
                CLI_OPTION_NO_AUDIO,
                CLI_OPTION_LOG,
                CLI_OPTION_DB,
                CLI_OPTION_NO_DB,
                CLI_OPTION_CACHE,
                CLI_OPTION_ACOUSTIC_BUDGET,
                CLI_OPTION_JSON},
    .most_operands = 1,
    .run = run,
};
