/* `troupe ctl`: the console of `troupe serve`.
 *
 * Each request is answered before the next is read, but for one case: a paused session acknowledges
 * no command. So commands have a connection of their own, where their answers can come late without
 * being taken for that of the `step` or `resume` that frees them. */
#include "apps/cli/cli.h"
#include "apps/cli/json.h"
#include "apps/cli/terminal.h"
#include "apps/client/connection.h"
#include "apps/client/print.h"
#include "apps/client/request.h"
#include "base/fixed.h"
#include "base/text.h"
#include "platform/file.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    PROTOCOL = 1,
    GLANCE_MS = 200, /* how long an answer may take before the console asks why */
    MOST_TOKEN_FILE_BYTES = 64 << 10,
};

struct console {
    struct cli *cli;
    struct ctl_wire_def def;
    struct ctl_wire control, commands; /* the second is opened on first use */
    int64_t unanswered;                /* commands */
    bool on_terminal, done;
    struct bytes token, line;
    struct ctl_request request;
};

/* Takes the reference. The server's errors become the console's own. */
static enum status show(struct console *console, json_t *message, struct error *error) {
    struct output *out = console->cli->out;
    const json_t *refusal = json_object_get(message, "error");
    enum status status = STATUS_OK;
    if (refusal)
        status = error_set(error, STATUS_BAD_INPUT, "%s",
                           json_is_string(refusal) ? json_string_value(refusal) : "refused");
    else if (json_integer_value(json_object_get(message, "protocol")) > PROTOCOL)
        status = error_set(error, STATUS_NEWER, "the server is of a newer release; use its ctl");
    if (cli_has(console->cli, "--json"))
        output_json(out, json_incref(message));
    else if (status == STATUS_OK)
        ctl_print(out, message);
    output_flush(out);
    json_decref(message);
    return status;
}

struct pulse {
    int64_t tick;
    bool paused;
};

/* Asks on a new connection, where no answer is in the way. */
static enum status take_pulse(struct console *console, struct pulse *pulse, struct error *error) {
    static const uint8_t question[] = "{\"status\":true}\n";
    struct ctl_wire wire;
    json_t *answer = NULL;
    if (ctl_wire_open(&wire, &console->def, error))
        return error->status;
    enum status status =
        ctl_wire_ask(&wire, (struct span){question, sizeof question - 1}, &answer, error);
    pulse->tick = json_integer_value(json_object_get(answer, "tick"));
    pulse->paused = json_is_true(json_object_get(answer, "paused"));
    json_decref(answer);
    ctl_wire_close(&wire);
    return status;
}

/* Takes the commands' answers, unless the session turns out to be paused. */
static enum status collect(struct console *console, struct error *error) {
    struct ctl_wire *wire = &console->commands;
    while (console->unanswered) {
        struct pulse pulse = {0};
        struct error unheeded; /* if the server has gone, the connection will say so */
        json_t *answer = NULL;
        int64_t deadline_ms = ctl_wire_now_ms() + console->def.timeout_ms;
        if (ctl_wire_receive(wire, GLANCE_MS, &answer, error))
            return error->status;
        if (!answer && !wire->ended && !take_pulse(console, &pulse, &unheeded) && pulse.paused)
            return STATUS_OK;
        if (!answer && ctl_wire_receive(wire, deadline_ms - ctl_wire_now_ms(), &answer, error))
            return error->status;
        if (!answer)
            return ctl_wire_fail_silent(wire, error);
        console->unanswered--;
        if (show(console, answer, error))
            return error->status;
    }
    return STATUS_OK;
}

static enum status command(struct console *console, struct span line, struct error *error) {
    if (!console->commands.def && ctl_wire_open(&console->commands, &console->def, error))
        return error->status;
    if (ctl_wire_send(&console->commands, line, error))
        return error->status;
    console->unanswered++;
    if (collect(console, error))
        return error->status;
    if (console->unanswered)
        terminal_report("the session is paused; the command waits for `step` or `resume`");
    return STATUS_OK;
}

static enum status control(struct console *console, struct span line, struct error *error) {
    json_t *answer = NULL;
    if (ctl_wire_ask(&console->control, line, &answer, error) || show(console, answer, error))
        return error->status;
    return collect(console, error);
}

/* Many ticks may take longer than the timeout, so it waits for as long as they advance. */
static enum status step(struct console *console, struct span line, struct error *error) {
    struct ctl_wire *wire = &console->control;
    struct pulse pulse = {.tick = -1};
    json_t *answer = NULL;
    if (ctl_wire_send(wire, line, error))
        return error->status;
    for (bool advancing = true;;) {
        struct error unheeded;
        int64_t tick = pulse.tick;
        if (ctl_wire_receive(wire, advancing ? console->def.timeout_ms : 0, &answer, error))
            return error->status;
        if (answer)
            return show(console, answer, error) ? error->status : collect(console, error);
        if (wire->ended || !advancing)
            return ctl_wire_fail_silent(wire, error);
        advancing = !take_pulse(console, &pulse, &unheeded) && pulse.tick > tick;
    }
}

static bool has_typed(const struct console *console) {
    struct pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};
    return console->on_terminal && poll(&input, 1, 0) > 0;
}

/* Operations have no heartbeat, so silence is not an error while the server answers. */
static enum status follow(struct console *console, struct ctl_wire *wire, struct error *error) {
    int64_t heard_ms = ctl_wire_now_ms();
    bool over = false;
    bool cues = false;
    while (!over && !has_typed(console) && !output_stopped(console->cli->out)) {
        struct pulse pulse;
        json_t *message = NULL;
        if (ctl_wire_receive(wire, GLANCE_MS, &message, error))
            return error->status;
        if (wire->ended)
            return cues ? ctl_wire_fail_silent(wire, error) : STATUS_OK;
        if (!message && ctl_wire_now_ms() - heard_ms < console->def.timeout_ms)
            continue;
        const char *cue = json_string_value(json_object_get(message, "cue"));
        cues |= cue != NULL;
        over = text_equal(cue, "end");
        if (message ? show(console, message, error) : take_pulse(console, &pulse, error))
            return error->status;
        heard_ms = ctl_wire_now_ms();
    }
    return STATUS_OK;
}

static enum status watch(struct console *console, struct span line, struct error *error) {
    struct ctl_wire wire;
    if (ctl_wire_open(&wire, &console->def, error))
        return error->status;
    if (console->on_terminal)
        (void)fputs("Press Enter to stop watching.\n", stderr);
    enum status status = ctl_wire_send(&wire, line, error);
    if (status == STATUS_OK)
        status = follow(console, &wire, error);
    ctl_wire_close(&wire);
    return status;
}

static enum status carry_out(struct console *console, struct error *error) {
    struct span line = bytes_span(&console->request.json);
    switch (console->request.kind) {
    case REQUEST_COMMAND:
        return command(console, line, error);
    case REQUEST_CONTROL:
        return control(console, line, error);
    case REQUEST_STEP:
        return step(console, line, error);
    case REQUEST_WATCH:
        return watch(console, line, error);
    case REQUEST_HELP:
        ctl_request_print_help(console->cli->out);
        output_flush(console->cli->out);
        break;
    case REQUEST_QUIT:
        console->done = true;
        break;
    case REQUEST_NOTHING:
        break;
    }
    return STATUS_OK;
}

static enum status parse_line(struct console *console, const char *source, uint32_t number,
                              struct error *error) {
    if (console->line.failed)
        return error_no_memory(error);
    return ctl_request_read(source, number, bytes_span(&console->line), &console->request, error);
}

/* With `sending` false it only looks for mistakes. */
static enum status take_arguments(struct console *console, char *const *arguments, int count,
                                  bool sending, struct error *error) {
    uint32_t number = 1;
    for (int next = 0; next < count && !console->done; number++) {
        next += ctl_request_join(arguments + next, count - next, &console->line);
        if (parse_line(console, "<arguments>", number, error))
            return error->status;
        bool local = console->request.kind == REQUEST_HELP;
        if (sending && !local && !console->control.def &&
            ctl_wire_open(&console->control, &console->def, error))
            return error->status;
        if (sending && carry_out(console, error))
            return error->status;
    }
    return STATUS_OK;
}

/* False at the end. A line that is too long is cut just past the limit, for the parser to refuse.
 */
static bool read_line(struct bytes *line) {
    int next = 0;
    line->size = 0;
    while (line->size <= REQUEST_MOST_BYTES && (next = getchar()) != EOF && next != '\n')
        bytes_append(line, &(uint8_t){(uint8_t)next}, 1);
    return next != EOF || line->size;
}

static enum status take_line(struct console *console, uint32_t number, struct error *error) {
    if (parse_line(console, "<stdin>", number, error))
        return error->status;
    bool none_waiting = !console->unanswered;
    enum status status = carry_out(console, error);
    if (status == STATUS_BAD_INPUT && none_waiting && !console->on_terminal)
        return error_set(error, status, "<stdin>:%u:1: %s", number, error->message);
    return status;
}

/* A script stops at its first mistake; a person tries again. */
static enum status take_input(struct console *console, struct error *error) {
    if (ctl_wire_open(&console->control, &console->def, error))
        return error->status;
    console->on_terminal = isatty(STDIN_FILENO);
    if (console->on_terminal)
        (void)fputs("Connected. `help` lists what you can type.\n", stderr);
    for (uint32_t number = 1; !console->done && !output_stopped(console->cli->out); number++) {
        (void)fputs(console->on_terminal ? "troupe> " : "", stderr);
        if (!read_line(&console->line)) {
            (void)fputs(console->on_terminal ? "\n" : "", stderr);
            break;
        }
        enum status status = take_line(console, number, error);
        if (status == STATUS_BAD_INPUT && console->on_terminal) {
            terminal_report("%s", error->message);
            *error = (struct error){0};
        } else if (status != STATUS_OK) {
            return status;
        }
    }
    if (ferror(stdin))
        return error_set(error, STATUS_IO, "cannot read standard input: %s", strerror(errno));
    return STATUS_OK;
}

static enum status find_token(struct console *console, struct error *error) {
    static const char blanks[] = " \t\r\n";
    const char *file = cli_text(console->cli, "--token-file");
    const char *variable = getenv("TROUPE_TOKEN");
    struct bytes *token = &console->token;
    if (!file)
        bytes_append_text(token, variable ? variable : "");
    else if (file_read_text(file, MOST_TOKEN_FILE_BYTES, token, error))
        return error->status;
    while (token->size && strchr(blanks, token->data[token->size - 1]))
        token->size--;
    const char *text = bytes_text(token);
    if (token->failed)
        return error_no_memory(error);
    if (file && !*text)
        return error_set(error, STATUS_BAD_INPUT, "%s holds no token", file);
    console->def.token = *text ? text + strspn(text, blanks) : NULL;
    return STATUS_OK;
}

static enum status converse(struct console *console, struct error *error) {
    struct cli *cli = console->cli;
    bool addressed = cli->operand_count && ctl_wire_is_address(cli->operands[0]);
    char *const *arguments = cli->operands + addressed;
    int count = cli->operand_count - addressed;
    int64_t timeout_us = 0;
    if (cli_time(cli, "--timeout", &timeout_us, error) || find_token(console, error))
        return error->status;
    if (!timeout_us)
        return error_set(error, STATUS_BAD_INPUT, "--timeout must be more than 0");
    if (addressed && cli_has(cli, "--connect"))
        return error_set(error, STATUS_BAD_INPUT, "give an ADDRESS or --connect, not both");
    console->def.address = addressed ? cli->operands[0] : cli_text(cli, "--connect");
    console->def.timeout_ms = fixed_max(timeout_us / 1000, 1);
    if (!count)
        return take_input(console, error);
    if (take_arguments(console, arguments, count, false, error))
        return error->status;
    return take_arguments(console, arguments, count, true, error);
}

static enum status run(struct cli *cli, struct error *error) {
    struct console console = {.cli = cli};
    enum status status = converse(&console, error);
    ctl_wire_close(&console.control);
    ctl_wire_close(&console.commands);
    bytes_release(&console.token);
    bytes_release(&console.line);
    bytes_release(&console.request.json);
    return status;
}

const struct cli_command cli_ctl_command = {
    .name = "ctl",
    .summary = "talk to a running server",
    .usage = "[ADDRESS] [REQUEST...] [OPTIONS]",
    .description =
        "The console of `troupe serve`, at HOST:PORT or unix:PATH. It sends each REQUEST, or else "
        "each line of standard input, and shows the answer.\n"
        "A request is a command, as in a scenario's script or in JSON, or one of: status, state, "
        "pause, resume, step [N], speed FACTOR, dump [REASON], watch [ops], stop, help, quit.",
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
