/* `troupe test`, `troupe init`, and audits over seeds. */
#include "support/program.h"
#include "support/test.h"

static const char *const odd_seeds = "troupe: 1\nduration: 1\n"
                                     "expect:\n  odd: SELECT seed % 2, seed FROM sessions\n";

TEST(a_failure_names_its_seed_line_value_and_command) {
    scratch_write("deep/it's.yaml", odd_seeds);
    struct process test = TROUPE("test", "--seeds", "3-7", "--junit", "out.xml", "--jobs", "3");
    REQUIRE_EXIT(test, 1);
    REQUIRE_CONTAINS(test.out, "deep/it's.yaml:4:8: odd: it gave 0 (seed = 4)");
    REQUIRE_CONTAINS(test.out, "troupe run 'deep/it'\\''s.yaml' --seed 6");
    REQUIRE_CONTAINS(test.out, "3 passed, 2 failed");
    REQUIRE_CONTAINS(scratch_read("out.xml"), "tests=\"5\" failures=\"2\" errors=\"0\"");
    ck_assert(!scratch_exists("troupe.db"));
}

TEST(sessions_are_kept_when_asked) {
    scratch_write("a.yaml", odd_seeds);
    REQUIRE_CONTAINS(TROUPE("test", "--seeds", "4", "--db", "k.db", "--json").out, "\"failed\":");
    REQUIRE_CONTAINS(
        TROUPE("sql", "SELECT count(*) || '/' || sum(passed) FROM expectations", "--db", "k.db")
            .out,
        "4/2");
}

static const char *const broken[] = {
    "troupe: 1\nactors: [",
    "troup: 1\n",
    "actors: {ann: {}}\n",
    "troupe: 1\nexpect: {a: SELECT nope}\n",
    "troupe: 1\ninclude: [bad.yaml]\n",
    "troupe: 1\n\xff\xfe\xfd",
};

TEST_EACH(a_broken_scenario_is_never_skipped_and_stops_no_other, COUNT_OF(broken)) {
    scratch_write("bad.yaml", broken[index]);
    scratch_write("good.yml", "troupe: 1\n");
    scratch_write("ci.yaml", "jobs: {}\n");
    struct process test = TROUPE("test");
    REQUIRE_EXIT(test, 2);
    REQUIRE_CONTAINS(test.out, "BROKEN bad.yaml");
    REQUIRE_CONTAINS(test.out, "3 runs of 1 scenario: 3 passed");
    REQUIRE_CONTAINS(test.err, "skipped ci.yaml");
}

TEST(an_included_file_is_tested_only_through_what_includes_it) {
    scratch_write("main.yaml", "troupe: 1\ninclude: [cast.yaml]\n");
    scratch_write("cast.yaml", "actors: {ann: {}}\nexpect: {never: SELECT 0}\n");
    struct process test = TROUPE("test", "--seed", "1");
    REQUIRE_EXIT(test, 1);
    REQUIRE_CONTAINS(test.out, "cast.yaml:2:17: never");
    REQUIRE_CONTAINS(test.out, "1 run of 1 scenario");
}

TEST(nothing_to_test_and_wrong_seeds_are_bad_input) {
    ck_assert_int_eq(TROUPE("test").status, 2);
    scratch_write("a.yaml", odd_seeds);
    const char *const seeds[] = {"0", "5-4", "-3", "3-", "x", "1-99999999999999999999"};
    for (size_t i = 0; i < COUNT_OF(seeds); i++)
        ck_assert_int_eq(TROUPE("test", "--seeds", seeds[i]).status, 2);
}

TEST(a_scenario_that_never_ends_is_stopped) {
    scratch_write("a.yaml", "troupe: 1\ntick_rate: 1\nframe_rate: 1\nactors: {ann: {does: rest}}\n"
                            "interactions: {rest: {roles: [a], steps: [{wait: a, for: 60}]}}\n");
    struct process test = TROUPE("test", "--seed", "1");
    REQUIRE_EXIT(test, 1);
    REQUIRE_CONTAINS(test.out, "it has no duration");
    REQUIRE_CONTAINS(test.out, "--duration 3600");
    ck_assert_int_eq(TROUPE("test", "--duration", "100").status, 0);
}

TEST(a_new_game_passes_its_tests_and_audits) {
    ck_assert_int_eq(TROUPE("init", "new/game").status, 0);
    ck_assert_str_eq(scratch_read("new/game/scenario.schema.json"),
                     scratch_read(source_path("schema/scenario.schema.json")));
    struct process test = TROUPE("test", "new", "--seeds", "5");
    REQUIRE_EXIT(test, 0);
    REQUIRE_CONTAINS(test.out, "5 runs of 1 scenario: 5 passed");
    ck_assert_str_eq(test.err, "");
    ck_assert_str_eq(TROUPE("audit", "new/game/game.yaml", "--seeds", "8-9").out,
                     "ok        seed 8\nok        seed 9\n");
}

TEST(init_overwrites_nothing) {
    scratch_write("scenario.schema.json", "mine");
    ck_assert_int_eq(TROUPE("init").status, 2);
    ck_assert_str_eq(scratch_read("scenario.schema.json"), "mine");
    ck_assert(!scratch_exists("game.yaml"));
}
