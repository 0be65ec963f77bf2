/* `troupe shrink` on each kind of recording, its report, its statuses and its files. */
#include "apps/shrink/shrinking.h"
#include "runtime/session.h"

#include <unistd.h>

#define COUNTER                                                                                    \
    "troupe: 1\nactors: {ann: {vars: {n: 0, m: 0}}}\n"                                             \
    "interactions: {up: {steps: [{set: ann, add: {n: 1}}]}}\n"
#define TWICE "never: {twice: {var: ann.n, above: 1}}\n"
#define GAME COUNTER "duration: 30\n" TWICE
#define UP(at) "{\"at\":" #at ",\"do\":\"up\"}\n"
#define WALK(at) "{\"at\":" #at ",\"route\":\"ann\",\"to\":[1,1]}\n"
#define INPUTS WALK(1) UP(3) WALK(5) UP(12) UP(14)

TEST(it_takes_a_session_of_the_database_and_quotes_its_command) {
    scratch_write("my game.yaml", GAME);
    scratch_write("in.jsonl", INPUTS);
    TROUPE("run", "my game.yaml", "--seed", "7", "--inputs", "in.jsonl");
    struct process shrink = TROUPE("shrink", "last", "-o", "it's.jsonl");
    REQUIRE_EXIT(shrink, 0);
    REQUIRE_CONTAINS(shrink.out, "Shrank 5 inputs to 2 ");
    REQUIRE_CONTAINS(shrink.out, "troupe run 'my game.yaml' --seed 7 --inputs 'it'\\''s.jsonl'\n");
    REQUIRE_CONTAINS(run_printed(shrink.out, 1), "twice: broken");
    ck_assert_str_eq(scratch_read("it's.jsonl"), UP(0) UP(0));
    shrink = TROUPE("shrink", "1", "-o", "out.jsonl", "--json");
    REQUIRE_CONTAINS(shrink.out, "{\"kind\": \"never\", \"what\": \"never: twice\", \"at_ms\": 0, "
                                 "\"seed\": 7, \"inputs\": \"out.jsonl\", \"save\": null");
}

TEST(of_several_causes_it_shrinks_the_first_or_the_chosen_one) {
    record_failure(GAME "sometimes: {once: {var: ann.n}}\n"
                        "expect: {still: SELECT count(*) = 0 FROM routes}\n",
                   INPUTS);
    struct process shrink = TROUPE("shrink", "s.trp", "-o", "out.jsonl");
    REQUIRE_CONTAINS(shrink.out, "--cause 2 shrinks: expect: still");
    ck_assert_str_eq(scratch_read("out.jsonl"), UP(0) UP(0));
    TROUPE("shrink", "s.trp", "-o", "out.jsonl", "--cause", "2");
    REQUIRE(count_lines(scratch_read("out.jsonl")) == 1, "%s", scratch_read("out.jsonl"));
    REQUIRE_CONTAINS(scratch_read("out.jsonl"), "route");
    shrink = TROUPE("shrink", "s.trp", "-o", "out.jsonl", "--cause", "once", "--no-expect");
    ck_assert_str_eq(scratch_read("out.jsonl"), UP(0));
    REQUIRE_CONTAINS(run_printed(shrink.out, 0), "ok     once");
    shrink = TROUPE("shrink", "s.trp", "-o", "out.jsonl", "--cause", "thrice");
    REQUIRE_EXIT(shrink, 2);
    REQUIRE_CONTAINS(shrink.err, "1 is never: twice; 2 is expect: still; \"once\" held");
}

TEST(a_session_that_did_not_fail_is_refused) {
    TROUPE("run", scratch_write("s.yaml", GAME));
    scratch_write("out.jsonl", "kept");
    struct process shrink = TROUPE("shrink", "last", "-o", "out.jsonl");
    REQUIRE_EXIT(shrink, 2);
    REQUIRE_CONTAINS(shrink.err, "did not fail");
    ck_assert_str_eq(scratch_read("out.jsonl"), "kept");
}

TEST(a_mistake_in_a_command_is_the_same_on_any_line) {
    scratch_write("r.lua", "function on_start() entity('ann').vars.m = 'text' end\n");
    const char *shrunk = shrink_inputs(
        COUNTER "duration: 9\nrules: r.lua\n",
        WALK(1) UP(2) "{\"at\":4,\"set\":\"ann\",\"add\":{\"m\":1}}\n", "cannot add to ann.m");
    ck_assert_uint_eq(count_lines(shrunk), 1);
}

TEST_EACH(a_scenario_that_has_changed_or_gone_comes_in_a_save, 2) {
    record_failure(GAME, INPUTS);
    if (index)
        unlink(scratch_path("s.yaml"));
    else
        scratch_write("s.yaml", COUNTER "duration: 30\nnever: {twice: {var: ann.n, above: 5}}\n");
    struct process shrink = TROUPE("shrink", "s.trp", "-o", "out.jsonl");
    REQUIRE_CONTAINS(shrink.out, index ? "s.yaml is gone" : "s.yaml has changed");
    REQUIRE_CONTAINS(shrink.out, "troupe run --load out.jsonl.save --inputs out.jsonl\n");
    REQUIRE_CONTAINS(run_printed(shrink.out, 1), "twice: broken");
    if (!index)
        ck_assert_int_eq(
            TROUPE("run", "--load", "out.jsonl.save", "--inputs", "out.jsonl", "s.yaml").status, 0);
}

TEST(a_loaded_session_goes_on_from_its_own_start) {
    TROUPE("run", scratch_write("s.yaml", GAME), "--inputs", scratch_write("a.jsonl", UP(1)));
    TROUPE("save", "last", "--at", "9.99", "-o", "ten.save");
    TROUPE("run", "--load", "ten.save", "--inputs", scratch_write("b.jsonl", WALK(11) UP(20)));
    unlink(scratch_path("ten.save"));
    ck_assert_str_eq(shrink_recording("last", "twice: broken"), UP(10));
}

TEST(a_fork_has_its_parents_inputs_too) {
    TROUPE("run", scratch_write("s.yaml", GAME), "--inputs", scratch_write("a.jsonl", UP(1)));
    TROUPE("fork", "last", "--at", "10", "--inputs", scratch_write("b.jsonl", WALK(11) UP(20)));
    ck_assert_str_eq(shrink_recording("last", "twice: broken"), UP(0) UP(0));
}

/* Only the first scenario can make `m` 1, so the second cannot fail from the start. */
TEST_EACH(a_session_with_a_reload_starts_from_whichever_repeats, 2) {
    scratch_write("s.yaml", COUNTER "duration: 30\nscript: [{at: 1, set: ann, vars: {m: 1}}]\n");
    TROUPE("run", "s.yaml");
    scratch_write("s.yaml", index ? COUNTER "duration: 30\nnever: {twice: [{var: ann.m}, {var: "
                                            "ann.n, above: 1}]}\n"
                                  : GAME);
    struct process fork = TROUPE("fork", "last", "--at", "9.96", "--scenario", "s.yaml", "--inputs",
                                 scratch_write("b.jsonl", WALK(11) UP(20) UP(21)));
    REQUIRE_EXIT(fork, 1);
    ck_assert_str_eq(shrink_recording("last", "twice: broken"),
                     index ? UP(10) UP(10) : UP(0) UP(0));
}

/* Each pass of the first loop moves the line at which the second is stopped. */
TEST(an_endless_loop_is_one_cause_at_whichever_line_it_is_stopped) {
    scratch_write("s.lua", "function on_start() timer(nil, 't', 4) end\nfunction on_timer()\n"
                           "  local x = 0\n  for _ = 1, entity('ann').vars.n do x = x + 1 end\n"
                           "  while true do\n    x = x + 1\n    x = x + 2\n    x = x + 3\n"
                           "  end\nend\n");
    scratch_write("s.yaml", COUNTER "duration: 5\nrules: s.lua\n");
    const char *first = TROUPE("run", "s.yaml", "--inputs", scratch_write("in.jsonl", UP(1))).err;
    const char *place = scratch_printf("%.7s", strstr(first, "s.lua:"));
    struct process shrink = TROUPE("shrink", "last", "-o", "out.jsonl", "--cause", place);
    REQUIRE_CONTAINS(shrink.out, "It needs no input");
    ck_assert_ptr_null(strstr(shrink.out, place));
}

TEST(a_real_time_session_shrinks) {
    scratch_write("s.yaml", COUNTER "duration: 0.5\nstalls: [{at: 0.1, for: 0.1}]\n" TWICE);
    TROUPE("run", "s.yaml", "--realtime", "--inputs",
           scratch_write("in.jsonl", UP(0.1) "{\"at\":0.2,\"stall\":0.1}\n" UP(0.3)));
    ck_assert_str_eq(shrink_recording("last", "twice: broken"), UP(0) UP(0));
}

/* The count is late only because a resync holds the simulation back. */
TEST(a_stall_that_a_real_time_resync_needs_is_kept) {
    scratch_write("s.yaml",
                  "troupe: 1\nduration: 2.5\ncatch_up: {resync_after: 0.3}\nactors: {ann: {}}\n"
                  "clips: {c: {length: 0.25}}\nvars: {t: {value: 0, rate: 1}, n: 0}\n"
                  "interactions:\n  work:\n    steps:\n      - repeat: 8\n"
                  "        steps: [{play: {ann: c}}, {set: world, add: {n: 1}, after: ann}]\n"
                  "script: [{do: work}]\n"
                  "never: {late: [{var: t, above: 2.3}, {var: n, below: 8}]}\n");
    REQUIRE_EXIT(TROUPE("run", "s.yaml"), 0);
    TROUPE("run", "s.yaml", "--realtime", "--inputs",
           scratch_write("in.jsonl", "{\"at\":0.4,\"stall\":1.2,\"thread\":\"render\"}\n"));
    REQUIRE_CONTAINS(shrink_recording("last", "late: broken"), "\"stall\"");
}

TEST(the_scenarios_own_stalls_are_no_inputs) {
    record_failure(GAME "stalls: [{at: 2, for: 1}, {at: 6, for: 1, thread: render}]\n",
                   UP(1) "{\"at\":2.5,\"stall\":0.25}\n"
                         "{\"at\":8,\"stall\":0.5,\"thread\":\"render\"}\n" UP(9));
    REQUIRE_EXIT(TROUPE("shrink", "s.trp", "-o", "out.jsonl", "--trials", "1"), 0);
    ck_assert_str_eq(scratch_read("out.jsonl"), scratch_read("in.jsonl"));
}

/* The hook counts for Ann, which no input can do again. */
static enum status count_in_c(void *context, struct host_hooks *hooks, const struct hook_call *call,
                              struct error *error) {
    (void)context;
    (void)call;
    return host_hooks_do(
        hooks, &(struct hook_action){.kind = HOOK_ACTION_COMMAND, .command = "{\"do\":\"up\"}"},
        error);
}

TEST(a_failure_that_needs_c_hooks_is_refused) {
    struct content *content = NULL;
    struct session_result result;
    struct error error;
    const char *path = scratch_write("s.yaml", COUNTER "never: {once: {var: ann.n}}\n");
    REQUIRE_OK(content_load(path, NULL, &content, &error), error);
    struct session_def def = {.content = content,
                              .ticks = SOME_INT(9),
                              .log_path = scratch_path("s.trp"),
                              .hooks = {1U << HOOK_START, count_in_c, NULL}};
    REQUIRE_OK(session_run(&def, &result, &error), error);
    content_destroy(content);
    struct process shrink = TROUPE("shrink", "s.trp", "-o", "out.jsonl");
    REQUIRE_EXIT(shrink, 1);
    REQUIRE_CONTAINS(shrink.err, "does not repeat from its inputs (never: once): a host's C hooks");
    ck_assert(!scratch_exists("out.jsonl"));
}

TEST(the_command_has_a_duration_only_if_it_needs_one) {
    scratch_write("in.jsonl", UP(70) UP(80));
    TROUPE("run", scratch_write("s.yaml", GAME), "--inputs", "in.jsonl", "--duration", "90");
    ck_assert_ptr_null(strstr(TROUPE("shrink", "last", "-o", "out.jsonl").out, "--duration"));
    scratch_write("s.yaml", COUNTER "duration: 30\nvars: {t: {value: 0, rate: 1}}\n"
                                    "never: {late: {var: world.t, above: 44.5}}\n");
    TROUPE("run", "s.yaml", "--inputs", "in.jsonl", "--duration", "90");
    struct process shrink = TROUPE("shrink", "last", "-o", "out.jsonl");
    REQUIRE_CONTAINS(shrink.out, " --duration 45\n");
    REQUIRE_CONTAINS(run_printed(shrink.out, 1), "late: broken");
}

TEST(a_long_session_gets_a_duration_unless_its_error_ends_it) {
    const char *game = "troupe: 1\nduration: 100000\nrules: s.lua\nactors: {ann: {vars: {n: 0}}}\n"
                       "interactions:\n  up: {steps: [{set: ann, add: {n: 1}}]}\n"
                       "  spoil: {steps: [{set: ann, vars: {n: text}}]}\n";
    static const char *const rules[] = {"", "function on_done() error('over') end"};
    scratch_write("in.jsonl", "{\"at\":1,\"do\":\"spoil\"}\n" UP(2));
    for (size_t is_fatal = 0; is_fatal < COUNT_OF(rules); is_fatal++) {
        scratch_write("s.lua", rules[is_fatal]);
        TROUPE("run", scratch_write("s.yaml", game), "--inputs", "in.jsonl", "--duration", "5");
        struct process shrink = TROUPE("shrink", "last", "-o", "out.jsonl");
        ck_assert_int_eq(!strstr(shrink.out, " --duration 1\n"), (int)is_fatal);
        REQUIRE_CONTAINS(run_printed(shrink.out, 1), is_fatal ? "over" : "cannot add");
    }
}

TEST(a_scenario_that_never_ends_gets_a_duration) {
    scratch_write("s.yaml", "troupe: 1\nactors: {ann: {vars: {n: 0}}, bob: {does: idle}}\n"
                            "interactions:\n  idle: {roles: [a], steps: [{wait: a, for: 1}]}\n"
                            "  up: {steps: [{set: ann, add: {n: 1}}]}\n" TWICE);
    TROUPE("run", "s.yaml", "--inputs", scratch_write("in.jsonl", INPUTS), "--duration", "20");
    REQUIRE_CONTAINS(TROUPE("shrink", "last", "-o", "out.jsonl").out, " --duration 1\n");
}

TEST(the_input_that_lets_a_session_end_is_kept) {
    ck_assert_str_eq(shrink_inputs(COUNTER "zones: {pit: {box: [[2, -1], [4, 1]]}}\n"
                                           "never: {fell: {who: ann, in: pit}}\n",
                                   "{\"at\":2,\"steer\":\"ann\",\"velocity\":[1.3,0.1]}\n"
                                   "{\"at\":7,\"steer\":\"ann\",\"velocity\":[0,0]}\n" UP(9),
                                   "fell: broken"),
                     "{\"at\":0,\"steer\":\"ann\",\"velocity\":[1,0]}\n"
                     "{\"at\":2,\"steer\":\"ann\",\"velocity\":[0,0]}\n");
}

TEST(a_recording_that_ends_early_is_used_as_far_as_it_goes) {
    record_failure(GAME, INPUTS);
    struct span whole = scratch_read_bytes("s.trp");
    scratch_write_bytes("cut.trp", whole.data, whole.size - 9);
    struct process shrink = TROUPE("shrink", "cut.trp", "-o", "out.jsonl");
    REQUIRE_EXIT(shrink, 3);
    ck_assert_str_eq(scratch_read("out.jsonl"), UP(0) UP(0));
}

TEST(it_writes_over_none_of_its_inputs) {
    scratch_write("s.json", "{\"troupe\": 1, \"include\": \"more.json\"}");
    scratch_write("more.json",
                  "{\"vars\": {\"n\": 1}, \"never\": {\"set\": {\"var\": \"world.n\"}}}");
    TROUPE("run", "s.json", "--log", "s.trp");
    scratch_write("s.json", "{broken");
    const char *const targets[] = {"s.json", "more.json", "s.trp", "troupe.db"};
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        struct span before = scratch_read_bytes(targets[i]);
        ck_assert_int_eq(TROUPE("shrink", "s.trp", "-o", targets[i]).status, 2);
        ck_assert(span_equal(before, scratch_read_bytes(targets[i])));
    }
}

TEST(a_soaks_log_that_ends_early_takes_its_inputs_from_the_seeds_result) {
    scratch_write("s.yaml", GAME "player: [{do: up}]\n");
    TROUPE("soak", "s.yaml", "--seed", "1", "--random-commands", "10", "--logs", "night",
           "--shrink-trials", "0");
    struct span whole = scratch_read_bytes("night/seed-1.trp");
    size_t size = whole.size;
    struct process shrink;
    do {
        size -= 100;
        shrink =
            TROUPE("shrink", scratch_write_bytes("cut.trp", whole.data, size), "-o", "o.jsonl");
        REQUIRE_EXIT(shrink, 3);
    } while (!strstr(shrink.err, "the inputs that it has do not fail"));
    scratch_write_bytes("night/seed-1.trp", whole.data, size);
    ck_assert_str_eq(shrink_recording("night/seed-1.trp", "twice: broken"), UP(0) UP(0));
}
