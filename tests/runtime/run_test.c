/* `troupe run`: its ends, its inputs, real time, and what happens when it is stopped or killed. */
#include "base/fixed.h"
#include "platform/clock.h"
#include "runtime/sessions.h"

#include <signal.h>

static const char walk[] = "troupe: 1\n"
                           "clips: {wave: {length: 0.25}}\n"
                           "actors: {ann: {at: [0, 0], speed: 2}}\n"
                           "script: [{at: 1, route: ann, to: [3, 4]}]\n";

static const char endless[] = "troupe: 1\n"
                              "clips: {tap: {length: 0.1}}\n"
                              "actors: {ann: {does: drum}}\n"
                              "interactions: {drum: {roles: [a], steps: [{play: {a: tap}}]}}\n";

TEST(without_a_duration_it_ends_when_nobody_has_anything_to_do) {
    json_t *run = sessions_json(TROUPE("run", scratch_write("walk.yaml", walk), "--json"));
    /* Five metres at 2 m/s from 1 s: she arrives as tick 105 begins. */
    ck_assert(NUMBER_AT(run, "ticks") == 106 && NUMBER_AT(run, "ops") == 1);
    ck_assert(NUMBER_AT(run, "session") == 1);
    ck_assert_str_eq(sessions_sql("SELECT hash FROM sessions"), TEXT_AT(run, "hash"));
}

TEST(inputs_follow_the_script_and_replay_without_any_file) {
    const char *inputs = scratch_write("in.jsonl", "{\"at\": 1, \"play\": {\"ann\": \"wave\"}}\n");
    struct process run = TROUPE("run", scratch_write("walk.yaml", walk), "--inputs", inputs);
    REQUIRE_EXIT(run, 0);
    ck_assert_str_eq(sessions_sql("SELECT tick, origin, kind FROM inputs"),
                     "30,script,route\n30,client,play");
    ck_assert_str_eq(sessions_sql("SELECT CAST(start_ms AS INTEGER) FROM clips"), "3500");
    ck_assert_int_eq(remove(inputs) + remove(scratch_path("walk.yaml")), 0);
    struct process replay = TROUPE("replay", "1");
    REQUIRE_EXIT(replay, 0);
}

TEST(with_no_database_nothing_is_stored) {
    json_t *run = sessions_json(
        TROUPE("run", scratch_write("walk.yaml", walk), "--no-db", "--log", "a.trp", "--json"));
    ck_assert(json_is_null(sessions_at(run, "session")) && !scratch_exists("troupe.db"));
    ck_assert_str_eq(TEXT_AT(sessions_json(TROUPE("replay", "a.trp", "--json")), "hash"),
                     TEXT_AT(run, "hash"));
}

TEST(a_scenario_whose_name_is_not_utf8_records_and_replays) {
    struct process run = TROUPE("run", scratch_write("caf\xe9.yaml", walk));
    REQUIRE_EXIT(run, 0);
    struct process replay = TROUPE("replay", "1");
    REQUIRE_EXIT(replay, 0);
}

TEST(the_seed_decides_and_is_kept) {
    const char *path = source_path("examples/plaza.yaml");
    const char *hashes[3];
    for (int i = 0; i < 3; i++)
        hashes[i] = TEXT_AT(sessions_json(TROUPE("run", path, "--seed", i ? "2" : "1", "--duration",
                                                 "3", "--json")),
                            "hash");
    ck_assert_str_ne(hashes[0], hashes[1]);
    ck_assert_str_eq(hashes[1], hashes[2]);
    struct process replay = TROUPE("replay", "1", "2", "--scenario", path);
    REQUIRE_EXIT(replay, 0);
}

TEST(a_bad_scenario_leaves_the_database_and_the_log_alone) {
    scratch_write("old.trp", "precious");
    struct process run =
        TROUPE("run", scratch_write("bad.yaml", "troupe: 1\nactor: {}\n"), "--log", "old.trp");
    REQUIRE_EXIT(run, 2);
    REQUIRE_CONTAINS(run.err, "bad.yaml:2:1:");
    ck_assert(!scratch_exists("troupe.db"));
    ck_assert_str_eq(scratch_read("old.trp"), "precious");
}

TEST(a_full_disk_is_an_io_error) {
    struct process run = TROUPE("run", scratch_write("walk.yaml", walk), "--log", "/dev/full");
    REQUIRE_EXIT(run, 5);
    REQUIRE_CONTAINS(run.err, "/dev/full");
    ck_assert_str_eq(sessions_sql("SELECT count(*) FROM sessions"), "0");
}

TEST(a_failed_session_is_kept_with_its_reason_and_replays) {
    const char *path = scratch_write(
        "spin.yaml", "troupe: 1\nactors: {ann: {}}\n"
                     "script: [{at: 1, repeat: 9000000, steps: [{route: ann, to: [0, 0]}]}]\n");
    struct process run = TROUPE("run", path);
    REQUIRE_EXIT(run, 1);
    REQUIRE_CONTAINS(run.err, "spin.yaml:3");
    ck_assert_str_eq(sessions_sql("SELECT status, ticks, error LIKE '%one tick%' FROM sessions"),
                     "failed,30,1");
    struct process replay = TROUPE("replay", "last");
    REQUIRE_EXIT(replay, 1);
}

/* Waits until the running session has stored a clip. */
static void await_rows(void) {
    for (int tries = 0; tries < 1000; tries++) {
        struct process sql = TROUPE("sql", "SELECT count(*) > 3 AS enough FROM clips", "--csv");
        if (sql.status == 0 && strchr(sql.out, '1'))
            return;
        clock_sleep_until(clock_now_us() + SECOND_US / 20);
    }
    ck_abort_msg("nothing was stored");
}

static const struct {
    int signal, status;
    const char *mode, *stored;
    int replay_status;
} endings[] = {
    {SIGINT, 0, "--realtime", "complete", 0},
    {SIGTERM, 0, "--single-thread", "complete", 0},
    {SIGINT, 0, "--json", "complete", 0},
    {SIGKILL, 128 + SIGKILL, "--realtime", "interrupted", 3},
    {SIGKILL, 128 + SIGKILL, "--json", "interrupted", 3},
};

TEST_EACH(a_session_that_is_stopped_or_killed_replays_as_far_as_it_went, COUNT_OF(endings)) {
    struct process run =
        TROUPE_START("run", scratch_write("drum.yaml", endless), endings[index].mode);
    await_rows();
    kill(run.pid, endings[index].signal);
    run = program_wait(run);
    REQUIRE_EXIT(run, endings[index].status);
    ck_assert_str_eq(sessions_sql("SELECT status FROM sessions"), endings[index].stored);
    struct process replay = TROUPE("replay", "1", "--json");
    REQUIRE_EXIT(replay, endings[index].replay_status);
    json_t *result = sessions_json(replay);
    ck_assert(json_is_null(sessions_at(result, "divergence")));
    ck_assert_str_eq(
        sessions_sql("SELECT ticks, hash FROM sessions"),
        scratch_printf("%.0f,%s", NUMBER_AT(result, "ticks"), TEXT_AT(result, "hash")));
}

TEST(real_time_drift_is_recorded_and_replays_exactly) {
    const char *path = scratch_write(
        "live.yaml",
        scratch_printf("%sduration: 2\ncatch_up: {resync_after: 0.3}\n"
                       "stalls: [{at: 0.3, for: 0.4}, {at: 1.5, for: 0.2, thread: render}]\n",
                       endless));
    struct process run = TROUPE("run", path, "--realtime");
    REQUIRE_EXIT(run, 0);
    /* A busy machine can only add to the lag. What is blamed for it, and whether a resync comes
     * in time, are up to the machine. */
    ck_assert_str_eq(sessions_sql("SELECT max(peak_ms) >= 400 FROM drift_episodes"), "1");
    ck_assert_str_eq(
        sessions_sql("SELECT max(at_ms) >= 2000, count(*) = count(DISTINCT at_ms) FROM frames"),
        "1,1");
    struct process replay = TROUPE("replay", "1");
    REQUIRE_EXIT(replay, 0);
    REQUIRE_CONTAINS(replay.out, "60 ticks: the same decisions and drift");
    struct process fork = TROUPE("fork", "1", "--at", "0.8");
    REQUIRE_EXIT(fork, 0);
    replay = TROUPE("replay", "2");
    REQUIRE_EXIT(replay, 0);
}

TEST(a_renderer_that_is_really_frozen_falls_behind_and_replays) {
    static const char frozen[] = "SELECT max(for_ms) > 400 FROM stalls WHERE thread = 'render'";
    struct process run = TROUPE_START("run", scratch_write("drum.yaml", endless), "--realtime");
    await_rows();
    do { /* a frame that follows a late one is no freeze */
        kill(run.pid, SIGSTOP);
        clock_sleep_until(clock_now_us() + SECOND_US / 2);
        kill(run.pid, SIGCONT);
        clock_sleep_until(clock_now_us() + SECOND_US / 2);
    } while (strcmp(sessions_sql(frozen), "1") != 0);
    kill(run.pid, SIGINT);
    run = program_wait(run);
    REQUIRE_EXIT(run, 0);
    ck_assert_str_eq(sessions_sql("SELECT max(peak_ms) > 300 FROM drift_episodes"), "1");
    struct process replay = TROUPE("replay", "1");
    REQUIRE_EXIT(replay, 0);
}

TEST(no_result_replaces_a_database) {
    scratch_write("s.yaml", "troupe: 1\nduration: 1\n");
    REQUIRE_EXIT(TROUPE("run", "s.yaml"), 0);
    REQUIRE_EXIT(TROUPE("run", "s.yaml", "--db", "other.db", "--log", "troupe.db"), 2);
    REQUIRE_EXIT(TROUPE("check", "s.yaml", "-o", "troupe.db"), 2);
    REQUIRE_EXIT(TROUPE("test", "s.yaml", "--junit", "troupe.db"), 2);
    ck_assert_str_eq(sessions_sql("SELECT ticks FROM sessions"), "30");
}

TEST(a_session_that_is_running_keeps_its_log_and_is_not_called_damaged) {
    scratch_write("s.yaml", "troupe: 1\n");
    struct process first =
        TROUPE_START("serve", "s.yaml", "--listen", "127.0.0.1:0", "--log", "a.trp");
    program_await_output(&first, "listening");
    struct process second = TROUPE("run", "s.yaml", "--no-db", "--log", "a.trp");
    REQUIRE_EXIT(second, 5);
    REQUIRE_CONTAINS(second.err, "another session is recording");
    struct process export = TROUPE("export", "1", "b.trp");
    REQUIRE_EXIT(export, 3);
    REQUIRE_CONTAINS(export.err, "still running");
    kill(first.pid, SIGTERM);
    REQUIRE_EXIT(program_wait(first), 0);
    REQUIRE_EXIT(TROUPE("replay", "a.trp"), 0);
}

static const char *const failing_commands[] = {
    "run s.yaml",          "run s.yaml --json",  "serve s.yaml --listen 0",
    "test s.yaml",         "test s.yaml --json", "test s.yaml --junit - -o /dev/null",
    "soak s.yaml --seed 1"};

TEST_EACH(a_rules_error_comes_with_its_traceback, COUNT_OF(failing_commands)) {
    scratch_write("s.yaml", "troupe: 1\nduration: 1\nrules: r.lua\n");
    scratch_write("r.lua", "local function check()\n  error('boom')\nend\n"
                           "function on_start()\n  check()\nend\n");
    struct process run = program_shell(scratch_printf("troupe %s 2>&1", failing_commands[index]));
    REQUIRE_EXIT(run, 1);
    REQUIRE_CONTAINS(run.out, "boom");
    REQUIRE_CONTAINS(strstr(run.out, "boom"), "r.lua:5");
}

/* The renderer runs on through the stall, and shows the removal that is then withdrawn. */
TEST(a_withdrawn_removal_does_not_bring_back_what_had_already_gone) {
    struct process run = TROUPE(
        "run",
        scratch_write("imp.yaml",
                      "troupe: 1\n"
                      "duration: 8\n"
                      "clips: {slow: {length: 5, interruptible: true, events: {go: 3}}}\n"
                      "objects: {imp: {}}\n"
                      "actors: {ann: {}, bob: {}}\n"
                      "script:\n"
                      "  - {play: {ann: slow}, events: {go: [{remove: imp}]}}\n"
                      "  - {at: 0.5, remove: imp}\n"
                      "  - {at: 1, play: {bob: slow}, events: {go: [{spawn: imp, like: imp}]}}\n"
                      "  - {at: 2, cancel: ann}\n"
                      "  - {at: 2, cancel: bob}\n"
                      "stalls: [{at: 1.9, for: 1.5}]\n"));
    REQUIRE_EXIT(run, 0);
    json_t *shown = sessions_json(TROUPE("state", "last", "--rendered", "--json"));
    ck_assert_ptr_null(json_object_get(sessions_at(shown, "entities"), "imp"));
}
