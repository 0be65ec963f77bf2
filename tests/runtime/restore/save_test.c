/* Saves, through the program: each load is another process than the one that was saved. */
#include "base/random.h"
#include "runtime/older.h"

#include <glob.h>
#include <inttypes.h>
#include <stdlib.h>

static const char *const examples[] = {
    "plaza.yaml",        "townhouse.yaml",       "wrong-channel.yaml",       "runner/runner.yaml",
    "starter/game.yaml", "stealth/stealth.yaml", "household/household.yaml", "host/watch.yaml",
    "godot/yard.yaml",   "tavern/tavern.yaml",
};

static const char errand[] =
    "troupe: 1\n"
    "duration: 10\n"
    "actors: {ann: {at: [0, 0], speed: 1, vars: {n: 0}}}\n"
    "script:\n"
    "  - {at: 1, route: ann, to: [8, 0]}\n"
    "  - {at: 2, set: ann, add: {n: 1}}\n"
    "  - {at: 6, set: ann, add: {n: 10}}\n"
    "expect: {counts twice: SELECT count(*) = 2 FROM ops WHERE kind = 'vars'}\n";

static void succeed(struct process program) {
    REQUIRE_EXIT(program, 0);
}

static struct bytes decompress_file(const char *name) {
    struct span file = scratch_read_bytes(name);
    struct bytes log = {(uint8_t *)file.data, file.size, file.size, false};
    struct bytes all = sessions_decompress(&log);
    struct bytes kept = sessions_without_watching(bytes_span(&all));
    bytes_release(&all);
    return kept;
}

/* Returns what follows the preamble, and in a loaded session the snapshot and the first scene. */
static struct span own_records(const struct bytes *log, bool is_loaded) {
    struct span rest = bytes_span(log);
    struct record record = {0};
    while (record.kind != (is_loaded ? RECORD_SCENE : RECORD_LEVEL))
        ck_assert(!record_take(&rest, &record));
    for (struct span next = rest; is_loaded && !record_take(&next, &record); rest = next)
        if (record.kind != RECORD_RECAP && record.kind != RECORD_AUDIO_RECAP)
            break;
    return rest;
}

static int64_t count_marks_after(struct span records, int64_t tick) {
    int64_t count = 0;
    struct error error;
    for (struct record record; !record_take(&records, &record);) {
        struct mark mark = {.tick = tick};
        if (record.kind == RECORD_TICK)
            REQUIRE_OK(record_get(&record, NULL, &mark, &error), error);
        count += mark.tick > tick;
    }
    return count;
}

/* Every hash, operation, cue, timing and audio cue of the loaded session, to the byte. */
static void require_same_ending(const char *whole_name, const char *loaded_name, int64_t tick) {
    struct bytes whole = decompress_file(whole_name);
    struct bytes loaded = decompress_file(loaded_name);
    struct span own = own_records(&loaded, true);
    /* An invariant that holds at the load gives a mark to a first tick that had no records. */
    struct span rest = own;
    struct record first;
    if (!record_take(&rest, &first) && first.kind == RECORD_TICK &&
        count_marks_after(first.whole, tick + 1) == 0) {
        own = rest;
        tick++;
    }
    REQUIRE(own.size <= whole.size &&
                span_equal(own, (struct span){whole.data + whole.size - own.size, own.size}),
            "a load after tick %" PRId64 " goes on differently", tick);
    ck_assert_int_eq(count_marks_after(own, -1), count_marks_after(bytes_span(&whole), tick));
    bytes_release(&whole);
    bytes_release(&loaded);
}

static void save_and_go_on(const char *recording, int64_t tick, const char *duration) {
    succeed(
        TROUPE("save", recording, "--tick", scratch_printf("%" PRId64, tick), "-o", "game.save"));
    succeed(TROUPE("run", "--load", "game.save", "--duration", duration, "--no-db", "--log",
                   "loaded.trp"));
    require_same_ending("whole.trp", "loaded.trp", tick);
}

TEST_EACH(each_example_goes_on_from_random_ticks_as_if_it_had_never_stopped, COUNT_OF(examples)) {
    const char *path = source_path(scratch_printf("examples/%s", examples[index]));
    struct random random = random_stream((uint64_t)index, NULL, "ticks");
    json_t *whole = sessions_json(
        TROUPE("run", path, "--duration", "60", "--no-db", "--log", "whole.trp", "--json"));
    int64_t ticks = (int64_t)NUMBER_AT(whole, "ticks");
    for (int i = 0; i < 3; i++)
        save_and_go_on("whole.trp", (int64_t)random_below(&random, (uint64_t)ticks * 2 / 3), "60");
    succeed(TROUPE("replay", "loaded.trp"));
}

/* It has stalls, freezes and resyncs, which are on their way in some of these ticks. */
TEST_EACH(a_chain_of_saves_gives_the_bytes_of_a_save_of_the_unbroken_session, 6) {
    succeed(TROUPE("run", scratch_write("busy.yaml", busy_scenario), "--log", "whole.trp"));
    int64_t resync =
        strtoll(sessions_sql("SELECT min(tick) FROM inputs WHERE kind = 'resync'"), NULL, 10);
    save_and_go_on("whole.trp", resync - 12 + (int64_t)index * 3, "24");
    for (int64_t tick = resync + 20 + index; tick < 700; tick += 170) {
        succeed(program_shell("mv loaded.trp parent.trp"));
        save_and_go_on("parent.trp", tick, "24");
    }
    succeed(TROUPE("replay", "loaded.trp"));
}

static const char crowd[] = "troupe: 1\n"
                            "duration: 200\n"
                            "rules: rules.lua\n"
                            "level: {text: \"......\\n..#...\\n......\\n......\"}\n"
                            "listener: walker_1\n"
                            "actors: {walker: {count: 40, at: random, does: wander}}\n"
                            "interactions:\n"
                            "  wander: {roles: [a], steps: [{route: a, to: random}]}\n";

static void record_crowd(void) {
    scratch_write("rules.lua", "function on_start() print('begun') end\n");
    succeed(TROUPE("run", scratch_write("crowd.yaml", crowd), "--log", "whole.trp"));
}

static void keep_record(void *context, int64_t tick, const struct record *record,
                        struct bytes *out) {
    (void)context;
    (void)tick;
    bytes_append(out, record->whole.data, record->whole.size);
}

/* Rewriting a log drops its checkpoints, so a save of the copy has to run from the first tick. */
TEST(a_save_from_a_checkpoint_is_that_from_the_first_tick) {
    record_crowd();
    struct log_reader *reader = NULL;
    struct snapshot checkpoint;
    struct error error;
    REQUIRE_OK(log_reader_open_file(scratch_path("whole.trp"), &reader, &error), error);
    REQUIRE_OK(snapshot_read_latest(reader, 5000, &checkpoint, &error), error);
    ck_assert_int_gt(checkpoint.ticks, 0);
    snapshot_release(&checkpoint);
    log_reader_destroy(reader);
    save_and_go_on("whole.trp", 5000, "200");

    struct bytes logs[2];
    struct span file = scratch_read_bytes("whole.trp");
    struct bytes plain = sessions_rewrite(
        &(struct bytes){(uint8_t *)file.data, file.size, file.size, false}, keep_record, NULL);
    scratch_write_bytes("plain.trp", plain.data, plain.size);
    succeed(TROUPE("save", "plain.trp", "--tick", "5000", "-o", "plain.save"));
    logs[0] = decompress_file("game.save");
    logs[1] = decompress_file("plain.save");
    ck_assert(span_equal(own_records(&logs[0], false), own_records(&logs[1], false)));
    bytes_release(&logs[0]);
    bytes_release(&logs[1]);
    bytes_release(&plain);
}

TEST_EACH(a_fork_copies_its_history_and_is_its_parent_to_the_byte, 2) {
    record_crowd();
    struct process fork =
        TROUPE("fork", "1", "--tick", index ? "6000" : "4321", "--log", "fork.trp");
    REQUIRE_EXIT(fork, 0);
    ck_assert_str_eq(fork.err, "");
    struct bytes logs[] = {decompress_file("whole.trp"), decompress_file("fork.trp")};
    ck_assert(span_equal(own_records(&logs[0], false), own_records(&logs[1], false)));
    bytes_release(&logs[0]);
    bytes_release(&logs[1]);
    succeed(program_shell("troupe delete 1\n troupe replay 2"));
    ck_assert_str_eq(sessions_sql("SELECT min(tick) FROM ops"), "0");
}

static void save_errand(void) {
    succeed(TROUPE("run", scratch_write("errand.yaml", errand)));
    succeed(TROUPE("save", "1", "--at", "4", "-o", "game.save"));
}

TEST(a_loaded_session_names_its_parent_has_none_of_the_past_and_stands_alone) {
    save_errand();
    succeed(program_shell("rm errand.yaml\n troupe run --load game.save"));
    ck_assert_str_eq(sessions_sql("SELECT b.parent = a.uid, b.fork_tick, b.ticks, b.hash = a.hash, "
                                  "b.ops = a.ops FROM sessions a, sessions b "
                                  "WHERE a.session = 1 AND b.session = 2"),
                     "1,121,300,1,1");
    succeed(program_shell("rm game.save\n troupe delete 1\n troupe replay 2\n troupe rerecord 2\n"
                          "troupe fork 2 --at 5\n troupe replay 3 4"));
    ck_assert_str_eq(sessions_sql("SELECT session, min(tick), count(*) FROM ops GROUP BY 1"),
                     "2,270,2\n3,270,2\n4,270,2");
    ck_assert(NUMBER_AT(sessions_json(TROUPE("state", "2", "--json")), "entities/ann/vars/n") ==
              11);
    struct process early = TROUPE("fork", "2", "--at", "3");
    REQUIRE_EXIT(early, 2);
    early = TROUPE("save", "2", "--at", "3", "-o", "early.save");
    REQUIRE_EXIT(early, 2);
    ck_assert(!scratch_exists("early.save"));
}

TEST(times_count_from_the_first_start) {
    scratch_write("inputs.jsonl", "{\"at\": 3, \"set\": \"ann\", \"add\": {\"n\": 100}}\n"
                                  "{\"at\": 12, \"set\": \"ann\", \"add\": {\"n\": 1000}}\n");
    save_errand();
    struct process run =
        TROUPE("run", "--load", "game.save", "--duration", "20", "--inputs", "inputs.jsonl");
    REQUIRE_EXIT(run, 0);
    REQUIRE_CONTAINS(run.err, "are skipped");
    json_t *state = sessions_json(TROUPE("state", "2", "--json"));
    ck_assert(NUMBER_AT(state, "tick") == 599 && NUMBER_AT(state, "entities/ann/vars/n") == 1011);
    run = TROUPE("run", "--load", "game.save", "--duration", "3");
    REQUIRE_EXIT(run, 2);
    succeed(TROUPE("save", "2", "--at", "20", "-o", "game.save"));
    ck_assert(NUMBER_AT(sessions_json(TROUPE("run", "--load", "game.save", "--json")), "ticks") ==
              600);
    ck_assert(!scratch_exists("game.save.1"));
}

TEST_EACH(a_damaged_save_is_refused_and_starts_no_session, 12) {
    save_errand();
    struct span whole = scratch_read_bytes("game.save");
    struct bytes damaged = {0};
    size_t at = (whole.size - 1) * (size_t)(index / 2) / 5;
    bytes_append(&damaged, whole.data, index % 2 ? at : whole.size);
    if (index % 2 == 0)
        damaged.data[at] ^= 4;
    scratch_write_bytes("game.save", bytes_text(&damaged), damaged.size);
    bytes_release(&damaged);
    struct process run = TROUPE("run", "--load", "game.save");
    REQUIRE_EXIT(run, 3);
    REQUIRE_CONTAINS(run.err, "game.save");
    ck_assert_str_eq(sessions_sql("SELECT count(*) FROM sessions"), "1");
}

TEST(other_files_are_not_taken_for_saves_or_lost_to_them) {
    save_errand();
    succeed(TROUPE("export", "1", "one.trp"));
    static const char *const others[] = {"one.trp", "errand.yaml", "troupe.db", "missing.save"};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        struct process run = TROUPE("run", "--load", others[i], "--no-db");
        REQUIRE_EXIT(run, 2);
    }
    struct process run = TROUPE("run", "--load", "game.save", "--log", "game.save");
    REQUIRE_EXIT(run, 2);
    succeed(program_shell("cp game.save old.save\n troupe run errand.yaml --log game.save\n"
                          "cmp game.save.1 old.save\n"
                          "cp one.trp old.trp\n troupe save 1 -o one.trp\n cmp one.trp.1 old.trp"));
}

TEST(a_world_that_a_typo_ended_goes_on_once_that_is_mended) {
    scratch_write("game.yaml", "troupe: 1\nduration: 20\nrules: rules.lua\nactors: {ann: {}}\n");
    static const char rules[] = "function on_start() timer(nil, 'dusk', 2) end\n"
                                "function on_timer() entity('%s').vars.tired = true end\n";
    scratch_write("rules.lua", scratch_printf(rules, "anne"));
    struct process run = TROUPE("run", "game.yaml");
    REQUIRE_EXIT(run, 1);
    succeed(TROUPE("save", "last", "-o", "game.save"));
    run = TROUPE("run", "--load", "game.save");
    REQUIRE_EXIT(run, 1);
    scratch_write("rules.lua", scratch_printf(rules, "ann"));
    succeed(program_shell("troupe replay 2 --scenario game.yaml\n"
                          "troupe run game.yaml --load game.save\n"
                          "troupe fork 1 --at 1 --scenario game.yaml\n"
                          "rm game.yaml rules.lua\n"
                          "troupe replay 3 4"));
    for (const char *const *session = (const char *[]){"3", "4", NULL}; *session; session++) {
        json_t *state = sessions_json(TROUPE("state", *session, "--json"));
        ck_assert(NUMBER_AT(state, "tick") == 599);
        ck_assert(json_is_true(sessions_at(state, "entities/ann/vars/tired")));
    }
}

TEST(an_edit_is_reported_and_only_its_later_commands_run) {
    save_errand();
    scratch_write("edited.yaml", "troupe: 1\n"
                                 "duration: 12\n"
                                 "actors: {ann: {speed: 1, vars: {n: 0}}, bob: {at: [3, 3]}}\n"
                                 "script:\n"
                                 "  - {at: 3, set: ann, add: {n: 100}}\n"
                                 "  - {at: 7, set: ann, add: {n: 1000}}\n");
    struct process run = TROUPE("run", "edited.yaml", "--load", "game.save");
    REQUIRE_EXIT(run, 0);
    REQUIRE_CONTAINS(run.err, "bob");
    /* A save of the edited session, and of a fork of that, needs no file either. */
    succeed(
        program_shell("rm edited.yaml\n troupe fork 2 --at 5\n troupe save 3 --at 6 -o next.save\n"
                      "troupe run --load next.save\n troupe rerecord 2\n troupe replay 2 3 4 5"));
    ck_assert_str_eq(sessions_sql("SELECT count(DISTINCT hash), count(DISTINCT content_hash), "
                                  "min(ticks) FROM sessions WHERE session BETWEEN 2 AND 4"),
                     "1,1,360");
    json_t *state = sessions_json(TROUPE("state", "4", "--json"));
    ck_assert(NUMBER_AT(state, "entities/ann/vars/n") == 1001);
    ck_assert(NUMBER_AT(state, "entities/ann/at/0") == 8 &&
              NUMBER_AT(state, "entities/bob/at/0") == 3);

    scratch_write("edited.yaml", "troupe: 1\ntick_rate: 60\n");
    run = TROUPE("run", "edited.yaml", "--load", "game.save");
    REQUIRE_EXIT(run, 2);
    REQUIRE_CONTAINS(run.err, "tick_rate");
}

/* Some of these are outdated, so their state has to come from their records. */
TEST(each_kept_recording_can_be_saved_and_goes_on_from_its_recorded_state) {
    glob_t kept = {0};
    glob(scratch_printf("%s/*.trp", source_path("replays")), 0, NULL, &kept);
    ck_assert_uint_gt(kept.gl_pathc, 0);
    for (size_t i = 0; i < kept.gl_pathc; i++) {
        const char *path = kept.gl_pathv[i];
        int64_t last = (int64_t)NUMBER_AT(sessions_json(TROUPE("state", path, "--json")), "tick");
        const char *tick = scratch_printf("%" PRId64, last * 9 / 10);
        succeed(TROUPE("save", path, "--tick", tick, "-o", "game.save"));
        REQUIRE(json_equal(sessions_json(TROUPE("state", path, "--tick", tick, "--json")),
                           sessions_json(TROUPE("state", "game.save", "--json"))),
                "%s", path);
        succeed(program_shell("troupe run --load game.save\n troupe replay last"));
    }
    globfree(&kept);
}

TEST(an_outdated_recording_is_saved_with_the_content_of_its_last_reload) {
    const char *scenario = older_scenario(older_mesh());
    const char *edited = older_replace(scenario, "script:\n",
                                       "  eve: {at: [5, 5], speed: 2}\n"
                                       "script:\n"
                                       "  - {at: 6, route: eve, to: [7, 5]}\n");
    succeed(TROUPE("run", scratch_write("first.yaml", scenario), "--no-db", "--log", "first.trp"));
    succeed(TROUPE("fork", "first.trp", "--at", "3", "--scenario",
                   scratch_write("edited.yaml", edited), "--no-db", "--log", "old.trp"));
    older_rewrite("old.trp", (struct older){OLDER_PATHS, "to: [2, 5]", "to: [2, 6]", 0});
    REQUIRE_EXIT(TROUPE("replay", "old.trp"), 6);
    succeed(TROUPE("save", "old.trp", "--at", "4", "-o", "game.save"));
    succeed(TROUPE("run", "--load", "game.save"));
    succeed(TROUPE("replay", "last"));
    REQUIRE(json_equal(sessions_at(sessions_json(TROUPE("state", "old.trp", "--json")), "entities"),
                       sessions_at(sessions_json(TROUPE("state", "last", "--json")), "entities")),
            "the loaded session ends otherwise than the recording");
}
