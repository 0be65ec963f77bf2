/* Where `troupe serve` listens, whom it lets in, and what it does about bad clients. */
#include "apps/server/peer.h"
#include "support/test.h"

#include <netinet/in.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FEW_FILES = 64 };

static const char *game(void) {
    return scratch_write("game.yaml", "troupe: 1\nactors: {ann: {at: [1, 1]}}\n");
}

static void require_service(struct served served) {
    struct peer peer = peer_connect(served);
    ck_assert_int_gt(integer_at(peer_ask(&peer, "{'cancel': 'ann'}"), "ack"), 0);
    peer_close(&peer);
}

static void require_dismissal(struct peer *peer, const char *why) {
    REQUIRE_CONTAINS(text_at(peer_next(peer), "error"), why);
    ck_assert_ptr_null(peer_next(peer));
    peer_close(peer);
}

static bool has_ipv6(void) {
    struct sockaddr_in6 six = {.sin6_family = AF_INET6, .sin6_addr = IN6ADDR_LOOPBACK_INIT};
    int probe = socket(AF_INET6, SOCK_STREAM, 0);
    bool bound = probe >= 0 && !bind(probe, (struct sockaddr *)&six, sizeof six);
    close(probe);
    return bound;
}

static const char *const loopbacks[] = {"localhost:0", ":0", "[::1]:0"};

TEST_EACH(loopback_has_several_spellings, COUNT_OF(loopbacks)) {
    if (loopbacks[index][0] == '[' && !has_ipv6())
        SKIP("this machine has no IPv6 loopback");
    struct served served = SERVE(game(), "--no-db", "--listen", loopbacks[index]);
    require_service(served);
    served_stop(served);
}

TEST(a_wrong_address_records_nothing) {
    static const char *const addresses[] = {"0.0.0.0:0", "[::]:0", "127.0.0.1:65536", "localhost"};
    for (size_t i = 0; i < COUNT_OF(addresses); i++) {
        struct process refused = TROUPE("serve", game(), "--listen", addresses[i]);
        REQUIRE_EXIT(refused, 2);
        REQUIRE_CONTAINS(refused.err, i < 2 ? "needs a token" : "HOST:PORT");
    }
    struct served served = SERVE(game(), "--no-db", "--listen", "0");
    struct process second = TROUPE("serve", "game.yaml", "--listen", served.address);
    REQUIRE_EXIT(second, 5);
    ck_assert(!scratch_exists("troupe.db"));
    served_stop(served);
}

TEST(a_unix_socket_is_private_and_replaces_only_a_dead_one) {
    struct served served = SERVE(game(), "--no-db", "--listen", "unix:s");
    struct stat about;
    ck_assert(!stat(scratch_path("s"), &about));
    ck_assert_int_eq(about.st_mode & 0777, 0600);
    ck_assert_int_eq(TROUPE("serve", "game.yaml", "--listen", "./s").status, 5);
    ck_assert_int_eq(TROUPE("serve", "game.yaml", "--listen", "./game.yaml").status, 5);
    require_service(served);
    kill(served.process.pid, SIGKILL);
    program_wait(served.process);
    served = SERVE("game.yaml", "--no-db", "--listen", "./s");
    require_service(served);
    served_stop(served);
    ck_assert(!scratch_exists("s"));
}

TEST_EACH(the_token_comes_first_and_is_kept_nowhere, 2) {
    scratch_write("token", "\xef\xbb\xbfopen-sesame\r\n");
    setenv("TROUPE_TOKEN", index ? "open-sesame" : "overruled", 1);
    struct served served =
        SERVE(game(), "--listen", "0.0.0.0:0", index ? NULL : "--token-file", "token");
    static const char *const tries[] = {"{'stop': true}", "{'token': 'open-sesam'}",
                                        "{'token': 'open-sesame!'}", "{'token': 7}"};
    for (size_t i = 0; i < COUNT_OF(tries); i++) {
        struct peer stranger = peer_connect(served);
        peer_say(&stranger, scratch_printf("%s\n{'stop': true}", tries[i]));
        require_dismissal(&stranger, "token");
    }
    struct peer peer = peer_connect(served);
    ck_assert_str_eq(shown(peer_ask(&peer, "{'token': 'open-sesame'}")), "{'ok':true}");
    ck_assert(!strstr(shown(peer_ask(&peer, "{'token': 'open-sesame")), "sesame"));
    ck_assert_int_gt(integer_at(peer_ask(&peer, "{'cancel': 'ann'}"), "ack"), 0);
    peer_close(&peer);
    struct process ended = served_stop(served);
    struct process log = TROUPE("sql", "SELECT * FROM inputs, sessions", "--json");
    REQUIRE_CONTAINS(log.out, "cancel");
    ck_assert(!strstr(scratch_printf("%s%s%s", ended.out, ended.err, log.out), "sesame"));
}

TEST(a_client_that_stays_silent_or_stops_midway_is_dropped) {
    setenv("TROUPE_TOKEN", "t", 1);
    struct served served = SERVE(game(), "--no-db", "--listen", "0");
    struct peer silent = peer_connect(served);
    struct peer idle = peer_connect(served);
    peer_ask(&idle, "{'token': 't'}");
    struct peer halting = peer_connect(served);
    peer_ask(&halting, "{'token': 't'}");
    peer_write(&halting, "{", 1);
    require_dismissal(&silent, "no token came in time");
    require_dismissal(&halting, "did not come in time");
    ck_assert_int_ge(integer_at(peer_ask(&idle, "{'status': true}"), "clients"), 1);
    peer_close(&idle);
    served_stop(served);
}

TEST(other_protocols_and_endless_nonsense_are_dropped) {
    struct served served = SERVE(game(), "--no-db", "--listen", "0");
    struct peer peer = peer_connect(served);
    peer_say(&peer, "POST / HTTP/1.1\r\nHost: localhost\r\n\r\n{'stop': true}");
    require_dismissal(&peer, "neither JSON nor CBOR");
    peer = peer_connect(served);
    peer_say(&peer, "EHLO localhost\r\n{'stop': true}");
    require_dismissal(&peer, "neither JSON nor CBOR");
    peer = peer_connect(served);
    peer_write(&peer, "\x05\x01", 2); /* it waits for an answer, and ends no line */
    require_dismissal(&peer, "neither JSON nor CBOR");
    peer = peer_connect(served);
    for (int i = 0; i < 1000; i++)
        peer_say(&peer, "{?");
    for (int i = 1; i < 1000; i++)
        ck_assert(*text_at(peer_next(&peer), "error"));
    require_dismissal(&peer, "bad JSON");
    require_service(served);
    served_stop(served);
}

TEST(a_flood_of_commands_waits_and_none_is_refused) {
    enum { COMMANDS = 6000 };
    struct served served = SERVE(game(), "--no-db", "--listen", "0");
    struct peer peer = peer_connect(served);
    for (int i = 0; i < COMMANDS; i++)
        peer_say(&peer, "{'cancel': 'ann'}");
    for (int i = 1; i <= COMMANDS; i++)
        REQUIRE(integer_at(peer_next(&peer), "ack") == i, "%s", shown(peer.last));
    peer_close(&peer);
    served_stop(served);
}

TEST(a_client_that_never_reads_is_dropped) {
    struct served served = SERVE(game(), "--no-db", "--listen", "unix:s");
    struct peer peer = peer_connect(served);
    const char *line = scratch_printf("{\"status\": true, \"id\": \"%060000d\"}\n", 0);
    int lines = 0;
    while (lines < 1000 && peer_write(&peer, line, strlen(line)))
        lines++;
    ck_assert_int_gt(lines, (16 << 20) / 60100);
    ck_assert_int_lt(lines, 1000);
    peer_close(&peer);
    require_service(served);
    served_stop(served);
}

/* Its answers are more than a socket holds, and too few for it to be dropped. */
TEST(a_subscriber_that_never_reads_holds_up_nobody) {
    struct served served = SERVE(game(), "--no-db", "--listen", "unix:s");
    struct peer deaf = peer_connect(served);
    struct peer other = peer_connect(served);
    const char *line = scratch_printf("{\"status\": true, \"id\": \"%060000d\"}\n", 0);
    peer_say(&deaf, "{'subscribe': 'cues'}\n{'subscribe': 'ops'}");
    for (int i = 0; i < 50; i++)
        ck_assert(peer_write(&deaf, line, strlen(line)));
    peer_say(&other, "{'subscribe': 'cues'}");
    peer_cue(&other, "state");
    for (int i = 0; i < 5; i++) {
        peer_say(&other, scratch_printf("{'ui': 'line %d'}", i));
        ck_assert_str_eq(text_at(peer_cue(&other, "ui"), "ui"), scratch_printf("line %d", i));
    }
    require_service(served);
    peer_close(&deaf);
    peer_close(&other);
    served_stop(served);
}

static int serve_with_few_files(const char *const *program) {
    if (!setrlimit(RLIMIT_NOFILE, &(struct rlimit){FEW_FILES, FEW_FILES}))
        execl(program[0], program[0], "serve", "game.yaml", "--listen", "0", (char *)NULL);
    return 1;
}

TEST(running_out_of_descriptors_turns_new_clients_away) {
    game();
    const char *program = program_shell("printf %s \"$(command -v troupe)\"").out;
    struct served served = served_await(program_fork(serve_with_few_files, &program));
    struct peer peers[2 * FEW_FILES];
    for (size_t i = 0; i < COUNT_OF(peers); i++)
        peers[i] = peer_connect(served);
    require_dismissal(&peers[COUNT_OF(peers) - 1], "too many connections");
    ck_assert_int_gt(integer_at(peer_ask(&peers[0], "{'cancel': 'ann'}"), "ack"), 0);
    for (size_t i = 0; i + 1 < COUNT_OF(peers); i++)
        peer_close(&peers[i]);
    served_stop(served);
}
