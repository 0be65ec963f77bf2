/* Scenarios made of several files: merging, refusals, and recordings that outlive the files. */
#include "content/fixture.h"
#include "support/program.h"

#include <sys/stat.h>

static const struct {
    const char *scenario, *a, *b, *message, *also;
} refusals[] = {
    {"include: lib/a.yaml", "include: b.yaml", "\ninclude: a.yaml",
     "lib/b.yaml:2:10: a cycle of includes: s.yaml -> lib/a.yaml -> lib/b.yaml -> lib/a.yaml", ""},
    {"include: lib/a.yaml\nactors: {x: {}}", "\nactors: {x: {}}", "",
     "s.yaml:3:10: \"x\" is defined twice in actors", "lib/a.yaml:2:10"},
    {"include: [lib/a.yaml, lib/b.yaml]", "seed: 1", "seed: 2", "lib/b.yaml:1:7: seed is also set",
     "lib/a.yaml:1:7"},
    {"include: lib/a.yaml", "include: b.yaml", "\n\nactors: {x: {does: nap}}",
     "lib/b.yaml:3:20: unknown interaction", ""},
    {"include: lib/a.yaml", "\ninclude: gone.yaml", "",
     "lib/a.yaml:2:10: include: ", "lib/gone.yaml"},
    {"include: pipe", "", "", "s.yaml:2:10: include: ", "is a pipe or a device"},
    {"clips: pipe", "", "", "s.yaml:2:8: clips: ", "is a pipe or a device"},
};

TEST_EACH(a_mistake_names_its_own_file_and_line, COUNT_OF(refusals)) {
    scratch_write("s.yaml", scratch_printf("troupe: 1\n%s", refusals[index].scenario));
    scratch_write("lib/a.yaml", refusals[index].a);
    scratch_write("lib/b.yaml", refusals[index].b);
    ck_assert_int_eq(mkfifo(scratch_path("pipe"), 0600), 0);
    struct process run = TROUPE("run", "s.yaml", "--no-db");
    REQUIRE_EXIT(run, 2);
    REQUIRE_CONTAINS(run.err, refusals[index].message);
    REQUIRE_CONTAINS(run.err, refusals[index].also);
}

/* Each file names the next twice, so reading every mention would never end. */
TEST_EACH(includes_count_once_and_nest_64_deep, 2) {
    int depth = 64 + index;
    for (int i = 0; i < depth; i++)
        scratch_write(scratch_printf("%d.yaml", i),
                      scratch_printf("troupe: 1\ninclude: [%d.yaml, ./%d.yaml]", i + 1, i + 1));
    scratch_write(scratch_printf("%d.yaml", depth), "actors: {x: {}}");
    struct process run = TROUPE("run", "0.yaml", "--no-db");
    REQUIRE_EXIT(run, index ? 2 : 0);
    if (index)
        REQUIRE_CONTAINS(run.err, "64.yaml:2:11: includes are nested more than 64 deep");
}

static void write_game(void) {
    scratch_write("g/s.yaml", "troupe: 1\ninclude: [lib/a.yaml, lib/deep/b.yaml]\nduration: 10\n"
                              "catch_up: false\nactors: {rosa: {at: [1.5, 1.5], does: prepare}}\n");
    scratch_write("g/lib/a.yaml", "include: deep/b.yaml\nduration: 99\nlevel: {file: room.txt}\n"
                                  "rules: r.lua\nclips: ..\\clips.csv\n"
                                  "actors: {emil: {at: [2.5, 1.5], does: prepare}}\n"
                                  "script: [{at: 1, route: rosa, to: [50, 50]}]\n");
    scratch_write("g/lib/deep/b.yaml",
                  "objects: {counter: {at: [3.5, 1.5]}}\ninteractions:\n"
                  "  prepare:\n    roles: [cook]\n    steps:\n"
                  "      - play: {cook: chop}\n        also_blocks: [counter]\n");
    scratch_write("g/lib/room.txt", "#####\n#...#\n#####\n");
    scratch_write("g/lib/r.lua", "function on_start()\nend\n");
    scratch_write("g/clips.csv", "name,length\nchop,3\n");
}

TEST(a_recording_outlives_its_files_and_still_names_them) {
    write_game();
    struct process run = program_shell("troupe run g/s.yaml\nmv g moved\n"
                                       "troupe replay 1 --scenario moved/s.yaml\n"
                                       "troupe audit moved/s.yaml\nrm -r moved\n"
                                       "troupe replay 1\ntroupe fork 1 --at 3\ntroupe replay 2\n"
                                       "troupe export 1 one.trp\nrm troupe.db*\n"
                                       "troupe import one.trp\ntroupe replay 1\n");
    REQUIRE_EXIT(run, 0);
    run = TROUPE(
        "sql", "--csv",
        "SELECT DISTINCT ticks, o.file, o.line, i.file, i.line FROM sessions, ops o, inputs i");
    REQUIRE_CONTAINS(run.out, "300,lib/deep/b.yaml,6,lib/a.yaml,7");
    run = TROUPE("log", "1", "--json");
    REQUIRE_CONTAINS(run.out, "\"file\": \"lib/deep/b.yaml\", \"line\": 6");
    run = TROUPE("why", "1");
    REQUIRE_CONTAINS(run.out, "lib/deep/b.yaml:7: also_blocks: [counter]");
    REQUIRE_CONTAINS(run.out, "claim counter first");
    REQUIRE_CONTAINS(run.out, "lib/a.yaml:7: script:");
}

TEST(a_divergence_names_the_included_file) {
    write_game();
    ck_assert_int_eq(TROUPE("run", "g/s.yaml").status, 0);
    scratch_write("g/clips.csv", "name,length\nchop,2\n");
    struct process run = TROUPE("replay", "1", "--scenario", "g/s.yaml");
    REQUIRE_EXIT(run, 1);
    REQUIRE_CONTAINS(run.out, "(lib/deep/b.yaml:6)");
}

TEST(a_divergence_locates_each_side_in_its_own_files) {
    scratch_write("s.yaml", "troupe: 1\ninclude: old.yaml\nactors: {x: {}}\n");
    scratch_write("old.yaml", "script: [{route: x, to: [1, 0]}]\n");
    scratch_write("edited.yaml", "troupe: 1\n\n\n\ninclude: new.yaml\nactors: {x: {}}\n");
    scratch_write("new.yaml", "script:\n  - {route: x, to: [2, 0]}\n");
    ck_assert_int_eq(TROUPE("run", "s.yaml").status, 0);
    struct process run = TROUPE("replay", "1", "--scenario", "edited.yaml");
    REQUIRE_EXIT(run, 1);
    REQUIRE_CONTAINS(run.out, "(old.yaml:1)  (recorded only)\n");
    REQUIRE_CONTAINS(run.out, "(new.yaml:2)  (replayed only)\n");
}

TEST(a_forgotten_name_for_the_results_costs_no_scenario) {
    scratch_write("s.yaml", "troupe: 1\n");
    ck_assert_int_eq(TROUPE("test", "--junit", "s.yaml").status, 2);
    ck_assert_int_eq(TROUPE("check", "-o", "s.yaml").status, 2);
    ck_assert_str_eq(scratch_read("s.yaml"), "troupe: 1\n");
}

TEST(a_recording_is_not_taken_for_a_scenario) {
    scratch_write("s.yaml", "troupe: 1\n");
    ck_assert_int_eq(TROUPE("run", "s.yaml", "--log", "s.log").status, 0);
    REQUIRE_CONTAINS(TROUPE("run", "s.log").err, "s.log is a recording, a save or a database");
    REQUIRE_CONTAINS(TROUPE("run", "troupe.db").err,
                     "troupe.db is a recording, a save or a database");
}

static const char *const game_files[] = {"g/lib/a.yaml", "g/clips.csv", "g/lib/r.lua",
                                         "g/lib/deep/../room.txt"};

TEST_EACH(a_run_writes_over_none_of_its_scenarios_files, COUNT_OF(game_files)) {
    write_game();
    const char *before = scratch_read(game_files[index]);
    for (int i = 0; i < 2; i++) {
        struct process run = TROUPE("run", "g/s.yaml", i ? "-o" : "--log", game_files[index]);
        REQUIRE_EXIT(run, 2);
        REQUIRE_CONTAINS(run.err, "scenario's files; write to another");
        ck_assert_str_eq(scratch_read(game_files[index]), before);
    }
}

TEST(offers_are_limited_over_all_copies) {
    const char *offers = "";
    const char *programs = "";
    for (int i = 0; i < 101; i++) {
        offers = scratch_printf("%s i%d: {satisfies: {h: 1}},", offers, i);
        programs =
            scratch_printf("%s i%d: {roles: [a, b], steps: [{wait: a, for: 1}]},", programs, i);
    }
    const char *message = fixture_refusal(
        scratch_printf("troupe: 1\ninteractions: {%s}\nobjects: {o: {count: 100000, offers: {%s}}}",
                       programs, offers));
    REQUIRE_CONTAINS(message, "more than 10000000 offers");
}

TEST(two_files_with_one_name_are_refused) {
    scratch_write("g/s.yaml", "troupe: 1\ninclude: [x.yaml, link/../x.yaml]");
    scratch_write("g/x.yaml", "");
    scratch_write("x.yaml", "");
    struct process run = program_shell("mkdir sub\nln -s ../sub g/link\ntroupe run g/s.yaml\n");
    REQUIRE_EXIT(run, 2);
    REQUIRE_CONTAINS(run.err, "is another file than g/x.yaml");
}

TEST(a_failing_rule_names_its_file) {
    write_game();
    scratch_write("g/lib/r.lua",
                  "\xef\xbb\xbf\r\nfunction on_start()\r\n  error('oops')\r\nend\r\n");
    struct process run = TROUPE("run", "g/s.yaml");
    REQUIRE_EXIT(run, 1);
    REQUIRE_CONTAINS(run.err, "g/lib/r.lua:3: oops");
}

TEST(the_content_hash_ignores_how_files_are_saved) {
    write_game();
    struct process run = program_shell(
        "troupe run g/s.yaml\n"
        "for file in g/s.yaml g/lib/a.yaml g/lib/deep/b.yaml g/lib/r.lua g/clips.csv; do\n"
        "  awk 'NR == 1 { printf \"\\357\\273\\277\" } { printf \"%s  \\r\\n\\r\\n\", $0 }' $file "
        ">new\n"
        "  mv new $file\n"
        "done\n"
        "troupe run g/s.yaml\necho 'x = 1' >>g/lib/r.lua\ntroupe run g/s.yaml\n");
    REQUIRE_EXIT(run, 0);
    run = TROUPE("sql", "--csv",
                 "SELECT group_concat(session, '+') FROM sessions WHERE content_hash = "
                 "(SELECT content_hash FROM sessions WHERE session = 1) HAVING count(*) = 2");
    REQUIRE_CONTAINS(run.out, "1+2");
}

TEST(one_name_for_the_rules_in_two_folders_is_a_clash) {
    scratch_write("a/part.yaml", "rules: r.lua");
    scratch_write("b/part.yaml", "rules: r.lua");
    scratch_write("a/r.lua", "function on_start() end");
    scratch_write("b/r.lua", "function on_idle() end");
    scratch_write("s.yaml", "troupe: 1\ninclude: [a/part.yaml, b/part.yaml]");
    REQUIRE_CONTAINS(TROUPE("run", "s.yaml").err, "rules is also set at");
}
