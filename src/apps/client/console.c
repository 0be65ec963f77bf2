/* Each request is answered before the next is read, with one exception: a paused session
 * acknowledges no command. So commands have a connection of their own, where an answer can come
 * late without being taken for the answer to `step` or `resume`. `watch` has a third. */
#include "apps/client/console.h"

#include "apps/client/prompt.h"
#include "apps/client/request.h"
#include "apps/server/protocol.h"
#include "apps/text/terminal.h"
#include "base/text.h"
#include "platform/clock.h"
#include "platform/file.h"
#include "platform/program/process.h"
#include "record/writer.h"

#include <errno.h>
#include <string.h>

/* How long an answer may take before the console asks whether the session is paused. */
enum { PATIENCE_MS = 200 };

struct console {
    const struct console_def *def;
    uv_loop_t loop;
    struct connection control, commands, watch; /* each is opened on first use */
    int64_t unanswered;                         /* commands */
    int64_t watch_heard_ms;
    bool watch_has_cues;
    bool on_terminal, done;
    struct prompt *prompt;   /* NULL unless standard input and standard error are terminals */
    struct error idle_error; /* from what arrived while the user was typing */
    struct bytes line, json;
    struct ctl_request request;
};

static int64_t now_ms(void) {
    return clock_now_us() / 1000;
}

/* Does nothing to a connection that is open. */
static enum status open_connection(struct console *console, struct connection *connection,
                                   struct error *error) {
    return connection->def
               ? STATUS_OK
               : connection_open(connection, &console->loop, &console->def->server, error);
}

/* Prints a message, and releases it. An error from the server becomes the console's own. */
static enum status show(struct console *console, json_t *message, struct error *error) {
    struct output *out = console->def->out;
    const json_t *refusal = json_object_get(message, "error");
    enum status status = STATUS_OK;
    if (refusal)
        status = error_set(error, STATUS_BAD_INPUT, "%s",
                           json_is_string(refusal) ? json_string_value(refusal) : "refused");
    else if (json_integer_value(json_object_get(message, "protocol")) > PROTOCOL_VERSION)
        status = error_set(error, STATUS_NEWER, "the server is of a newer release; use its ctl");
    prompt_hide(console->prompt);
    if (console->def->json) {
        struct writer writer = writer_spaced_json(&console->json);
        writer_parsed(&writer, NULL, message);
        writer_end_line(&writer);
        output_drain(out, &console->json);
    } else if (status == STATUS_OK) {
        ctl_print(out, message);
    }
    output_flush(out);
    json_decref(message);
    return status;
}

struct session_clock {
    int64_t tick;
    bool paused;
};

/* Asks for the status on a new connection, where it cannot queue behind another answer. */
static enum status ask_clock(struct console *console, struct session_clock *clock,
                             struct error *error) {
    static const uint8_t question[] = "{\"status\":true}\n";
    struct connection connection = {0};
    json_t *answer = NULL;
    if (open_connection(console, &connection, error))
        return error->status;
    enum status status =
        connection_ask(&connection, (struct span){question, sizeof question - 1}, &answer, error);
    clock->tick = json_integer_value(json_object_get(answer, "tick"));
    clock->paused = json_is_true(json_object_get(answer, "paused"));
    json_decref(answer);
    connection_close(&connection);
    return status;
}

/* Waits for the commands' answers and shows them, unless the session turns out to be paused. */
static enum status collect(struct console *console, struct error *error) {
    struct connection *connection = &console->commands;
    while (console->unanswered) {
        struct session_clock clock = {0};
        struct error ignored; /* if the server has gone, the connection will say so */
        json_t *answer = NULL;
        int64_t deadline_ms = now_ms() + console->def->server.timeout_ms;
        if (connection_receive(connection, PATIENCE_MS, &answer, error))
            return error->status;
        if (!answer && !connection->ended && !ask_clock(console, &clock, &ignored) && clock.paused)
            return STATUS_OK;
        if (!answer && connection_receive(connection, deadline_ms - now_ms(), &answer, error))
            return error->status;
        if (!answer)
            return connection_fail_silent(connection, error);
        console->unanswered--;
        if (show(console, answer, error))
            return error->status;
    }
    return STATUS_OK;
}

static enum status command(struct console *console, struct span line, struct error *error) {
    if (open_connection(console, &console->commands, error))
        return error->status;
    if (connection_send(&console->commands, line, error))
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
    if (connection_ask(&console->control, line, &answer, error) || show(console, answer, error))
        return error->status;
    return collect(console, error);
}

/* Many ticks may take longer than the timeout, so this waits for as long as the tick advances. */
static enum status step(struct console *console, struct span line, struct error *error) {
    struct connection *connection = &console->control;
    struct session_clock clock = {.tick = -1};
    json_t *answer = NULL;
    if (connection_send(connection, line, error))
        return error->status;
    for (bool advancing = true;;) {
        struct error ignored;
        int64_t tick = clock.tick;
        if (connection_receive(connection, advancing ? console->def->server.timeout_ms : 0, &answer,
                               error))
            return error->status;
        if (answer)
            return show(console, answer, error) ? error->status : collect(console, error);
        if (connection->ended || !advancing)
            return connection_fail_silent(connection, error);
        advancing = !ask_clock(console, &clock, &ignored) && clock.tick > tick;
    }
}

/* Shows a message from the subscription, or with NULL checks whether it has ended. Closes the
 * subscription at its end. Cues end with a message; operations just stop. */
static enum status show_watched(struct console *console, json_t *message, struct error *error) {
    struct connection *watch = &console->watch;
    if (!message && !watch->ended) {
        /* Operations have no heartbeat, so silence is not an error while the server answers. */
        if (now_ms() - console->watch_heard_ms < watch->def->timeout_ms)
            return STATUS_OK;
        console->watch_heard_ms = now_ms();
        return ask_clock(console, &(struct session_clock){0}, error);
    }
    console->watch_heard_ms = now_ms();
    const char *cue = json_string_value(json_object_get(message, "cue"));
    bool is_last = text_equal(cue, "end") || watch->ended;
    enum status status = STATUS_OK;
    console->watch_has_cues |= cue != NULL;
    if (message)
        status = show(console, message, error);
    else if (watch->ended && console->watch_has_cues)
        status = connection_fail_silent(watch, error);
    if (status || is_last || output_stopped(console->def->out))
        connection_close(watch);
    return status;
}

/* Subscribes, and shows messages until the session ends or the user enters a line. With a prompt,
 * returns at once and leaves the messages to on_idle. */
static enum status watch(struct console *console, struct span line, struct error *error) {
    struct connection *watch = &console->watch;
    console->watch_has_cues = false;
    if (open_connection(console, watch, error) || connection_send(watch, line, error))
        return error->status;
    if (console->on_terminal)
        (void)fputs("Press Enter to stop watching.\n", stderr);
    console->watch_heard_ms = now_ms();
    while (watch->def && !console->prompt && !(console->on_terminal && process_has_input())) {
        json_t *message = NULL;
        if (connection_receive(watch, PATIENCE_MS, &message, error) ||
            show_watched(console, message, error))
            return error->status;
    }
    return STATUS_OK;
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
        ctl_request_print_help(console->def->out);
        output_flush(console->def->out);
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

/* With `sending` false, only checks the arguments, so that a mistake in any of them sends none. */
static enum status take_arguments(struct console *console, bool sending, struct error *error) {
    char *const *arguments = console->def->arguments;
    int count = console->def->argument_count;
    uint32_t number = 1;
    for (int next = 0; next < count && !console->done; number++) {
        next += ctl_request_join(arguments + next, count - next, &console->line);
        if (parse_line(console, "<arguments>", number, error))
            return error->status;
        bool local = console->request.kind == REQUEST_HELP;
        if (sending && !local && open_connection(console, &console->control, error))
            return error->status;
        if (sending && carry_out(console, error))
            return error->status;
    }
    return STATUS_OK;
}

/* Reads a line with no editing. Returns false at the end. A line that is too long is cut just
 * past the limit, so that the parser refuses it. */
static bool read_line(struct bytes *line) {
    int next = 0;
    line->size = 0;
    while (line->size <= REQUEST_MAX_BYTES && (next = getchar()) != EOF && next != '\n')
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

/* Reports a mistake in a request, which at a terminal is not fatal. Returns any other failure. */
static enum status report_if_mistake(struct console *console, enum status status,
                                     struct error *error) {
    if (status != STATUS_BAD_INPUT || !console->on_terminal)
        return status;
    prompt_hide(console->prompt);
    terminal_report("%s", error->message);
    *error = (struct error){0};
    return STATUS_OK;
}

/* Shows what has arrived while the user types: answers to commands that were waiting in a pause,
 * which another client may end, and watched messages. */
static bool on_idle(void *context) {
    struct console *console = context;
    struct error *error = &console->idle_error;
    json_t *message = NULL;
    while (console->unanswered && !connection_take(&console->commands, &message, error) &&
           message) {
        console->unanswered--;
        if (report_if_mistake(console, show(console, message, error), error))
            return false;
    }
    for (bool more = true; more && console->watch.def && !error->status;) {
        if (connection_take(&console->watch, &message, error))
            return false;
        more = message != NULL;
        report_if_mistake(console, show_watched(console, message, error), error);
    }
    return !error->status && !output_stopped(console->def->out);
}

static enum status take_input(struct console *console, struct error *error) {
    if (open_connection(console, &console->control, error))
        return error->status;
    console->on_terminal = stream_is_terminal(stdin);
    if (console->on_terminal && stream_is_terminal(stderr) &&
        prompt_open((struct prompt_def){&console->loop, on_idle, console}, &console->prompt, error))
        return error->status;
    if (console->on_terminal)
        (void)fputs("Connected. `help` lists what you can type.\n", stderr);
    for (uint32_t number = 1; !console->done && !output_stopped(console->def->out); number++) {
        (void)fputs(console->on_terminal && !console->prompt ? "troupe> " : "", stderr);
        if (console->prompt ? !prompt_read(console->prompt, &console->line)
                            : !read_line(&console->line)) {
            (void)fputs(console->on_terminal ? "\n" : "", stderr);
            break;
        }
        connection_close(&console->watch);
        if (report_if_mistake(console, take_line(console, number, error), error))
            return error->status;
    }
    if (console->idle_error.status)
        *error = console->idle_error;
    else if (ferror(stdin))
        return error_set(error, STATUS_IO, "cannot read standard input: %s", strerror(errno));
    return console->idle_error.status;
}

enum status console_run(const struct console_def *def, struct error *error) {
    struct console console = {.def = def};
    int failure = uv_loop_init(&console.loop);
    if (failure)
        return error_set(error, STATUS_IO, "cannot connect: %s", uv_strerror(failure));
    enum status status = STATUS_OK;
    if (!def->argument_count)
        status = take_input(&console, error);
    else if (!(status = take_arguments(&console, false, error)))
        status = take_arguments(&console, true, error);
    prompt_close(console.prompt);
    connection_close(&console.control);
    connection_close(&console.commands);
    connection_close(&console.watch);
    uv_loop_close(&console.loop);
    bytes_release(&console.line);
    bytes_release(&console.json);
    bytes_release(&console.request.json);
    return status;
}
