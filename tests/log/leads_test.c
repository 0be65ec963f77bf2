/* Which inputs a report blames: those that one run lacks, or has at another tick. */
#include "runtime/sessions.h"

static const char scenario[] =
    "troupe: 1\n"
    "duration: 10\n"
    "actors: {a: {}, b: {}}\n"
    "script: [{at: 1, route: b, to: [3, 3]}, {at: %s, turn: a, to: 90}]\n";

#define WALK(at) "{\"at\": " at ", \"route\": \"a\", \"to\": [5, 5]}\n"

static void record(const char *log, const char *inputs) {
    struct process run =
        TROUPE("run", scratch_write("s.yaml", scratch_printf(scenario, "9")), "--inputs",
               scratch_write("in.jsonl", inputs), "--no-db", "--log", log);
    REQUIRE_EXIT(run, 0);
}

static const struct {
    const char *a, *b;
    const char *says;
} pairs[] = {
    {WALK("2"), "", "[5,5]}  (A only)\n"},
    {"", WALK("2"), "[5,5]}  (B only)\n"},
    {WALK("2"), WALK("2.2"), "(A only; the other has it 6 ticks later, at tick 66)"},
    {WALK("2.2"), WALK("2"), "(B only; the other has it 6 ticks later, at tick 66)"},
    /* Both have the second, so it is not the first put off. */
    {WALK("2") WALK("8"), WALK("8"), "[5,5]}  (A only)\n"},
    {WALK("2") WALK("2"), WALK("2"),
     "[5,5]}\n  tick 60  client {\"route\":\"a\",\"to\":[5,5]}  (A only)"},
    /* It names no entity that differs. */
    {"{\"at\": 2, \"ui\": \"hello\"}\n" WALK("2"), "", "\"hello\"}  (A only)"},
};

TEST_EACH(diff_marks_what_either_lacks, COUNT_OF(pairs)) {
    record("a.trp", pairs[index].a);
    record("b.trp", pairs[index].b);
    struct process diff = TROUPE("diff", "a.trp", "b.trp");
    REQUIRE_EXIT(diff, 1);
    REQUIRE_CONTAINS(diff.out, pairs[index].says);
}

TEST(inputs_that_both_have_do_not_crowd_out_the_one_that_differs) {
    const char *common = "";
    for (int i = 0; i < 9; i++)
        common = scratch_printf("%s{\"at\": 2, \"turn\": \"a\", \"to\": %d}\n", common, i);
    record("a.trp", scratch_printf("%s%s", WALK("2"), common));
    record("b.trp", scratch_printf("%s%s", common, WALK("3")));
    json_t *diff = sessions_json(TROUPE("diff", "a.trp", "b.trp", "--json"));
    ck_assert(json_is_true(sessions_at(diff, "divergence/inputs/0/recorded_only")));
    ck_assert(NUMBER_AT(diff, "divergence/inputs/0/other_tick") == 90);
    ck_assert(json_is_false(sessions_at(diff, "divergence/inputs/4/recorded_only")));
}

TEST_EACH(a_replay_says_where_an_edit_has_moved_a_command, 2) {
    record("a.trp", "");
    scratch_write("s.yaml", scratch_printf(scenario, index ? "8.5" : "9.5"));
    struct process replay = TROUPE("replay", "a.trp", "--scenario", "s.yaml");
    REQUIRE_EXIT(replay, 1);
    REQUIRE_CONTAINS(replay.out, index ? "(replayed only; the other has it 15 ticks later"
                                       : "(recorded only; the other has it 15 ticks later");
}

TEST(sessions_that_end_alike_but_for_a_failure_differ) {
    scratch_write("r.lua", "function on_enter() error('boom') end");
    scratch_write("s.yaml", "troupe: 1\nrules: r.lua\nactors: {a: {}}\n"
                            "zones: {z: {box: [[5, 5], [7, 7]]}}\n");
    scratch_write("in.jsonl", "{\"at\": 3, \"place\": \"a\", \"to\": [6, 6]}");
    ck_assert_int_eq(TROUPE("run", "s.yaml", "--inputs", "in.jsonl").status, 1);
    ck_assert_int_eq(TROUPE("run", "s.yaml", "--duration", "3").status, 0);
    struct process diff = TROUPE("diff", "1", "2");
    REQUIRE_EXIT(diff, 1);
    REQUIRE_CONTAINS(diff.out, "error  \"r.lua:1: boom");
    REQUIRE_CONTAINS(diff.out, "tick 90  client {\"place\":\"a\",\"to\":[6,6]}  (A only)");
}
