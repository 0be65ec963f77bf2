/* `troupe coverage`: choosing sessions, the report, and the lcov file. */
#include "runtime/sessions.h"

static const char scenario[] = "troupe: 1\n"
                               "rules: r.lua\n"
                               "actors: {ann: {vars: {n: 0}}}\n"
                               "interactions:\n"
                               "  greet:\n"
                               "    steps:\n"
                               "      - {ui: hi}\n"
                               "      - {ui: ho, if: {var: ann.n}}\n"
                               "    on_cancel: [{ui: oh}, {ui: no}]\n"
                               "  a,b:\n"
                               "    steps: [{wait: ann, for: 1}]\n"
                               "script:\n"
                               "  - {at: 1, do: greet}\n"
                               "  - {at: 2, remove: ann}\n"
                               "  - {at: 3, turn: ann, to: 90}\n";

static const char rules[] = "function on_start()\n"
                            "  if now() > 0 then\n"
                            "    print(1)\n"
                            "    print(2)\n"
                            "  end\n"
                            "end\n"
                            "function on_hear()\n"
                            "  print(3)\n"
                            "end\n";

static void succeed(struct process program) {
    REQUIRE_EXIT(program, 0);
}

static void record_two_nights(void) {
    scratch_write("game/s.yaml", scenario);
    scratch_write("game/r.lua", rules);
    scratch_write("set.jsonl", "{\"at\":0,\"set\":\"ann\",\"vars\":{\"n\":1}}\n");
    succeed(
        program_shell("troupe run game/s.yaml --label monday --log one.trp\n"
                      "cd game\n"
                      "troupe run s.yaml --label tuesday --inputs ../set.jsonl --db ../troupe.db"));
}

TEST(the_report_names_each_gap_once) {
    record_two_nights();
    struct process report = TROUPE("coverage", "monday");
    succeed(report);
    REQUIRE_CONTAINS(
        report.out, "game/r.lua:3: lines 3 to 4 never ran (in on_start)\n"
                    "game/r.lua:7:1: the hook `on_hear` was never called\n"
                    "game/s.yaml:8:9: the step `ui` never ran: its `if` was never true (in greet)\n"
                    "game/s.yaml:9:5: the handler `on_cancel` never ran (in greet)\n"
                    "game/s.yaml:10:3: the interaction `a,b` never started\n"
                    "game/s.yaml:15:5: the step `turn` ran once, and failed\n\n");
    REQUIRE_CONTAINS(report.out, "\ncoverage 42%: 1/2 interactions, 4/8 steps, 1/2 branches, "
                                 "1/3 handlers, 1/4 lines of Lua\n");
    REQUIRE_EXIT(TROUPE("coverage", "monday", "--fail-under", "42"), 0);
    REQUIRE_EXIT(TROUPE("coverage", "monday", "--fail-under", "43"), 1);
}

TEST(sessions_count_once_however_they_are_named) {
    static const struct {
        const char *arguments;
        int sessions, branches;
    } choices[] = {
        {"", 2, 2},
        {"last", 1, 1},
        {"1 monday one.trp", 1, 1},
        {"one.trp 2", 2, 2},
        {"--label tuesday", 1, 1},
        {"night", 3, 1},
    };
    record_two_nights();
    succeed(TROUPE("soak", "game/s.yaml", "--seeds", "3", "--logs", "night"));
    for (size_t i = 0; i < COUNT_OF(choices); i++) {
        json_t *report = sessions_json(
            program_shell(scratch_printf("troupe coverage --json %s", choices[i].arguments)));
        ck_assert_int_eq((int)NUMBER_AT(report, "coverage/sessions"), choices[i].sessions);
        ck_assert_int_eq((int)NUMBER_AT(report, "coverage/branches/ran"), choices[i].branches);
        ck_assert_uint_eq(json_array_size(sessions_at(report, "files")), 2);
    }
}

TEST(a_name_that_matches_nothing_is_refused) {
    REQUIRE_EXIT(TROUPE("coverage"), 2);
    record_two_nights();
    struct process report = TROUPE("coverage", "wednesday");
    REQUIRE_EXIT(report, 2);
    REQUIRE_CONTAINS(report.err,
                     "no such file or folder, and no session of troupe.db has that label");
    REQUIRE_EXIT(TROUPE("coverage", "3"), 2);
    REQUIRE_EXIT(TROUPE("coverage", "game/s.yaml"), 2);
    REQUIRE_EXIT(TROUPE("coverage", "--lcov", "game/r.lua"), 2);
    ck_assert_str_eq(scratch_read("game/r.lua"), rules);
}

TEST(the_lcov_file_has_functions_branches_and_lines) {
    record_two_nights();
    succeed(TROUPE("coverage", "--lcov", "c.info"));
    const char *info = scratch_read("c.info");
    REQUIRE_CONTAINS(info, "/game/r.lua\n"
                           "FN:1,on_start\nFN:7,on_hear\nFNDA:2,on_start\nFNDA:0,on_hear\n"
                           "FNF:2\nFNH:1\nBRF:0\nBRH:0\n"
                           "DA:1,2\nDA:2,2\nDA:3,0\nDA:4,0\nDA:7,0\nDA:8,0\nLF:6\nLH:2\n"
                           "end_of_record\nTN:\nSF:/");
    REQUIRE_CONTAINS(info, "/game/s.yaml\n"
                           "FN:5,greet\nFN:10,a_b@10:3\nFNDA:2,greet\nFNDA:0,a_b@10:3\n"
                           "FNF:2\nFNH:1\n"
                           "BRDA:8,0,0,1\nBRDA:8,0,1,1\nBRDA:9,0,0,-\nBRDA:9,0,1,-\nBRDA:9,0,2,-\n"
                           "BRF:5\nBRH:2\n"
                           "DA:5,2\nDA:7,2\nDA:8,2\nDA:9,0\nDA:10,0\nDA:11,0\nDA:13,2\nDA:14,2\n"
                           "DA:15,2\nLF:9\nLH:6\nend_of_record\n");
}

TEST(an_edited_file_is_copied_beside_the_lcov_file) {
    record_two_nights();
    scratch_write("game/r.lua", "-- all gone\n");
    struct process report = TROUPE("coverage", "monday", "--lcov", "c.info");
    succeed(report);
    REQUIRE_CONTAINS(report.out, "game/r.lua (as recorded)");
    const char *copy = strstr(scratch_read("c.info"), "SF:") + strlen("SF:");
    ck_assert_str_eq(scratch_read(scratch_printf("%.*s", (int)strcspn(copy, "\n"), copy)), rules);
}

TEST(genhtml_takes_the_file_without_a_warning) {
    if (program_shell("command -v genhtml").status)
        SKIP("lcov is not installed");
    record_two_nights();
    struct process page = program_shell("troupe coverage --lcov c.info\n"
                                        "genhtml --branch-coverage -o page c.info");
    succeed(page);
    ck_assert_str_eq(page.err, "");
}
