/* How `troupe soak` groups failures, shrinks their examples, and judges a `sometimes`. */
#include "support/program.h"
#include "support/test.h"

#include <jansson.h>

#define SOAK "troupe soak game.yaml --seeds 12 --random-commands 120 "

/* Three pulls of the red lever break the `never`, and one of the blue lever raises an error. */
static void write_levers(void) {
    scratch_write("game.yaml",
                  "troupe: 1\nduration: 10\nrules: game.lua\n"
                  "actors: {ann: {vars: {red: 0, blue: 0, grey: 0}}}\n"
                  "player:\n  - {set: ann, add: {red: 1}, weight: 5}\n"
                  "  - {set: ann, add: {blue: 1}}\n  - {set: ann, add: {grey: 1}, weight: 14}\n"
                  "never: {too red: {var: ann.red, above: 2}}\n"
                  "sometimes: {grey: {var: ann.grey, above: 0}}\n"
                  "expect: {a story: SELECT 0}\n");
    scratch_write("game.lua",
                  "function on_start() timer('ann', 't', 9.9) end\n"
                  "function on_timer()\n"
                  "  if entity('ann').vars.blue > 0 then error('blue ' .. math.random(99)) end\n"
                  "end\n");
}

/* The report lasts until the next call. */
static const json_t *report_of(const char *command, int status) {
    static json_t *report;
    struct process soak = program_shell(scratch_printf("%s --json", command));
    REQUIRE_EXIT(soak, status);
    json_decref(report);
    report = json_loads(soak.out, 0, NULL);
    REQUIRE(report, "not JSON: %.1000s", soak.out);
    return report;
}

static const char *text_at(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return scratch_printf("%s", text ? text : "");
}

static int64_t number_at(const json_t *object, const char *key) {
    return json_integer_value(json_object_get(object, key));
}

static const json_t *failure_of(const json_t *report, const char *kind) {
    const json_t *failures = json_object_get(report, "failures");
    for (size_t i = 0; i < json_array_size(failures); i++)
        if (!strcmp(text_at(json_array_get(failures, i), "kind"), kind))
            return json_array_get(failures, i);
    ck_abort_msg("no failure is of the kind %s", kind);
    return NULL;
}

static int64_t count_runs_with(const json_t *report, const char *words) {
    const json_t *runs = json_object_get(report, "runs");
    int64_t count = 0;
    for (size_t i = 0; i < json_array_size(runs); i++) {
        const json_t *problems = json_object_get(json_array_get(runs, i), "problems");
        bool has = false;
        for (size_t j = 0; j < json_array_size(problems); j++)
            has |= strstr(json_string_value(json_array_get(problems, j)), words) != NULL;
        count += has;
    }
    return count;
}

static int64_t count_lines(const char *path) {
    int64_t count = 0;
    for (const char *at = scratch_read(path); *at; at++)
        count += *at == '\n';
    return count;
}

TEST_EACH(each_cause_has_a_count_and_a_shrunk_example_that_fails, 2) {
    static const struct {
        const char *kind, *words;
        int64_t inputs;
    } causes[] = {{"never", "too red", 3}, {"error", "game.lua:3", 1}};
    write_levers();
    const json_t *report =
        report_of(index ? SOAK "--no-expect --logs night" : SOAK "--no-expect", 1);
    ck_assert_uint_eq(json_array_size(json_object_get(report, "failures")), COUNT_OF(causes));
    for (size_t i = 0; i < COUNT_OF(causes); i++) {
        const json_t *failure = failure_of(report, causes[i].kind);
        REQUIRE_CONTAINS(text_at(failure, "what"), causes[i].words);
        ck_assert_int_gt(number_at(failure, "count"), 1);
        ck_assert_int_eq(number_at(failure, "count"), count_runs_with(report, causes[i].words));
        ck_assert_int_eq(count_lines(text_at(failure, "inputs")), causes[i].inputs);
        struct process again =
            program_shell(scratch_printf("%s 2>&1", text_at(failure, "command")));
        REQUIRE_EXIT(again, 1);
        REQUIRE_CONTAINS(again.out, causes[i].words);
    }
}

TEST(shards_leave_shrinking_to_the_last_command_which_does_it_once) {
    write_levers();
    const json_t *report = report_of(SOAK "--no-expect --logs night --shard 1/2", 1);
    ck_assert_str_eq(text_at(failure_of(report, "never"), "inputs"), "");
    REQUIRE_CONTAINS(text_at(failure_of(report, "never"), "command"),
                     "troupe soak game.yaml --seed");
    report = report_of(SOAK "--no-expect --logs night --shrink-trials 0", 1);
    const char *path = text_at(failure_of(report, "never"), "inputs");
    ck_assert_int_gt(count_lines(path), 3);
    report_of(SOAK "--no-expect --logs night -j 1", 1);
    const char *shrunk = scratch_read(path);
    ck_assert_int_eq(count_lines(path), 3);

    const char *list = "ls -i night/never-*";
    const char *files = program_shell(list).out;
    report_of(SOAK "--no-expect --logs night", 1);
    ck_assert_str_eq(program_shell(list).out, files);
    scratch_write(path, "");
    report_of(SOAK "--no-expect --logs night -j 3", 1);
    ck_assert_str_eq(scratch_read(path), shrunk);
}

TEST(the_text_and_junit_list_causes) {
    write_levers();
    struct process soak = program_shell(SOAK "--junit j.xml --lcov c.info");
    REQUIRE_EXIT(soak, 1);
    REQUIRE_CONTAINS(soak.out, "seeds: never: too red\n");
    REQUIRE_CONTAINS(soak.out, "with 3 inputs, shrunk from ");
    REQUIRE_CONTAINS(soak.out, " needs no inputs:\n");
    REQUIRE_CONTAINS(soak.out, "12 seeds: 0 passed, 12 failed, with 3 causes.\n");
    REQUIRE_CONTAINS(scratch_read("j.xml"), "\"troupe soak\" tests=\"12\" failures=\"12\"");
    REQUIRE_CONTAINS(scratch_read("j.xml"), "\"troupe soak causes\" tests=\"4\" failures=\"3\"");
    REQUIRE_CONTAINS(scratch_read("c.info"), "DA:3,12\n");
}

TEST_EACH(fail_fast_stops_at_the_lowest_seed_that_fails, 2) {
    write_levers();
    const char *soak =
        "troupe soak game.yaml --seeds 40 --random-commands 12 --no-expect --shrink-trials 0";
    int64_t lowest = number_at(failure_of(report_of(soak, 1), "error"), "seed");
    const json_t *report =
        report_of(scratch_printf("%s --fail-fast -j %d", soak, 1 + 3 * index), 1);
    ck_assert_int_eq(number_at(failure_of(report, "error"), "seed"), lowest);
    ck_assert_int_gt(number_at(report, "unfinished"), 0);
}

/* Whether the coin shows heads depends on the seed alone. */
TEST(a_sometimes_must_hold_in_one_seed_of_any_shard) {
    scratch_write("coin.yaml", "troupe: 1\nduration: 1\nrules: coin.lua\n"
                               "actors: {ann: {vars: {heads: false}}}\n"
                               "sometimes: {heads: {var: ann.heads, is: true}}\n");
    scratch_write("coin.lua",
                  "function on_start() entity('ann').vars.heads = math.random(2) == 1 end\n");
    const json_t *runs = json_object_get(report_of("troupe soak coin.yaml --seeds 30", 0), "runs");
    int64_t tails = 0; /* a seed of tails that a seed of heads follows */
    for (size_t i = json_array_size(runs) - 1; i > 0; i--)
        if (json_array_size(json_object_get(json_array_get(runs, i), "held")) &&
            !json_array_size(json_object_get(json_array_get(runs, i - 1), "held")))
            tails = (int64_t)i;
    const char *soak = scratch_printf("troupe soak coin.yaml --logs night --seeds %d-", (int)tails);
    const char *both = scratch_printf("%s%d", soak, (int)tails + 1);
    const char *shard = scratch_printf("%s --shard %d/2", both, 2 - (int)tails % 2);

    REQUIRE_CONTAINS(program_shell(shard).out, "so far sometimes \"heads\" held in no seed");
    report_of(shard, 0);
    const json_t *report = report_of(scratch_printf("%s%d", soak, (int)tails), 1);
    ck_assert(json_is_false(json_object_get(report, "ok")));
    ck_assert_int_eq(number_at(report, "failed"), 0);
    report_of(both, 0);
    ck_assert_int_eq(number_at(report_of(both, 0), "resumed"), 2);
    REQUIRE_CONTAINS(program_shell(shard).out, "sometimes \"heads\" held in 1 seed");
}
