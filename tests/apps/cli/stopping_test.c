/* What is reported when a command is stopped early, or has nothing to check. */
#include "apps/server/peer.h"
#include "platform/clock.h"
#include "runtime/sessions.h"

#include <signal.h>

#define HOLDS "expect: {holds: SELECT 1}\n"
#define FAILS "expect: {fails: SELECT 0}\n"
#define LONG "duration: 9000\n"
#define LATE_COMMAND "script: [{at: 9000, ui: late}]\n"
#define ENDLESS                                                                                    \
    "interactions: {rest: {roles: [self], steps: [{wait: self, for: 1}]}}\n"                       \
    "actors: {ann: {at: [0, 0], does: rest}}\n"

/* The program catches signals before it makes that file. */
static struct process stop_once_there_is(const char *name, struct process program) {
    for (int waited_ms = 0; !scratch_exists(name); waited_ms += 5) {
        REQUIRE(waited_ms < 60000, "no %s: %s", name, scratch_read(program.err_path));
        clock_sleep_until(clock_now_us() + 5000);
    }
    kill(program.pid, SIGTERM);
    return program_wait(program);
}

static const struct {
    const char *command, *scenario, *option;
    int status;
    bool stopped;
} stops[] = {
    {"run", LONG HOLDS, "--realtime", 1, true},
    {"run", LONG FAILS, "--realtime", 1, true},
    {"run", LATE_COMMAND HOLDS, "--realtime", 1, true},
    {"run", LONG, "--realtime", 0, true},
    {"run", ENDLESS HOLDS, "--realtime", 0, false},
    {"run", ENDLESS FAILS, "--realtime", 1, false},
    {"run", "duration: 30000000\n" ENDLESS HOLDS, "--single-thread", 1, true},
    {"serve", LONG HOLDS, NULL, 0, true},
    {"serve", LONG FAILS, NULL, 0, true},
    {"serve", HOLDS, NULL, 0, false},
    {"serve", FAILS, NULL, 1, false},
    {"serve", FAILS, "--no-expect", 0, false},
};

TEST_EACH(a_stopped_session_passes_only_if_nothing_failed_or_went_unchecked, COUNT_OF(stops)) {
    bool serves = !strcmp(stops[index].command, "serve");
    scratch_write("s.yaml", scratch_printf("troupe: 1\n%s", stops[index].scenario));
    struct process ended = stop_once_there_is(
        "s.trp", TROUPE_START(stops[index].command, "s.yaml", "--log", "s.trp", "--json",
                              serves ? "--listen=0" : "--no-db", stops[index].option));
    REQUIRE_EXIT(ended, stops[index].status);
    REQUIRE_CONTAINS(ended.out, stops[index].status ? "\"ok\": false" : "\"ok\": true");
    REQUIRE_CONTAINS(ended.out, stops[index].stopped ? "\"stopped\": true" : "\"stopped\": false");
    ck_assert_int_eq(TROUPE("replay", "s.trp").status, 0);
}

TEST(a_server_with_no_duration_is_held_to_its_expectations) {
    struct served served = SERVE(scratch_write("s.yaml", "troupe: 1\n" FAILS), "--listen=0");
    struct peer peer = peer_connect(served);
    peer_ask(&peer, "{'stop': true}");
    peer_close(&peer);
    struct process ended = program_wait(served.process);
    REQUIRE_EXIT(ended, 1);
    REQUIRE_CONTAINS(ended.err, "1 of 1 expectations failed");
}

TEST(the_seeds_that_a_soak_did_not_run_are_errors_in_junit) {
    scratch_write("s.yaml", "troupe: 1\nduration: 30000000\n" ENDLESS);
    struct process soak =
        stop_once_there_is("night/soak.json", TROUPE_START("soak", "s.yaml", "--seeds=2", "-j1",
                                                           "--logs=night", "--junit=j.xml"));
    REQUIRE_EXIT(soak, 1);
    REQUIRE_CONTAINS(scratch_read("j.xml"), "errors=\"2\" skipped=\"0\"");
}

TEST(having_nothing_to_check_is_no_pass) {
    scratch_write("s.yaml", "troupe: 1\nduration: 1\n");
    struct process soak = TROUPE("soak", "s.yaml", "--seeds", "2", "--shard", "3/3");
    REQUIRE_EXIT(soak, 2);
    REQUIRE_CONTAINS(soak.err, "has none of the seeds");
    struct process audit = TROUPE("audit", "s.yaml", "--duration", "0");
    REQUIRE_EXIT(audit, 2);
    REQUIRE_CONTAINS(audit.err, "nothing to compare");
}

TEST(a_soak_does_not_resume_with_other_expectations) {
    scratch_write("s.yaml", "troupe: 1\nduration: 1\nexpect: {one: SELECT 1}\n");
    ck_assert_int_eq(TROUPE("soak", "s.yaml", "--seeds=1", "--logs=night").status, 0);
    scratch_write("s.yaml", "troupe: 1\nduration: 1\nexpect: {one: SELECT 0}\n");
    ck_assert_int_eq(TROUPE("soak", "s.yaml", "--seeds=1", "--logs=night").status, 2);
}
