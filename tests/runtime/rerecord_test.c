/* `troupe rerecord`: what the new recording has, and that the original is not lost. */
#include "api/hosts.h"
#include "runtime/older.h"

#define OTHER_GOAL .before = "to: [2, 5]", .after = "to: [2, 6]"

static const char bow[] = "{\"at\": 2, \"play\": {\"bob\": \"bow\"}}\n";

static void record_outdated(const char *log) {
    older_record(log, older_scenario(older_mesh()), (struct older){OLDER_PATHS, OTHER_GOAL});
}

static void require_same_records(const char *a, const char *b) {
    struct bytes plain[2];
    for (int i = 0; i < 2; i++) {
        struct span file = scratch_read_bytes(i ? b : a);
        struct bytes log = {0};
        bytes_append(&log, file.data, file.size);
        plain[i] = sessions_decompress(&log);
        bytes_release(&log);
    }
    REQUIRE(span_equal(bytes_span(&plain[0]), bytes_span(&plain[1])), "%s is not %s", a, b);
    bytes_release(&plain[0]);
    bytes_release(&plain[1]);
}

TEST(the_command_that_replay_prints_gives_what_a_fresh_run_does) {
    const char *scenario = older_scenario(older_mesh());
    scratch_write("in.jsonl", bow);
    scratch_write("test.yaml", scenario);
    scratch_write("now/test.yaml", older_replace(scenario, "to: [2, 5]", "to: [2, 6]"));
    struct process steps =
        program_shell("cp floor.obj now\n"
                      "options='--no-db --seed 7 --duration 6 --inputs in.jsonl'\n"
                      "troupe run test.yaml $options --log \"it's old.trp\"\n"
                      "troupe run now/test.yaml $options --log fresh.trp");
    REQUIRE_EXIT(steps, 0);
    older_rewrite("it's old.trp", (struct older){OLDER_PATHS, OTHER_GOAL});
    struct span original = scratch_read_bytes("it's old.trp");
    json_t *result = sessions_json(TROUPE("replay", "it's old.trp", "--json"));

    struct process again = program_shell(TEXT_AT(result, "outdated/command"));
    REQUIRE_EXIT(again, 0);
    REQUIRE_CONTAINS(again.out, "recorded again as it's old.v2.trp, 180 ticks");
    require_same_records("it's old.v2.trp", "fresh.trp");
    REQUIRE_EXIT(TROUPE("replay", "it's old.v2.trp"), 0);
    ck_assert(span_equal(scratch_read_bytes("it's old.trp"), original));
    ck_assert(!scratch_exists("troupe.db"));
}

TEST(no_file_is_written_over) {
    record_outdated("a.trp");
    scratch_write("a.v2.trp", "mine");
    REQUIRE_CONTAINS(TROUPE("rerecord", "a.trp").out, "as a.v3.trp");
    REQUIRE_CONTAINS(TROUPE("rerecord", "a.v3.trp").out, "as a.v4.trp");
    ck_assert_str_eq(scratch_read("a.v2.trp"), "mine");
    REQUIRE_EXIT(TROUPE("rerecord", "a.trp", "--log", "./a.trp"), 2);
    ck_assert_int_eq(TROUPE("replay", "a.trp").status, 6);
}

TEST(a_session_gets_a_new_session_with_its_label) {
    scratch_write("test.yaml", older_scenario(older_grid()));
    REQUIRE_EXIT(TROUPE("run", "test.yaml", "--seed", "4", "--label", "nightly"), 0);
    struct process again = TROUPE("rerecord", "last", "--json");
    REQUIRE_EXIT(again, 0);
    ck_assert(NUMBER_AT(sessions_json(again), "recordings/0/session") == 2);
    ck_assert_str_eq(sessions_sql("SELECT count(*), label, seed, ticks, parent FROM sessions "
                                  "GROUP BY label, seed, ticks, parent, hash, scenario"),
                     "2,nightly,4,240,");
    ck_assert_int_eq(TROUPE("rerecord", "1", "--replace").status, 2);
    REQUIRE_CONTAINS(TROUPE("rerecord", "1", "--duration", "10").out, "session 3, 300 ticks");
}

TEST(a_folder_stands_for_its_outdated_logs) {
    record_outdated("logs/old.trp");
    older_record("logs/same.trp", older_scenario(older_mesh()),
                 (struct older){.parts = OLDER_PATHS});
    for (int i = 0; i < 2; i++)
        ck_assert_int_eq(TROUPE("rerecord", "logs").status, 0);
    ck_assert_str_eq(program_shell("ls -A logs").out, "old.trp\nold.v2.trp\nsame.trp\n");

    older_record("logs/wrong.trp", older_scenario(older_mesh()), (struct older){0, OTHER_GOAL});
    struct process again = TROUPE("rerecord", "logs", "--replace");
    REQUIRE_EXIT(again, 1);
    REQUIRE_CONTAINS(again.err, "wrong.trp diverges at tick 30");
    REQUIRE_CONTAINS(TROUPE("replay", "logs").out, "3 the same, 1 diverged, 0 unreadable, 0 out");
}

TEST(a_scenario_that_no_longer_loads_is_given_mended) {
    older_record("old.trp", older_scenario(older_mesh()),
                 (struct older){OLDER_PATHS, .before = "at: [2, 2]", .after = "at: [50, 2]"});
    struct process again = TROUPE("rerecord", "old.trp");
    REQUIRE_EXIT(again, 6);
    REQUIRE_CONTAINS(again.err, "troupe rerecord old.trp --scenario test.yaml");
    ck_assert(!scratch_exists("old.v2.trp"));
    REQUIRE_EXIT(TROUPE("rerecord", "old.trp", "--scenario", "test.yaml"), 0);
    REQUIRE_EXIT(TROUPE("replay", "old.v2.trp"), 0);
}

TEST(a_command_that_no_longer_fits_is_left_out_and_named) {
    scratch_write("in.jsonl", bow);
    scratch_write("test.yaml", older_scenario(older_mesh()));
    REQUIRE_EXIT(TROUPE("run", "test.yaml", "--inputs", "in.jsonl", "--log", "old.trp"), 0);
    older_rewrite("old.trp", (struct older){OLDER_PATHS, .before = "{bow:", .after = "{nod:"});
    ck_assert_int_eq(TROUPE("rerecord", "old.trp", "--replace").status, 1);
    ck_assert_int_eq(TROUPE("replay", "old.trp").status, 6);
    struct process again = TROUPE("rerecord", "old.trp");
    REQUIRE_EXIT(again, 0);
    REQUIRE_CONTAINS(again.out, "Left out at tick 60: {\"");
    REQUIRE_EXIT(TROUPE("replay", "old.v2.trp"), 0);
}

TEST(a_truncated_log_is_recorded_as_far_as_it_goes_and_never_replaced) {
    scratch_write("busy.yaml", busy_scenario);
    REQUIRE_EXIT(TROUPE("run", "busy.yaml", "--log", "cut.trp", "--no-db"), 0);
    struct span whole = scratch_read_bytes("cut.trp");
    scratch_write_bytes("cut.trp", whole.data, whole.size / 2);
    ck_assert_int_eq(TROUPE("rerecord", "cut.trp", "--replace").status, 3);
    ck_assert_uint_eq(scratch_read_bytes("cut.trp").size, whole.size / 2);
    ck_assert_int_eq(TROUPE("rerecord", "cut.trp").status, 3);
    json_t *before = sessions_json(TROUPE("replay", "cut.trp", "--json"));
    json_t *after = sessions_json(TROUPE("replay", "cut.v2.trp", "--json"));
    ck_assert(NUMBER_AT(before, "ticks") > 0 && json_is_true(sessions_at(after, "ok")));
    ck_assert(NUMBER_AT(after, "ticks") == NUMBER_AT(before, "ticks"));
    ck_assert_str_eq(TEXT_AT(after, "hash"), TEXT_AT(before, "hash"));
}

TEST(a_log_with_no_whole_tick_gives_no_empty_recording) {
    older_record("cut.trp", older_scenario(older_grid()), (struct older){0});
    struct span whole = scratch_read_bytes("cut.trp");
    struct process again = {.out = "", .err = ""};
    for (size_t size = whole.size; size > 64 && !strstr(again.err, "no tick is good");) {
        size -= 64;
        scratch_write_bytes("cut.trp", whole.data, size);
        again = TROUPE("rerecord", "cut.trp", "--log", scratch_printf("%zu.trp", size));
        REQUIRE_EXIT(again, 3);
    }
    REQUIRE_CONTAINS(again.err, "no tick is good");
    ck_assert_str_eq(again.out, "");
}

TEST(a_failure_is_not_recorded_away_nor_is_a_new_one_passed_off) {
    const char *scenario = scratch_printf("%srules: rules.lua\n", older_scenario(older_grid()));
    scratch_write("rules.lua", "function on_hear() error('deaf') end\n");
    REQUIRE_EXIT(TROUPE("run", scratch_write("failing.yaml", scenario), "--log", "failed.trp"), 1);
    struct process again = TROUPE("rerecord", "failed.trp");
    REQUIRE_EXIT(again, 0);
    REQUIRE_CONTAINS(again.out, "The original failed, and this one does too");

    older_record("fine.trp", older_scenario(older_grid()), (struct older){0});
    again = TROUPE("rerecord", "fine.trp", "--scenario", "failing.yaml", "--replace");
    REQUIRE_EXIT(again, 1);
    REQUIRE_CONTAINS(again.err, "deaf");
    REQUIRE_CONTAINS(TROUPE("replay", "fine.trp").out, "240 ticks");
}

static const char lagging[] = "troupe: 1\n"
                              "duration: 12\n"
                              "clips: {wave: {length: 1}}\n"
                              "actors: {ann: {does: idle}}\n"
                              "interactions: {idle: {roles: [a], steps: [{play: {a: wave}}]}}\n"
                              "stalls: [{at: 1, for: 3, thread: render}]\n";

/* Its resync comes sooner than a headless session's would. */
static void record_lagging_host(void) {
    troupe_session_def def = {.size = sizeof def, .text = lagging, .log = scratch_path("a.trp")};
    hosts_play(&def, NULL);
    REQUIRE_CONTAINS(TROUPE("log", "a.trp", "--inputs").out, "resync");
}

static void record_lagging_run(void) {
    REQUIRE_EXIT(TROUPE("run", scratch_write("test.yaml", lagging), "--log", "a.trp"), 0);
    REQUIRE_CONTAINS(TROUPE("log", "a.trp", "--inputs").out, "resync");
}

static void record_hooks(void) {
    troupe_session_def def = hosts_def();
    def.log = scratch_path("a.trp");
    hosts_play(&def, NULL);
}

static void record_fork(void) {
    scratch_write("busy.yaml", busy_scenario);
    scratch_write("in.jsonl", "{\"at\": 15, \"play\": {\"ann\": \"spin\"}}\n");
    struct process steps = program_shell(
        "troupe run busy.yaml\ntroupe fork last --at 14 --inputs in.jsonl --log a.trp");
    REQUIRE_EXIT(steps, 0);
}

static void record_soak(void) {
    scratch_write("test.yaml", lagging);
    struct process steps =
        program_shell("troupe soak test.yaml --seeds 1 --random-stalls 9 --random-commands 9 "
                      "--logs soak\ncp soak/*.trp a.trp");
    REQUIRE_EXIT(steps, 0);
}

static void (*const recorders[])(void) = {record_lagging_host, record_lagging_run, record_hooks,
                                          record_fork, record_soak};

TEST_EACH(with_the_same_behaviour_it_has_the_same_inputs_decisions_and_drift, COUNT_OF(recorders)) {
    recorders[index]();
    struct process again = TROUPE("rerecord", "a.trp");
    REQUIRE_EXIT(again, 0);
    ck_assert(!strstr(again.out, "Left out"));
    json_t *diff = sessions_json(TROUPE("diff", "a.trp", "a.v2.trp", "--json"));
    ck_assert(json_is_true(sessions_at(diff, "same")));
    ck_assert_uint_eq(json_array_size(sessions_at(diff, "also_differ")), 0);
    REQUIRE_EXIT(TROUPE("replay", "a.v2.trp"), 0);
}

TEST(a_resync_that_the_new_session_does_not_need_is_not_kept) {
    record_lagging_host();
    older_rewrite("a.trp", (struct older){.before = "{does: idle}", .after = "{}"});
    REQUIRE_EXIT(TROUPE("rerecord", "a.trp"), 0);
    ck_assert(!strstr(TROUPE("log", "a.v2.trp", "--inputs").out, "resync"));
    REQUIRE_EXIT(TROUPE("replay", "a.v2.trp"), 0);
}

TEST(a_hooks_actions_that_miss_their_tick_are_counted) {
    record_hooks();
    older_rewrite("a.trp", (struct older){.before = "speed: 2.5", .after = "speed: 2"});
    struct process again = TROUPE("rerecord", "a.trp", "--json");
    REQUIRE_EXIT(again, 0);
    ck_assert(NUMBER_AT(sessions_json(again), "recordings/0/hook_calls_left_out") == 1);
    REQUIRE_EXIT(TROUPE("replay", "a.v2.trp"), 0);
}
