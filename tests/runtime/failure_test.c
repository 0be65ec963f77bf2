/* A failure is in its recording: the fatal command, the error's place, and a replay that meets it
 * again or proves it mended. */
#include "runtime/older.h"

static const char scenario[] = "troupe: 1\n"
                               "duration: 20\n"
                               "rules: r.lua\n"
                               "zones: {z: {box: [[5, 5], [7, 7]]}}\n"
                               "actors: {a: {at: [0, 0]%s}}\n";

static const char broken[] = "local function pay(actor)\n"
                             "  actor.vars.gold = actor.vars.gold + 1\n"
                             "end\n"
                             "function on_enter(actor)\n"
                             "  pay(actor)\n"
                             "end\n";

static void write_game(const char *more, const char *lua) {
    scratch_write("s.yaml", scratch_printf(scenario, more));
    scratch_write("r.lua", lua);
}

static void record_failure(const char *inputs, const char *mode) {
    scratch_write("in.jsonl", inputs);
    struct process run = TROUPE("run", "s.yaml", "--inputs", "in.jsonl", "--log", "f.trp", mode);
    REQUIRE_EXIT(run, 1);
}

static const char place[] = "{\"at\": 0.2, \"place\": \"a\", \"to\": [6, 6]}\n"
                            "{\"at\": 0.2, \"ui\": \"never reached\"}\n";

static const char *const modes[] = {NULL, "--single-thread", "--realtime"};

TEST_EACH(the_fatal_command_and_the_traceback_are_kept, COUNT_OF(modes)) {
    write_game("", broken);
    record_failure(place, modes[index]);
    for (int imported = 0; imported < 2; imported++) {
        ck_assert_str_eq(sessions_sql("SELECT tick, origin, kind FROM inputs"),
                         "6,client,place\n6,client,ui");
        ck_assert_str_eq(sessions_sql("SELECT status, ticks, error_tick, error_file, error_line, "
                                      "replace(traceback, char(10), '|') FROM sessions"),
                         "failed,6,6,r.lua,2,r.lua:2: in pay|r.lua:5: in on_enter");
        ck_assert_int_eq(program_shell("rm troupe.db*; troupe import f.trp").status, 0);
    }
    REQUIRE_CONTAINS(TROUPE("log", "f.trp", "--inputs").out, "\"place\":\"a\"");
    ck_assert_int_eq(program_shell("rm s.yaml r.lua in.jsonl").status, 0);
    struct process replay = TROUPE("replay", "f.trp", "--json", "--junit", "out.xml");
    REQUIRE_EXIT(replay, 1);
    json_t *result = sessions_json(replay);
    ck_assert_str_eq(TEXT_AT(result, "failure/verdict"), "same");
    ck_assert(NUMBER_AT(result, "failure/replayed/tick") == 6);
    ck_assert(NUMBER_AT(result, "failure/replayed/line") == 2);
    ck_assert(json_is_null(sessions_at(result, "divergence")));
    REQUIRE_CONTAINS(scratch_read("out.xml"), "<failure message=\"tick 6: it fails in the same");
}

static const char walk[] = "{\"at\": 1, \"route\": \"a\", \"to\": [6, 6]}\n";

static const struct {
    const char *more, *lua; /* the edit */
    int status;
    const char *verdict;
} edits[] = {
    {"", broken, 1, "same"},
    {"", "\n\nfunction on_enter(actor) actor.vars.gold = actor.vars.gold + 1 end", 1, "same"},
    {"", "function on_enter(actor) error('other') end", 1, "other"},
    {"", "function on_enter(actor) actor.vars.gold = (actor.vars.gold or 0) + 1 end", 0, "mended"},
    /* It only comes later. */
    {"", "function on_enter() timer(nil, 't', 1) end function on_timer() error('late') end", 1,
     "other"},
    /* These two change a decision long before the tick that failed. */
    {", vars: {gold: 0}", broken, 0, "mended"},
    {", speed: 1", broken, 1, "same"},
};

TEST_EACH(only_an_edit_that_mends_the_failure_passes, COUNT_OF(edits)) {
    write_game("", broken);
    record_failure(walk, NULL);
    write_game(edits[index].more, edits[index].lua);
    struct process replay = TROUPE("replay", "f.trp", "--scenario", "s.yaml", "--json");
    REQUIRE_EXIT(replay, edits[index].status);
    ck_assert_str_eq(TEXT_AT(sessions_json(replay), "failure/verdict"), edits[index].verdict);
}

TEST(an_edit_that_renames_whom_the_fatal_command_names_proves_nothing) {
    write_game("", broken);
    record_failure(place, NULL);
    scratch_write("s.yaml", older_replace(scratch_read("s.yaml"), "{a: {", "{b: {"));
    struct process replay = TROUPE("replay", "f.trp", "--scenario", "s.yaml");
    REQUIRE_EXIT(replay, 2);
    REQUIRE_CONTAINS(replay.err, "no longer fits");
}

static const char wrong_add[] = "troupe: 1\nduration: 0.4\nactors: {a: {vars: {n: 5}}}\n"
                                "script:\n"
                                "  - {set: a, vars: {n: hi}}\n"
                                "  - {at: 0.2, set: a, add: {n: 1}}\n";

TEST_EACH(a_wrong_add_fails_the_session_at_its_end, 2) {
    scratch_write("s.yaml", wrong_add);
    struct process run = index ? TROUPE("serve", "s.yaml", "--listen=0") : TROUPE("run", "s.yaml");
    REQUIRE_EXIT(run, 1);
    ck_assert_str_eq(
        sessions_sql("SELECT status, ticks, error_tick, error_file, error_line FROM sessions"),
        "failed,12,6,s.yaml,6");
    REQUIRE_CONTAINS(TROUPE("why", "1").out, "1. the session failed at 0.2 s, and ran on");
    struct process replay = TROUPE("replay", "1");
    REQUIRE_EXIT(replay, 1);
    REQUIRE_CONTAINS(replay.out, "It fails in the same way, at tick 6");
    scratch_write("s.yaml", older_replace(wrong_add, "n: hi", "n: 2"));
    replay = TROUPE("replay", "1", "--scenario", "s.yaml");
    REQUIRE_EXIT(replay, 0);
    struct process fork = TROUPE("fork", "1", "--tick", "7");
    REQUIRE_EXIT(fork, 0);
    REQUIRE_CONTAINS(fork.out, "12 ticks");
}

TEST(a_rule_that_speaks_of_memory_is_not_taken_for_the_machine) {
    write_game("", "function on_enter() error('out of memory', 0) end");
    record_failure(place, NULL);
    struct process replay = TROUPE("replay", "f.trp");
    REQUIRE_EXIT(replay, 1);
    REQUIRE_CONTAINS(replay.out, "It fails in the same way");
    struct process again = TROUPE("rerecord", "f.trp", "--log", "g.trp");
    REQUIRE_EXIT(again, 0);
    REQUIRE_CONTAINS(TROUPE("log", "g.trp", "--inputs").out, "never reached");
}

TEST(a_deep_traceback_keeps_both_ends) {
    write_game("", "local function dig(n)\n"
                   "  if n == 0 then error('bottom') end\n"
                   "  dig(n - 1)\n"
                   "end\n"
                   "function on_enter() dig(99) end\n");
    record_failure(place, NULL);
    const char *traceback = sessions_sql("SELECT traceback FROM sessions");
    REQUIRE_CONTAINS(traceback, "\"r.lua:2: in dig\nr.lua:3: in dig\n");
    REQUIRE_CONTAINS(traceback, " more calls)\nr.lua:3: in dig\n");
    REQUIRE_CONTAINS(traceback, "r.lua:3: in dig\nr.lua:5: in on_enter\"");
}

/* The run names the line of the inputs, which a replay does not have. */
TEST(a_runaway_loop_from_an_input_fails_again) {
    write_game("", "");
    record_failure(
        "{\"at\": 1, \"repeat\": 9000000, \"steps\": [{\"route\": \"a\", \"to\": [0, 0]}]}", NULL);
    ck_assert_str_eq(sessions_sql("SELECT error_file, error_line FROM sessions"), "in.jsonl,1");
    REQUIRE_CONTAINS(TROUPE("replay", "f.trp").out, "It fails in the same way, at tick 30");
}

TEST(a_fork_at_the_tick_that_failed_leaves_its_commands_out) {
    write_game("", broken);
    record_failure(place, NULL);
    struct process fork = TROUPE("fork", "f.trp", "--tick", "6");
    REQUIRE_EXIT(fork, 0);
    ck_assert_str_eq(sessions_sql("SELECT count(*) FROM inputs WHERE session = 2"), "0");
}

static const char jam[] =
    "troupe: 1\n"
    "duration: 1\n"
    "clips: {long: {length: 100}}\n"
    "actors: {a: {}, b: {}}\n"
    "script:\n"
    "  - {play: {a: long}%s}\n"
    "  - {repeat: 210000, steps: [{wait: b, for: 0.000001}, {turn: b, to: 9}]}\n";

TEST(a_renderers_failure_is_met_again_and_can_be_mended) {
    scratch_write("s.yaml", scratch_printf(jam, ", also_blocks: [b]"));
    struct process run = TROUPE("run", "s.yaml", "--no-db", "--log", "f.trp");
    REQUIRE_EXIT(run, 1);
    struct process replay = TROUPE("replay", "f.trp");
    REQUIRE_EXIT(replay, 1);
    REQUIRE_CONTAINS(replay.out, "It fails in the same way");
    replay = TROUPE("replay", "f.trp", "--scenario", "s.yaml");
    REQUIRE_EXIT(replay, 1);
    scratch_write("s.yaml", scratch_printf(jam, ""));
    replay = TROUPE("replay", "f.trp", "--scenario", "s.yaml");
    REQUIRE_EXIT(replay, 0);
}

struct new_end {
    enum failure_place place;
    bool keeps_inputs;
};

static void change_end(const char *from, const char *to, struct new_end change) {
    struct pool pool = {0};
    struct bytes out = {0};
    struct error error;
    ck_assert_int_eq(program_shell(scratch_printf("zstd -dc %s >records", from)).status, 0);
    struct span rest = scratch_read_bytes("records");
    for (struct record record; !record_take(&rest, &record);) {
        struct end end;
        if (record.kind == RECORD_END) {
            REQUIRE_OK(record_get(&record, &(struct arena){.pool = &pool}, &end, &error), error);
            record_put(&out, RECORD_END,
                       &(struct end){.ticks = end.ticks,
                                     .hash = end.hash,
                                     .error = end.error,
                                     .failed_in = change.place});
        } else if (record.kind != RECORD_INPUT || change.keeps_inputs) {
            bytes_append(&out, record.whole.data, record.whole.size);
        }
    }
    scratch_write_bytes("records", out.data, out.size);
    ck_assert_int_eq(program_shell(scratch_printf("zstd <records >%s", to)).status, 0);
    bytes_release(&out);
    pool_release(&pool);
}

/* The first release kept neither the place nor the inputs, though the script needs none. */
static const struct {
    struct new_end ending;
    int status, mended_status;
    const char *says;
} endings[] = {
    {{FAILED_UNKNOWN, true}, 1, 0, "It fails in the same way"},
    {{FAILED_UNKNOWN, false}, 6, 6, "lacks what is needed to fail again"},
    {{FAILED_IN_TICK, false}, 1, 0, "First difference at tick 6"},
    {{FAILED_OUTSIDE, true}, 0, 0, "failed outside the simulation"},
};

TEST_EACH(a_failure_that_is_not_met_again_is_never_passed_over, COUNT_OF(endings)) {
    write_game("", broken);
    record_failure(place, NULL);
    change_end("f.trp", "g.trp", endings[index].ending);
    struct process replay = TROUPE("replay", "g.trp");
    REQUIRE_EXIT(replay, endings[index].status);
    REQUIRE_CONTAINS(replay.out, endings[index].says);
    write_game("", "");
    replay = TROUPE("replay", "g.trp", "--scenario", "s.yaml");
    REQUIRE_EXIT(replay, endings[index].mended_status);
}
