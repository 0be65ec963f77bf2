/* `troupe ctl` at a terminal, against the real server. The test holds the other end of a
 * pseudo-terminal, and keeps a model of the screen. */
#include "support/program.h"
#include "support/test.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

enum { ROWS = 200, COLUMNS = 40, PATIENCE_MS = 60000 };

struct terminal_run {
    struct process server, console;
    int terminal;
    char cells[ROWS][COLUMNS];
    int row, column;
    bool in_escape;
};

/* What the console starts with. Each test is a process of its own. */
static const char *timeout = "60";
static const char *output_path;

static int become_console(const char *const *arguments) {
    char self[4096] = "";
    int terminal = setsid() < 0 ? -1 : open(arguments[0], O_RDWR);
    if (terminal < 0 || readlink("/proc/self/exe", self, sizeof self - 1) < 0 ||
        setenv("TERM", "vt100", 1) || setenv("EDITRC", "/dev/null", 1) || setenv("LC_ALL", "C", 1))
        return 1;
    unsetenv("COLUMNS");
    for (int stream = 0; stream < (arguments[1] ? 2 : 3); stream++)
        dup2(terminal, stream);
    if (output_path)
        dup2(open(output_path, O_WRONLY), STDOUT_FILENO);
    *strrchr(self, '/') = '\0';
    execl(scratch_printf("%s/troupe", self), "troupe", "ctl", "game.sock", "--timeout", timeout,
          (char *)NULL);
    return 1;
}

/* A VT100, as far as libedit uses it here. The cursor wraps only when another character comes. */
static void draw(struct terminal_run *run, char byte) {
    char *at = &run->cells[run->row][0] + run->column;
    if (run->in_escape) {
        run->in_escape = byte == '[' || (byte >= '0' && byte <= '9');
        run->row -= byte == 'A';
        if (byte == 'J')
            memset(at, 0, (size_t)(ROWS - run->row) * COLUMNS - (size_t)run->column);
        if (byte == 'K')
            memset(at, 0, (size_t)(COLUMNS - run->column));
    } else if ((unsigned char)byte < ' ') {
        run->in_escape = byte == '\x1b';
        run->row += byte == '\n';
        run->column = byte == '\r' ? 0 : run->column - (byte == '\b');
    } else {
        run->row += run->column / COLUMNS;
        run->column %= COLUMNS;
        run->cells[run->row][run->column++] = byte;
    }
    REQUIRE(run->row >= 0 && run->row < ROWS - 1 && run->column >= 0, "off the screen");
}

/* A full row is joined to the next. */
static const char *screen(const struct terminal_run *run) {
    const char *text = "";
    for (int row = 0; row <= run->row; row++)
        text = scratch_printf("%s%.*s%s", text, COLUMNS, run->cells[row],
                              run->cells[row][COLUMNS - 1] ? "" : "\n");
    return text;
}

static void await_screen(struct terminal_run *run, const char *text) {
    while (!strstr(screen(run), text)) {
        char bytes[1024];
        struct pollfd output = {.fd = run->terminal, .events = POLLIN};
        ssize_t size =
            poll(&output, 1, PATIENCE_MS) > 0 ? read(run->terminal, bytes, sizeof bytes) : 0;
        REQUIRE(size > 0, "no \"%s\" in:\n%s", text, screen(run));
        for (ssize_t i = 0; i < size; i++)
            draw(run, bytes[i]);
    }
}

static void type(struct terminal_run *run, const char *keys, const char *awaited) {
    REQUIRE(write(run->terminal, keys, strlen(keys)) == (ssize_t)strlen(keys), "cannot type");
    await_screen(run, awaited);
}

static void start(struct terminal_run *run, bool redirects_errors) {
    scratch_write("game.yaml", "troupe: 1\nactors: {ann: {at: [1, 2], speed: 3}}\n");
    *run = (struct terminal_run){.server = TROUPE_START("serve", "game.yaml", "--listen",
                                                        "game.sock", "--paused", "--no-db"),
                                 .terminal = posix_openpt(O_RDWR | O_NOCTTY)};
    program_await_output(&run->server, "listening on");
    ck_assert(run->terminal >= 0 && !grantpt(run->terminal) && !unlockpt(run->terminal));
    ioctl(run->terminal, TIOCSWINSZ, &(struct winsize){.ws_row = ROWS, .ws_col = COLUMNS});
    run->console =
        program_fork(become_console, (const char *const[]){ptsname(run->terminal),
                                                           redirects_errors ? "" : NULL, NULL});
    if (!redirects_errors)
        await_screen(run, "troupe> ");
}

/* Types the keys that end the console, which must leave the terminal as it found it. */
static void finish(struct terminal_run *run, const char *keys, int status) {
    struct termios modes;
    type(run, keys, "");
    run->console = program_wait(run->console);
    REQUIRE_EXIT(run->console, status);
    ck_assert(!tcgetattr(run->terminal, &modes) && modes.c_lflag & ICANON && modes.c_lflag & ECHO);
    close(run->terminal);
    ck_assert_int_eq(TROUPE("ctl", "game.sock", "stop").status, 0);
    ck_assert_int_eq(program_wait(run->server).status, 0);
}

TEST(lines_can_be_edited_and_recalled) {
    struct terminal_run run;
    start(&run, false);
    type(&run, "stem\x7fp 3\r", "tick 3, speed 1; clients 1; missed ticks 0\ntroupe> ");
    type(&run, "\x1b[A\r", "tick 6, speed 1; clients 1; missed ticks 0\ntroupe> ");
    type(&run, "caf\xc3\xa9\r", "unknown word \"caf\xc3\xa9\"");
    await_screen(&run, "[3, 4]\ntroupe> ");
    finish(&run, "\x04", 0);
}

TEST_EACH(a_message_appears_above_the_line_being_typed, 2) {
    static const char line[] = "dump a reason that is too long for one row of the screen";
    struct terminal_run run;
    start(&run, false);
    type(&run, "route: ann, to: [40, 2]\r", "`resume`\ntroupe> ");
    if (index)
        type(&run, "watch\r", "\nann ");
    type(&run, line, line);
    ck_assert_int_eq(TROUPE("ctl", "game.sock", "step", "2").status, 0);
    await_screen(&run, "\ncommand 1 took effect in tick 0\n");
    if (index)
        await_screen(&run, " move ann ");
    await_screen(&run, scratch_printf("\ntroupe> %s", line));
    const char *shown = screen(&run);
    REQUIRE(!strstr(strstr(shown, "> dump") + 1, "> dump"), "%s", shown);
    type(&run, "\r", " in the queue");
    finish(&run, "quit\r", 0);
}

TEST(an_interrupt_restores_the_terminal) {
    struct terminal_run run;
    start(&run, false);
    type(&run, "sta", "troupe> sta");
    finish(&run, "\x03", 128 + SIGINT);
}

TEST(with_errors_redirected_the_terminal_echoes_and_a_mistake_is_not_fatal) {
    struct terminal_run run;
    start(&run, true);
    type(&run, "puase\nstep\n", "puase\nstep\npaused at");
    finish(&run, "\x04", 0);
    REQUIRE_CONTAINS(run.console.err, "did you mean \"pause\"?");
}

TEST(tabs_are_kept_and_a_line_that_is_not_utf8_is_refused) {
    struct terminal_run run;
    start(&run, false);
    type(&run, "step\t5\r", "tick 5, speed 1; clients 1; missed ticks 0\ntroupe> ");
    type(&run, "dump caf\xe9\r", "this is not UTF-8 text");
    finish(&run, "quit\r", 0);
}

TEST(an_end_of_input_typed_during_a_request_is_not_lost) {
    struct terminal_run run;
    start(&run, false);
    kill(run.server.pid, SIGSTOP);
    type(&run, "step\r", "step\n");
    for (struct termios modes = {0}; !(modes.c_lflag & ICANON); poll(NULL, 0, 1))
        ck_assert(!tcgetattr(run.terminal, &modes));
    type(&run, "\x04", "");
    kill(run.server.pid, SIGCONT);
    finish(&run, "", 0);
}

TEST(an_ignored_signal_stays_ignored) {
    struct terminal_run run;
    (void)signal(SIGHUP, SIG_IGN);
    start(&run, false);
    kill(run.console.pid, SIGHUP);
    type(&run, "step 3\r", "tick 3, speed 1; clients 1; missed ticks 0\ntroupe> ");
    finish(&run, "quit\r", 0);
}

TEST(watching_fails_when_the_server_stops_answering) {
    struct terminal_run run;
    timeout = "3";
    start(&run, false);
    type(&run, "watch\r", "\nann ");
    kill(run.server.pid, SIGSTOP);
    await_screen(&run, "did not answer within 3 s");
    kill(run.server.pid, SIGCONT);
    finish(&run, "", 5);
}

TEST(watching_fails_when_its_output_cannot_be_written) {
    struct terminal_run run;
    output_path = "/dev/full";
    start(&run, false);
    type(&run, "watch\r", "No space left");
    finish(&run, "", 5);
}
