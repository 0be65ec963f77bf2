/* What each command makes of a scenario's `never` and `sometimes`. */
#include "apps/server/peer.h"
#include "support/test.h"

/* Ann walks at 1 m/s from time 0. Places are rounded to the millimetre, so she is in the vault from
 * 3.9995 s. The first `never` is on line 9. */
#define BANK                                                                                       \
    "troupe: 1\n"                                                                                  \
    "duration: 10\n"                                                                               \
    "vars: {alarm: false}\n"                                                                       \
    "zones: {vault: {box: [[4, 0, -1], [6, 2, 1]]}}\n"                                             \
    "actors: {ann: {at: [0, 0], speed: 1}, bob: {at: [0, 9]}}\n"                                   \
    "script:\n"                                                                                    \
    "  - {at: 0, route: ann, to: [8, 0]}\n"
#define NEVER "never:\n  robbed: {who: ann, in: vault}\n  loud: {var: world.alarm}\n"
#define SOMETIMES "sometimes:\n  visited: {who: ann, in: vault}\n  met: {who: bob, in: vault}\n"
#define ALL_ROWS                                                                                   \
    "never robbed 0 3999.5; never loud 1 -; sometimes visited 1 3999.5; sometimes met 0 -"

static const char *rows_of(const char *session) {
    const char *query = "SELECT group_concat(printf('%s %s %d %s', kind, name, passed, "
                        "coalesce(at_ms, '-')), '; ') AS rows FROM expectations";
    struct process asked = TROUPE("sql", "--csv", "--session", session, query);
    REQUIRE_EXIT(asked, 0);
    const char *rows = strchr(asked.out, '\n') + 1;
    return scratch_printf("%.*s", (int)strcspn(rows, "\r"), rows);
}

TEST(a_broken_never_fails_a_run_that_has_no_database) {
    scratch_write("s.yaml", BANK NEVER SOMETIMES);
    struct process run = TROUPE("run", "s.yaml", "--no-db");
    REQUIRE_EXIT(run, 1);
    REQUIRE_CONTAINS(run.out, "ran 300 ticks");
    REQUIRE_CONTAINS(run.out, "FAILED s.yaml:9:3: robbed: broken at 0:04.000: ann ");
    REQUIRE_CONTAINS(run.out, "ok     loud\nok     visited (at 0:04.000)\nunmet  s.yaml:13:3: met");
    REQUIRE_CONTAINS(run.err, "1 of 2 expectations failed");
    run = TROUPE("run", "s.yaml", "--no-db", "--json");
    REQUIRE_CONTAINS(run.out, "\"ok\": false");
    REQUIRE_CONTAINS(run.out, "\"at_ms\": 3999.5");
}

TEST(a_sometimes_fails_no_run) {
    ck_assert_int_eq(TROUPE("run", scratch_write("s.yaml", BANK SOMETIMES)).status, 0);
}

TEST(a_session_has_the_same_rows_when_its_log_is_imported) {
    scratch_write("s.yaml", BANK NEVER SOMETIMES "expect: {story: SELECT 0}\n");
    TROUPE("run", "s.yaml", "--no-db", "--log", "all.trp");
    TROUPE("run", "s.yaml", "--no-db", "--log", "some.trp", "--no-expect");
    TROUPE("run", "s.yaml", "--no-expect");
    ck_assert_int_eq(TROUPE("import", "all.trp", "some.trp", "some.trp").status, 0);
    ck_assert_str_eq(rows_of("1"), ALL_ROWS);
    ck_assert_str_eq(rows_of("2"), "expect story 0 -; " ALL_ROWS);
    ck_assert_str_eq(rows_of("3"), ALL_ROWS);
    ck_assert_int_eq(TROUPE("rerecord", "some.trp", "--log", "again.trp", "--no-db").status, 0);
    ck_assert_str_eq(rows_of("again.trp"), ALL_ROWS);
    REQUIRE_CONTAINS(TROUPE("list").out, "complete, 1 broken");
    REQUIRE_CONTAINS(TROUPE("log", "1", "--notices").out, "never \"robbed\" is broken: ann");
    struct process replayed = TROUPE("replay", "1");
    REQUIRE_EXIT(replayed, 0);
    REQUIRE_CONTAINS(replayed.out, "It breaks the invariant \"robbed\" at 0:04.000");
}

/* Each edit stops ann after a second, so the replay differs long before she was in the vault. */
TEST(a_replay_says_whether_an_edit_mends_a_never_or_only_delays_it) {
    TROUPE("run", scratch_write("s.yaml", BANK NEVER));
    scratch_write("late.yaml",
                  BANK "  - {at: 1, cancel: ann}\n  - {at: 3, route: ann, to: [8, 0]}\n" NEVER);
    scratch_write("kept.yaml", BANK "  - {at: 1, cancel: ann}\n" NEVER);
    struct process late = TROUPE("replay", "1", "--scenario", "late.yaml");
    REQUIRE_CONTAINS(late.out, "It breaks the invariant \"robbed\" at 0:06.000");
    ck_assert(!strstr(late.out, "keeps"));
    struct process kept = TROUPE("replay", "1", "--scenario", "kept.yaml");
    REQUIRE_CONTAINS(kept.out, "keeps the invariant \"robbed\", which was broken at 0:04.000");
    ck_assert(!strstr(kept.out, "breaks"));
    ck_assert(!strstr(TROUPE("replay", "1", "--scenario", scratch_write("none.yaml", BANK)).out,
                      "keeps"));
}

TEST(dropped_queries_are_not_even_checked) {
    scratch_write("s.yaml", BANK "expect: {story: SELECT 0, wrong: SELEC}\n");
    ck_assert_int_eq(TROUPE("run", "s.yaml", "--no-expect").status, 0);
    ck_assert_int_eq(TROUPE("test", "s.yaml", "--no-expect").status, 0);
}

TEST(a_session_that_fails_later_keeps_its_broken_never) {
    scratch_write("r.lua", "function on_done() error('boom') end");
    struct process run =
        TROUPE("run", scratch_write("s.yaml", BANK NEVER SOMETIMES "rules: r.lua"));
    REQUIRE_CONTAINS(run.err, "boom");
    REQUIRE_CONTAINS(run.out, "robbed: broken at 0:04.000");
    ck_assert_str_eq(rows_of("1"), ALL_ROWS);
    REQUIRE_CONTAINS(TROUPE("why", "1").out, "1. the invariant `robbed` was broken at 4 s");
}

TEST(a_fork_counts_its_past_and_a_loaded_session_does_not) {
    TROUPE("run", scratch_write("s.yaml", BANK NEVER SOMETIMES));
    scratch_write("stop.jsonl", "{\"at\": 2, \"cancel\": \"ann\"}\n");
    ck_assert_int_eq(TROUPE("fork", "1", "--at", "9").status, 1);
    ck_assert_str_eq(rows_of("2"), ALL_ROWS);
    ck_assert_int_eq(TROUPE("fork", "1", "--at", "2", "--inputs", "stop.jsonl").status, 0);
    TROUPE("save", "1", "--at", "2", "-o", "early.save");
    TROUPE("save", "1", "--at", "9", "-o", "late.save");
    ck_assert_int_eq(TROUPE("run", "--load", "early.save").status, 1);
    ck_assert_str_eq(rows_of("last"), ALL_ROWS);
    ck_assert_int_eq(TROUPE("run", "--load", "late.save").status, 0);
}

TEST(an_edit_replaces_the_invariants_but_not_what_was_broken) {
    TROUPE("run", scratch_write("s.yaml", BANK NEVER));
    scratch_write("e.yaml", BANK "never: {idle: {who: bob, in: vault}}\n");
    struct process forked = TROUPE("fork", "1", "--at", "9", "--scenario", "e.yaml");
    REQUIRE_EXIT(forked, 1);
    REQUIRE_CONTAINS(forked.out, "ok     idle\nFAILED robbed: broken at 0:04.000");
    ck_assert_str_eq(rows_of("2"), "never robbed 0 3999.5; never idle 1 -");
    ck_assert_int_eq(TROUPE("fork", "1", "--at", "1", "--scenario", "e.yaml").status, 0);
    ck_assert_str_eq(rows_of("3"), "never idle 1 -");
    TROUPE("save", "3", "--at", "2", "-o", "edited.save");
    ck_assert_int_eq(TROUPE("run", "--load", "edited.save").status, 0);
    ck_assert_str_eq(rows_of("4"), "never idle 1 -");
}

TEST(a_server_tells_of_a_broken_never_and_fails_though_it_is_stopped_early) {
    scratch_write("s.yaml", "troupe: 1\nduration: 9000\nvars: {alarm: true}\n"
                            "never: {loud: {var: world.alarm}}\n");
    struct served served = SERVE("s.yaml", "--listen=0");
    struct peer peer = peer_connect(served);
    peer_ask(&peer, "{'ui': 'hello'}");
    REQUIRE_CONTAINS(scratch_read(served.process.err_path), "at 0 s, never \"loud\" is broken");
    peer_ask(&peer, "{'stop': true}");
    peer_close(&peer);
    ck_assert_int_eq(program_wait(served.process).status, 1);
    ck_assert_str_eq(rows_of("1"), "never loud 0 0.0");
}

TEST(a_test_fails_a_sometimes_only_if_no_seed_makes_it_hold) {
    scratch_write("s.yaml", "troupe: 1\nlevel: {text: \"........\\n\"}\n"
                            "zones: {west: {box: [[0, 0, 0], [4, 2, 1]]}}\n"
                            "actors: {ann: {at: random}}\nduration: 1\n"
                            "sometimes:\n  west: {who: ann, in: west}\n"
                            "  east: {not: {who: ann, in: west}}\n");
    ck_assert_int_eq(TROUPE("test", "s.yaml", "--seeds", "20").status, 0);
    struct process tested = TROUPE("test", "s.yaml", "--seed", "1", "--junit", "out.xml");
    REQUIRE_EXIT(tested, 1);
    REQUIRE_CONTAINS(tested.out, "it held in none of 1 seed\n");
    REQUIRE_CONTAINS(scratch_read("out.xml"), "tests=\"3\" failures=\"1\"");
    REQUIRE_CONTAINS(TROUPE("test", "s.yaml", "--seed", "1", "--json").out, "\"ok\": false");
}

TEST(a_test_gives_the_command_that_breaks_a_never_again) {
    scratch_write("s.yaml", BANK NEVER);
    struct process tested = TROUPE("test", "s.yaml", "--no-expect", "--junit", "out.xml");
    REQUIRE_EXIT(tested, 1);
    REQUIRE_CONTAINS(tested.out, "to see it again: troupe run s.yaml --seed 1 --no-expect");
    REQUIRE_CONTAINS(scratch_read("out.xml"), "message=\"s.yaml:9:3: robbed: broken at 0:04.000");
}

TEST(a_test_sums_the_coverage_of_its_seeds) {
    scratch_write("s.yaml", BANK "  - {at: 99, ui: late}\n");
    struct process tested = TROUPE("test", "s.yaml", "--seeds", "4", "--lcov", "out.info");
    REQUIRE_EXIT(tested, 0);
    REQUIRE_CONTAINS(tested.out, "1/2 steps");
    REQUIRE_CONTAINS(scratch_read("out.info"), "DA:7,4\nDA:8,0\n");
}
