/* `troupe explore`, as its users run it. */
#include "runtime/sessions.h"

#include <signal.h>
#include <stdlib.h>

#define EXPLORE(...) TROUPE("explore", "game.yaml", "--json", __VA_ARGS__)

/* One `never` is broken in every session, and one error ends any that gives a certain command. The
 * other two bugs need five steps up, with no step down. */
static void write_game(void) {
    scratch_write(
        "game.yaml",
        "troupe: 1\nduration: 20\nrules: game.lua\nvars: {height: 0, awake: true}\n"
        "actors: {ann: {}}\ninteractions:\n"
        "  up: {roles: [a], steps: [{wait: a, for: 0.5}, {set: world, add: {height: 1}}]}\n"
        "  down: {roles: [a], steps: [{set: world, vars: {height: 0}}]}\n"
        "  trip: {roles: [a], steps: [{wait: a, for: 0.1}]}\n"
        "  jump: {roles: [a], steps: [{wait: a, for: 0.1}]}\n"
        "player:\n  - {do: up, with: {a: ann}}\n  - {do: down, with: {a: ann}}\n"
        "  - {do: trip, with: {a: ann}}\n  - {do: jump, with: {a: ann}}\n"
        "never: {shallow: {var: awake}, too high: {var: height, above: 4}}\n"
        "sometimes: {aloft: {var: height, is: 2}, sunk: {var: height, below: 0}}\n");
    scratch_write("game.lua", "function on_done(name)\n"
                              "  if name == 'trip' then error('tripped') end\n"
                              "  if name == 'jump' and vars.height == 5 then error('fell') end\n"
                              "end\n");
}

/* It lasts until the test ends. */
static json_t *report_of(struct process explore, int status) {
    REQUIRE_EXIT(explore, status);
    explore.status = 0;
    return sessions_json(explore);
}

static json_t *item_with(json_t *report, const char *list, const char *what) {
    json_t *items = sessions_at(report, list);
    for (size_t i = 0; i < json_array_size(items); i++)
        if (strstr(TEXT_AT(json_array_get(items, i), "what"), what))
            return json_array_get(items, i);
    ck_abort_msg("no \"%s\" in %s", what, list);
    return NULL;
}

static int lines_of(json_t *item) {
    int lines = 0;
    for (const char *at = scratch_read(TEXT_AT(item, "inputs")); *at; at++)
        lines += *at == '\n';
    return lines;
}

/* Runs the item with nothing but its seed and its file. */
static void require_repeats(json_t *item, const char *text) {
    const char *seed = scratch_printf("%.0f", NUMBER_AT(item, "seed"));
    struct process run =
        TROUPE("run", "game.yaml", "--no-db", "--seed", seed, "--inputs", TEXT_AT(item, "inputs"));
    REQUIRE_EXIT(run, 1);
    REQUIRE_CONTAINS(scratch_printf("%s%s", run.out, run.err), text);
}

TEST(shallow_bugs_do_not_hide_deep_ones) {
    static const struct {
        const char *what;
        int lines;
    } bugs[] = {{"shallow", 0}, {"game.lua:2", 1}, {"too high", 5}, {"game.lua:3", 6}};
    write_game();
    json_t *report =
        report_of(EXPLORE("--runs", "1500", "--junit", "j.xml", "--lcov", "c.info"), 1);
    ck_assert_uint_eq(json_array_size(sessions_at(report, "failures")), COUNT_OF(bugs));
    ck_assert_int_eq((int)NUMBER_AT(report, "runs"), 1500);
    for (size_t i = 0; i < COUNT_OF(bugs); i++) {
        json_t *failure = item_with(report, "failures", bugs[i].what);
        ck_assert_int_eq(lines_of(failure), bugs[i].lines);
        require_repeats(failure, bugs[i].what);
    }
    ck_assert_int_eq(lines_of(item_with(report, "sometimes", "aloft")), 2);
    ck_assert(json_is_false(sessions_at(item_with(report, "sometimes", "sunk"), "held")));
    REQUIRE_CONTAINS(scratch_read("j.xml"), "never: too high");
    REQUIRE_CONTAINS(scratch_read("c.info"), "game.lua");
}

TEST(the_result_of_some_runs_does_not_depend_on_the_jobs) {
    write_game();
    const char *first = EXPLORE("--runs", "2500", "--shrink-trials", "0", "-j", "1").out;
    REQUIRE_CONTAINS(first, "too high");
    ck_assert_str_eq(EXPLORE("--runs", "2500", "--shrink-trials", "0", "-j", "5").out, first);
}

TEST(a_sometimes_that_never_holds_fails_only_a_whole_search) {
    scratch_write("game.yaml", "troupe: 1\nduration: 2\nvars: {n: 0}\nplayer: []\n"
                               "sometimes: {odd: {var: n}}\n");
    report_of(EXPLORE("--runs", "10"), 1);
    report_of(EXPLORE("--runs", "10", "--shard", "1/2"), 0);
    ck_assert(!scratch_exists("troupe-failures"));
}

TEST(a_bug_of_one_seed_in_many_is_found_unless_the_seed_is_fixed) {
    scratch_write("game.yaml", "troupe: 1\nrules: game.lua\nplayer: []\n");
    scratch_write("game.lua", "function on_start() assert(math.random(40) ~= 7, 'unlucky') end\n");
    require_repeats(item_with(report_of(EXPLORE("--runs", "3000"), 1), "failures", "unlucky"),
                    "unlucky");
    report_of(EXPLORE("--runs", "300", "--seed", "1"), 0);
}

/* The session ends when it is idle, so the file needs a second command just to keep it going. */
TEST(a_bug_that_comes_while_a_session_without_a_duration_is_idle_repeats) {
    scratch_write("game.yaml", "troupe: 1\nvars: {heat: 0}\nnever: {fire: {var: heat, above: 6}}\n"
                               "player: [{set: world, vars: {heat: {rate: 1}}}]\n");
    json_t *report = report_of(EXPLORE("--runs", "300"), 1);
    require_repeats(item_with(report, "failures", "fire"), "fire");
}

TEST(expectations_are_judged_unless_dropped) {
    scratch_write("game.yaml", "troupe: 1\nduration: 2\nactors: {ann: {}}\n"
                               "player: [{route: ann, to: [1, 1]}]\n"
                               "expect: {nobody walks: SELECT count(*) = 0 FROM routes}\n");
    json_t *report = report_of(EXPLORE("--runs", "50"), 1);
    ck_assert_int_eq(lines_of(item_with(report, "failures", "nobody walks")), 1);
    report_of(EXPLORE("--runs", "100", "--no-expect"), 0);
}

TEST(stalls_are_added_only_when_asked_for) {
    scratch_write("game.yaml", "troupe: 1\nduration: 6\nactors: {ann: {}}\nplayer: []\n"
                               "script: [{at: 0, route: ann, to: [5, 0]}]\n"
                               "expect: {no stalls: SELECT count(*) = 0 FROM stalls}\n");
    json_t *report =
        report_of(EXPLORE("--runs", "50", "--random-stalls", "60", "--shrink-trials", "20"), 1);
    json_t *failure = item_with(report, "failures", "no stalls");
    REQUIRE_CONTAINS(scratch_read(TEXT_AT(failure, "inputs")), "\"stall\"");
    report_of(EXPLORE("--runs", "100"), 0);
}

TEST(shards_share_a_folder_and_the_last_command_reports_on_all) {
    write_game();
#define NIGHT "--runs", "1001", "--out", "night", "--shrink-trials", "0"
    struct process first = TROUPE_START("explore", "game.yaml", "--json", NIGHT, "--shard", "1/2");
    json_t *shards[] = {report_of(EXPLORE(NIGHT, "--shard", "2/2"), 1),
                        report_of(program_wait(first), 1)};
    double count = 0;
    for (size_t i = 0; i < COUNT_OF(shards); i++) {
        ck_assert_int_eq((int)NUMBER_AT(shards[i], "runs"), 500 + (int)i);
        count += NUMBER_AT(item_with(shards[i], "failures", "game.lua:2"), "count");
    }
    for (int again = 0; again < 2; again++) {
        json_t *all = report_of(EXPLORE(NIGHT), 1);
        ck_assert_int_eq((int)NUMBER_AT(all, "runs"), 1001);
        ck_assert_int_eq((int)NUMBER_AT(all, "resumed"), 1001);
        ck_assert_int_eq((int)NUMBER_AT(item_with(all, "failures", "game.lua:2"), "count"),
                         (int)count);
    }
}

TEST_EACH(an_interrupted_search_resumes_with_what_it_had_found, 2) {
    write_game();
    struct process explore = TROUPE_START("explore", "game.yaml", "--time", "600", "--out", "night",
                                          "-j", "1", "--shrink-trials", "0");
    program_shell("until ls night/never-shallow*.json; do sleep 0.02; done");
    kill(explore.pid, index ? SIGKILL : SIGINT);
    explore = program_wait(explore);
    REQUIRE_EXIT(explore, index ? 128 + SIGKILL : 1);
    json_t *report = report_of(EXPLORE("--time", "0", "--out", "night", "--shrink-trials", "0"), 1);
    int runs = (int)NUMBER_AT(report, "runs");
    ck_assert_int_gt(runs, 0);
    require_repeats(item_with(report, "failures", "shallow"), "shallow");
    const char *more = scratch_printf("%d", runs + 200);
    json_t *later = report_of(EXPLORE("--runs", more, "--out", "night", "--shrink-trials", "0"), 1);
    ck_assert_int_eq((int)NUMBER_AT(later, "runs"), runs + 200);
    ck_assert(NUMBER_AT(later, "features") >= NUMBER_AT(report, "features"));
}

TEST(a_folder_of_other_content_or_with_a_damaged_ledger_is_refused) {
    write_game();
    report_of(EXPLORE("--runs", "5", "--out", "night"), 1);
    struct process explore = EXPLORE("--runs", "5", "--out", "night", "--duration", "9");
    REQUIRE_EXIT(explore, 2);
    REQUIRE_CONTAINS(explore.err, "a different --duration");
    program_shell("truncate -s -1 night/search.ledger");
    explore = EXPLORE("--runs", "5", "--out", "night");
    REQUIRE_EXIT(explore, STATUS_DAMAGED);
    REQUIRE_CONTAINS(explore.err, "search.ledger is damaged");
    scratch_write("game.lua", "function on_start() end\n");
    explore = EXPLORE("--runs", "5", "--out", "night");
    REQUIRE_EXIT(explore, 2);
    REQUIRE_CONTAINS(explore.err, "a different scenario");
}

/* The command keeps one tick busy for minutes, though each hook is within its limits. */
static void write_hang(void) {
    scratch_write("game.yaml",
                  "troupe: 1\nduration: 1\nrules: game.lua\n"
                  "actors: {ann: {count: 5000, at: [0, 0]}}\nsounds: {bang: {noise: 9}}\n"
                  "player: [{sound: bang, from: [1, 1]}]\n");
    scratch_write("game.lua", "function on_hear() for _ = 1, 400000 do end end\n");
}

TEST(a_hang_is_a_failure_with_its_inputs) {
    write_hang();
    json_t *report = report_of(
        EXPLORE("--runs", "50", "--timeout", "1", "--fail-fast", "-j", "1", "--shrink-trials", "0"),
        1);
    ck_assert_str_eq(TEXT_AT(report, "failures/0/kind"), "timeout");
    REQUIRE_CONTAINS(scratch_read(TEXT_AT(report, "failures/0/inputs")), "bang");
}

TEST(it_says_what_it_could_not_look_for) {
    scratch_write("game.lua", "function on_start() error('skipped') end\n");
    scratch_write("game.yaml", "troupe: 1\nrules: game.lua\non_error: skip\nplayer: []\n"
                               "actors: {ann: {does: idle}}\nexpect: {untrue: SELECT 0}\n"
                               "interactions: {idle: {roles: [a], steps: [{wait: a, for: 9}]}}\n");
    struct process explore = EXPLORE("--runs", "3");
    REQUIRE_EXIT(explore, 0);
    REQUIRE_CONTAINS(explore.err, "`on_error: skip`");
    REQUIRE_CONTAINS(explore.err, "queries were not judged");
    REQUIRE_CONTAINS(EXPLORE("--runs", "1", "--duration", "86400").err, "queries were not judged");
    explore = EXPLORE("--runs", "3", "--duration", "5");
    item_with(report_of(explore, 1), "failures", "untrue");
    ck_assert_ptr_null(strstr(explore.err, "not judged"));
}

TEST(a_worker_that_dies_is_a_failure_and_the_search_goes_on) {
    scratch_write("game.yaml", "troupe: 1\nduration: 5\nactors: {ann: {}}\n");
    struct process explore = TROUPE_START("explore", "game.yaml", "--json", "--time", "600",
                                          "--out", "night", "-j", "1");
    program_shell(scratch_printf(
        "until grep -sq crash night/search.ledger; do\n"
        "  kill -9 $(grep -sl '^PPid:.%d$' /proc/[0-9]*/status | cut -d/ -f3) || true; sleep 0.3\n"
        "done",
        (int)explore.pid));
    kill(explore.pid, SIGINT);
    json_t *report = report_of(program_wait(explore), 1);
    ck_assert(json_is_true(sessions_at(report, "interrupted")));
    item_with(report, "failures", "signal 9");
}
