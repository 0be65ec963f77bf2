/* `troupe ctl`, against a stand-in that shows what it is sent and against the real server. */
#include "support/program.h"
#include "support/test.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#define FAKE "unix:fake.sock"

/* Answers each line with arguments[0], or if that is "echo" with the line itself. It hangs up if
 * that is "close". The process of each connection ends with it. */
static int be_server(const char *const *arguments) {
    struct sockaddr_un address = {.sun_family = AF_UNIX, .sun_path = "fake.sock"};
    int listener = socket(AF_UNIX, SOCK_STREAM, 0);
    if (bind(listener, (struct sockaddr *)&address, sizeof address) || listen(listener, 8))
        return 1;
    (void)puts("ready");
    (void)fflush(stdout);
    alarm(60);
    int client = accept(listener, NULL, NULL);
    while (client >= 0 && fork() > 0) {
        close(client);
        client = accept(listener, NULL, NULL);
    }
    close(listener);
    FILE *lines = fdopen(client, "r");
    char line[1024];
    while (lines && fgets(line, sizeof line, lines) && strcmp(arguments[0], "close") != 0)
        (void)dprintf(client, "%s", strcmp(arguments[0], "echo") == 0 ? line : arguments[0]);
    _exit(0);
}

static struct process against(const char *answer, const char *commands) {
    struct process server = program_fork(be_server, (const char *const[]){answer, NULL});
    program_await_output(&server, "ready");
    struct process console = program_shell(commands);
    kill(server.pid, SIGKILL);
    program_wait(server);
    unlink(scratch_path("fake.sock"));
    return console;
}

static const char *const spellings[][2] = {
    {"pause resume", "{\"pause\": true}\n{\"pause\": false}\n"},
    {"step step 5 'step 6'", "{\"step\": 1}\n{\"step\": 5}\n{\"step\": 6}\n"},
    {"speed .5 Status", "{\"speed\": 0.5}\n{\"status\": true}\n"},
    {"dump state", "{\"dump\": \"console\"}\n{\"state\": true}\n"},
    {"dump before the stop", "{\"dump\": \"before the stop\"}\n"},
    {"'dump why: \"so\" late'", "{\"dump\": \"why: \\\"so\\\" late\"}\n"},
    {"'route: ann, to: [3, -4.25]'", "{\"route\": \"ann\", \"to\": [3, -4.25]}\n"},
    {"route: ann, to: '[3,' '4]' stop", "{\"route\": \"ann\", \"to\": [3, 4]}\n{\"stop\": true}\n"},
    {"'{do: hug, with: {a: no, b: 007}}'",
     "{\"do\": \"hug\", \"with\": {\"a\": \"no\", \"b\": \"007\"}}\n"},
    {"'door: \"5\", open: True, id: ~ # shut'",
     "{\"door\": \"5\", \"open\": true, \"id\": null}\n"},
    {"'{\"ui\": \"\\ud83d\\ude00\", \"id\": 9007199254740993}'",
     "{\"ui\": \"\xf0\x9f\x98\x80\", \"id\": 9007199254740993}\n"},
    {"state quit stop", "{\"state\": true}\n"},
};

TEST_EACH(every_spelling_becomes_json, COUNT_OF(spellings)) {
    struct process console =
        against("echo", scratch_printf("troupe ctl " FAKE " --json %s", spellings[index][0]));
    REQUIRE_EXIT(console, 0);
    ck_assert_str_eq(console.out, spellings[index][1]);
}

TEST(a_script_may_be_saved_on_windows) {
    scratch_write("script", "\xef\xbb\xbfpause\r\n\r\n# why\r\n  cancel: ann \r\nstep 2");
    struct process console = against("echo", "troupe ctl " FAKE " --json <script");
    REQUIRE_EXIT(console, 0);
    ck_assert_str_eq(console.out, "{\"pause\": true}\n{\"cancel\": \"ann\"}\n{\"step\": 2}\n");
}

static const struct {
    const char *answer, *command;
    int status;
    const char *message;
} failures[] = {
    {"echo", "troupe ctl " FAKE " stop puase", 2, "\"puase\"; did you mean \"pause\"?"},
    {"echo", "troupe ctl " FAKE " speed fast", 2, "<arguments>:1:7: speed takes a number"},
    {"echo", "troupe ctl " FAKE " 'stop now'", 2, "nothing may follow stop"},
    {"echo", "printf '\\nto: [3, 4\\nstop' | troupe ctl " FAKE, 2, "<stdin>:2:10: bad YAML"},
    {"echo", "printf 'ui: \\377' | troupe ctl " FAKE, 2, "<stdin>:1:5: this is not UTF-8"},
    {"echo", "troupe ctl " FAKE " </dev/zero", 2, "65536 bytes at most"},
    {"echo", "troupe ctl 127.0.0.1:65536 status", 2, "a port from 1 to 65535"},
    {"echo", "troupe ctl unix:absent.sock status", 5, "cannot connect to unix:absent.sock"},
    {"echo", "troupe ctl " FAKE " --token-file /dev/null status", 2, "holds no token"},
    {"{\"error\":\"no\\u001b[2J\"}\n", "echo 'ui: a' | troupe ctl " FAKE, 2, ":1:1: no\\x1b[2J"},
    {"{\"cue\":\"hello\",\"protocol\":2}\n", "troupe ctl " FAKE " watch", 4, "newer release"},
    {"SSH-2.0\r\n", "troupe ctl " FAKE " status", 5, "does not answer as `troupe serve` does"},
    {"close", "troupe ctl " FAKE " status", 5, "closed the connection"},
    {"{\"ok\":", "troupe ctl " FAKE " --timeout 0.1 status", 5, "did not answer within 0.1 s"},
    {"", "troupe ctl " FAKE " --timeout 0.1 'cancel: ann'", 5, "did not answer"},
    {"", "troupe ctl " FAKE " --timeout 0.1 step 9", 5, "did not answer"},
    {"", "troupe ctl " FAKE " --timeout 0.1 watch", 5, "did not answer"},
};

TEST_EACH(a_failure_has_its_status_and_its_cause, COUNT_OF(failures)) {
    struct process console = against(failures[index].answer, failures[index].command);
    REQUIRE_EXIT(console, failures[index].status);
    REQUIRE_CONTAINS(console.err, failures[index].message);
    ck_assert_str_eq(console.out, "");
}

TEST(the_servers_text_cannot_drive_the_terminal) {
    static const char *const answers[] = {
        "{\"cue\":\"ui\",\"actor\":\"\\u001b[1m\",\"\\u009b\":[\"\\u202e\"]}\n",
        "{\"entities\":{\"\\u001b[1m\":{\"vars\":{\"\\u009b\":\"\\u202e\"},\"clips\":7}}}\n",
        "{\"dump\":{\"entries\":[{\"op\":\"\\u001b[1m\",\"kind\":\"\\u009b\\u202e\"},3]}}\n",
    };
    for (size_t i = 0; i < COUNT_OF(answers); i++) {
        struct process console =
            against(answers[i], "troupe ctl " FAKE " state\ntroupe ctl " FAKE " state --json");
        REQUIRE_EXIT(console, 0);
        REQUIRE_CONTAINS(console.out, "\\x1b[1m");
        REQUIRE(!strpbrk(console.out, "\x1b\x9b\xe2"), "%s", console.out);
    }
}

static struct process serve_paused(void) {
    scratch_write("token", "open sesame\r\n");
    scratch_write("game.yaml", "troupe: 1\nactors: {ann: {at: [1, 2], speed: 3}}\n");
    struct process server = TROUPE_START("serve", "game.yaml", "--listen", "unix:game.sock",
                                         "--paused", "--token-file", "token");
    program_await_output(&server, "listening on");
    return server;
}

TEST(a_command_waits_out_a_pause_without_holding_up_the_console) {
    struct process server = serve_paused();
    struct process console = TROUPE("ctl", "game.sock", "--token-file", "token", "--timeout", "60",
                                    "route: ann, to: [4, 2]", "speed", "10", "step", "60", "state",
                                    "dump", "resume", "dump", "stop");
    REQUIRE_EXIT(console, 0);
    REQUIRE_CONTAINS(console.out, "command 1 took effect in tick ");
    REQUIRE_CONTAINS(console.out, "paused at ");
    REQUIRE_CONTAINS(console.out, "[4,0,2]");
    const char *dump = strstr(console.out, ": 0 in the queue\nrunning at ");
    REQUIRE(dump && strstr(dump + 1, ": 0 in the queue"), "%s", console.out);
    server = program_wait(server);
    REQUIRE_EXIT(server, 0);
}

TEST(the_token_comes_from_the_environment_too_and_is_never_shown) {
    struct process server = serve_paused();
    struct process none = program_shell("TROUPE_TOKEN= troupe ctl unix:game.sock stop");
    struct process wrong = program_shell("TROUPE_TOKEN=barley troupe ctl unix:game.sock stop");
    struct process right =
        program_shell("TROUPE_TOKEN='open sesame' troupe ctl unix:game.sock stop");
    REQUIRE_EXIT(none, 2);
    REQUIRE_EXIT(wrong, 2);
    ck_assert_str_eq(wrong.err, "troupe: unix:game.sock refused the token\n");
    REQUIRE_EXIT(right, 0);
    server = program_wait(server);
    REQUIRE_EXIT(server, 0);
}
