/* Recordings from an older behaviour: which are outdated, and what each command makes of them. */
#include "render/render.h"
#include "runtime/older.h"
#include "troupe.h"

/* Each of these first differs at the tick in its name. */
#define START_AT_0 .before = "at: [2, 2]", .after = "at: [3, 2]"
#define OFF_FLOOR_AT_0 .before = "at: [2, 2]", .after = "at: [50, 2]"
#define GOAL_AT_30 .before = "to: [2, 5]", .after = "to: [2, 6]"
#define NOISE_AT_150 .before = "noise: 15", .after = "noise: 5"
enum { ROUTE_OP = 2 };

static void record_on_mesh(const char *log, struct older older) {
    older_record(log, older_scenario(older_mesh()), older);
}

static void cut_short(const char *log) {
    struct span whole = scratch_read_bytes(log);
    scratch_write_bytes(log, whole.data, whole.size - 20);
}

TEST(every_version_since_the_first_has_its_row) {
    for (enum behaviour_part part = 0; part < BEHAVIOUR_PART_COUNT; part++) {
        for (int version = 2; version <= behaviour_version(part); version++) {
            bool found = false;
            for (size_t i = 0; i < behaviour_history.count; i++)
                found |= behaviour_history.items[i].part == part &&
                         behaviour_history.items[i].version == version;
            REQUIRE(found, "part %d has no row for version %d", part, version);
        }
    }
}

static const struct {
    struct older older;
    bool on_grid;
    int status;
    const char *said;
} verdicts[] = {
    {{.parts = OLDER_PATHS | OLDER_HEARING | OLDER_RENDERER}, false, 0, "same decisions and drift"},
    {{OLDER_PATHS, GOAL_AT_30}, false, 6, "Outdated. First difference at tick 30"},
    {{OLDER_PATHS, START_AT_0}, false, 6, "floors are no longer found inside solids"},
    {{OLDER_PATHS, OFF_FLOOR_AT_0}, false, 6, "ann starts at [50, 2]"},
    {{OLDER_PATHS, .late_op = ROUTE_OP}, false, 6, "timing[2].start_ms"},
    {{OLDER_HEARING, NOISE_AT_150}, false, 6, "range or direction"},
    /* What no change can explain. */
    {{0, GOAL_AT_30}, false, 1, "First difference at tick 30"},
    {{0, OFF_FLOOR_AT_0}, false, 3, ""},
    {{OLDER_PATHS, .before = "speed: 1", .after = "sped: 1"}, false, 3, ""},
    {{OLDER_PATHS | OLDER_HEARING, GOAL_AT_30}, true, 1, "First difference at tick 30"},
    {{OLDER_PATHS | OLDER_HEARING, OFF_FLOOR_AT_0}, true, 3, ""},
    {{OLDER_PATHS | OLDER_HEARING, .late_op = ROUTE_OP}, true, 1, "timing[2].start_ms"},
    {{OLDER_HEARING, GOAL_AT_30}, false, 1, "First difference at tick 30"},
    {{OLDER_HEARING, .late_op = ROUTE_OP}, false, 1, "timing[2].start_ms"},
};

TEST_EACH(a_difference_is_outdated_only_if_a_change_can_explain_it, COUNT_OF(verdicts)) {
    older_record("old.trp", older_scenario(verdicts[index].on_grid ? older_grid() : older_mesh()),
                 verdicts[index].older);
    struct process replay = TROUPE("replay", "old.trp");
    REQUIRE_EXIT(replay, verdicts[index].status);
    REQUIRE_CONTAINS(replay.out, verdicts[index].said);
    ck_assert_int_eq(strstr(replay.out, "troupe rerecord old.trp") != NULL, replay.status == 6);
}

static const struct {
    const char *test;
    int status;
} comparisons[] = {{"a == 'ann'", 6}, {"not ('ann' ~= a)", 6}, {"a.name == 'ann'", 1}};

TEST_EACH(rules_that_compare_an_entity_with_a_name_are_outdated, COUNT_OF(comparisons)) {
    const char *test = comparisons[index].test;
    scratch_write("r.lua", "function on_idle(a) if false then a.vars.n = 1 end end");
    older_record("old.trp", "troupe: 1\nrules: r.lua\nduration: 1\nactors: {ann: {}}",
                 (struct older){OLDER_SEQUENCER, "false", test, 0});
    REQUIRE_EXIT(TROUPE("replay", "old.trp"), comparisons[index].status);
}

TEST(it_is_skipped_in_junit_shown_in_json_and_not_stored) {
    record_on_mesh("old.trp", (struct older){OLDER_PATHS | OLDER_HEARING, GOAL_AT_30});
    REQUIRE_EXIT(TROUPE("import", "old.trp"), 0);
    struct process replay =
        TROUPE("replay", "last", "--json", "--junit", "out.xml", "--db", "troupe.db");
    REQUIRE_EXIT(replay, 6);
    json_t *result = sessions_json(replay);
    ck_assert(json_is_false(sessions_at(result, "ok")));
    ck_assert(json_is_false(sessions_at(result, "verified")));
    ck_assert(json_is_null(sessions_at(result, "divergence")));
    ck_assert(NUMBER_AT(result, "outdated/tick") == 30);
    ck_assert_str_eq(TEXT_AT(result, "outdated/entity"), "ann");
    ck_assert_str_eq(TEXT_AT(result, "outdated/command"), "troupe rerecord 1 --db troupe.db");
    /* Nobody hears anything in that tick. */
    ck_assert_uint_eq(json_array_size(sessions_at(result, "outdated/reasons")), 1);
    const char *xml = scratch_read("out.xml");
    REQUIRE_CONTAINS(xml, "failures=\"0\" errors=\"0\" skipped=\"1\"");
    REQUIRE_CONTAINS(xml, "<skipped message=\"outdated: tick 30: ann route");

    REQUIRE_EXIT(TROUPE("view", "last", "--replay", "-o", "page.html"), 0);
    ck_assert_str_eq(sessions_sql("SELECT count(*) FROM divergences"), "0");
}

TEST(a_divergence_and_damage_outrank_it_in_any_order) {
    record_on_mesh("old.trp", (struct older){OLDER_PATHS, GOAL_AT_30});
    record_on_mesh("same.trp", (struct older){0});
    record_on_mesh("wrong.trp", (struct older){0, GOAL_AT_30});
    record_on_mesh("cut.trp", (struct older){0});
    cut_short("cut.trp");
    REQUIRE_EXIT(TROUPE("replay", "old.trp", "same.trp"), 6);
    ck_assert_int_eq(TROUPE("replay", "old.trp", "cut.trp").status, 3);
    ck_assert_int_eq(TROUPE("replay", "cut.trp", "old.trp").status, 3);
    ck_assert_int_eq(TROUPE("replay", "old.trp", "missing.trp").status, 2);
    ck_assert_int_eq(TROUPE("replay", "wrong.trp", "old.trp").status, 1);
    struct process all = TROUPE("replay", "old.trp", "cut.trp", "wrong.trp", "same.trp");
    REQUIRE_EXIT(all, 1);
    REQUIRE_CONTAINS(all.out, "1 the same, 1 diverged, 1 unreadable, 1 outdated.");
}

TEST(damage_beyond_the_first_difference_is_still_found) {
    record_on_mesh("old.trp", (struct older){OLDER_PATHS, START_AT_0});
    cut_short("old.trp");
    struct process replay = TROUPE("replay", "old.trp", "--junit", "out.xml");
    REQUIRE_EXIT(replay, 3);
    REQUIRE_CONTAINS(replay.out, "Outdated");
    REQUIRE_CONTAINS(scratch_read("out.xml"), "errors=\"1\" skipped=\"0\"");
}

static const struct {
    struct older older;
    const char *before, *after;
    int status, tick;
} edits[] = {
    {{.parts = OLDER_PATHS}, "mood: 1", "mood: 2", 1, 15},
    {{OLDER_PATHS, GOAL_AT_30}, "mood: 1", "mood: 2", 1, 15},
    {{OLDER_PATHS, START_AT_0}, "duration: 8", "tick_rate: 60", 1, 0},
    {{OLDER_PATHS, GOAL_AT_30}, "to: [2, 5]", "to: [2, 6]", 6, 30},
    {{OLDER_PATHS, OFF_FLOOR_AT_0}, "at: [2, 2]", "at: [4, 2]", 6, 0},
};

TEST_EACH(an_edits_own_difference_is_a_divergence, COUNT_OF(edits)) {
    record_on_mesh("old.trp", edits[index].older);
    REQUIRE_EXIT(TROUPE("replay", "old.trp", "--scenario", "test.yaml"), 0);
    scratch_write("edited.yaml", older_replace(older_scenario(older_mesh()), edits[index].before,
                                               edits[index].after));
    struct process replay = TROUPE("replay", "old.trp", "--scenario", "edited.yaml", "--json");
    REQUIRE_EXIT(replay, edits[index].status);
    const char *key = edits[index].status == 6 ? "outdated/tick" : "divergence/tick";
    ck_assert(NUMBER_AT(sessions_json(replay), key) == edits[index].tick);
}

TEST_EACH(outdated_drift_does_not_hide_a_later_divergence, 2) {
    static const struct behaviour_change renderers = {
        BEHAVIOUR_RENDERER, RENDER_VERSION, DIFFERS_IN_DRIFT, .sentence = "Other timing."};
    struct older drift = {OLDER_RENDERER, .late_op = ROUTE_OP};
    struct older both = {OLDER_RENDERER, NOISE_AT_150, .late_op = ROUTE_OP};
    older_record("old.trp", older_scenario(older_grid()), index ? both : drift);
    struct replay_def def = {.changes = {&renderers, 1}};
    struct replay_result result;
    struct error error;
    REQUIRE_OK(log_reader_open_file(scratch_path("old.trp"), &def.reader, &error), error);
    REQUIRE_OK(replay_run(&def, &result, &error), error);
    ck_assert_int_eq(result.ticks, index ? 150 : 240);
    ck_assert_int_eq(result.divergence != NULL, index);
    ck_assert_int_eq(result.outdated != NULL, !index);
    replay_release(&result);
    log_reader_destroy(def.reader);
}

static bool mentions_shout(const char *text) {
    return strstr(text, "shout") != NULL;
}

static bool mentions_dump(const char *text) {
    return strstr(text, "\"dump\"") != NULL;
}

static bool is_route(const struct op *op) {
    return op->kind == OP_ROUTE;
}

static bool is_spawn(const struct op *op) {
    return op->kind == OP_SPAWN;
}

TEST(a_change_applies_from_the_tick_that_passes_its_test) {
    static const struct behaviour_change rows[] = {
        {BEHAVIOUR_PATHS, 2, DIFFERS_IN_ANY_TICK, .in_text = mentions_shout, .sentence = "source"},
        {BEHAVIOUR_PATHS, 2, DIFFERS_IN_ANY_TICK, .in_op = is_route, .sentence = "route"},
        {BEHAVIOUR_PATHS, 2, DIFFERS_IN_ANY_TICK, .in_op = is_spawn, .sentence = "spawn"},
        {BEHAVIOUR_PATHS, 2, DIFFERS_IN_ANY_TICK, .in_text = mentions_dump, .sentence = "input"},
        {BEHAVIOUR_HEARING, 2, DIFFERS_IN_ANY_TICK, .in_op = is_route, .sentence = "not older"},
    };
    scratch_write("in.jsonl", "{\"at\": 2, \"dump\": \"look\"}\n");
    scratch_write("test.yaml", older_scenario(older_grid()));
    REQUIRE_EXIT(TROUPE("run", "test.yaml", "--inputs", "in.jsonl", "--log", "old.trp"), 0);
    older_rewrite("old.trp", (struct older){.parts = OLDER_PATHS});
    struct log_reader *reader = NULL;
    struct error error;
    REQUIRE_OK(log_reader_open_file(scratch_path("old.trp"), &reader, &error), error);
    struct behaviour_evidence evidence = behaviour_evidence_of(
        (struct behaviour_changes){rows, COUNT_OF(rows)}, log_reader_preamble(reader));
    struct bytes story = {0};
    size_t known = 0;
    for (struct log_batch batch = {0}; !batch.end;) {
        REQUIRE_OK(log_reader_next(reader, &batch, &error), error);
        for (size_t i = 0; i < batch.records.count; i++)
            behaviour_evidence_add(&evidence, batch.records.items[i].whole);
        struct behaviour_reasons now = behaviour_evidence_explain(&evidence, DIFFERS_IN_ANY_TICK);
        for (; known < now.count; known++)
            bytes_printf(&story, "%s at %d; ", now.items[known], (int)batch.mark.tick);
    }
    ck_assert_str_eq(bytes_text(&story), "source at 0; route at 30; input at 60; ");
    ck_assert_uint_eq(behaviour_evidence_explain(&evidence, DIFFERS_IN_DRIFT).count, 0);
    bytes_release(&story);
    behaviour_evidence_release(&evidence);
    log_reader_destroy(reader);
}

TEST(a_failure_that_the_recording_did_not_have_is_a_difference) {
    scratch_write("in.jsonl", "{\"at\": 2, \"play\": {\"bob\": \"bow\"}}\n");
    scratch_write("test.yaml", older_scenario(older_mesh()));
    REQUIRE_EXIT(TROUPE("run", "test.yaml", "--inputs", "in.jsonl", "--log", "old.trp"), 0);
    older_rewrite("old.trp", (struct older){OLDER_PATHS, .before = "{bow:", .after = "{nod:"});
    struct process replay = TROUPE("replay", "old.trp");
    REQUIRE_EXIT(replay, 6);
    REQUIRE_CONTAINS(replay.out, "First difference at tick 60");
    REQUIRE_CONTAINS(replay.out, "no longer fits");
}

TEST(the_library_says_outdated) {
    troupe_outcome outcome;
    record_on_mesh("old.trp", (struct older){OLDER_PATHS, GOAL_AT_30});
    ck_assert_int_eq(troupe_replay(scratch_path("old.trp"), &outcome), TROUPE_OUTDATED);
    ck_assert_int_eq(outcome.ticks, 30);
    REQUIRE_CONTAINS(outcome.message, "tick 30: ann route");
    REQUIRE_CONTAINS(outcome.message, "mesh of polygons");
}

TEST(a_fork_stops_where_it_is_outdated_and_stores_nothing) {
    record_on_mesh("old.trp", (struct older){OLDER_PATHS, GOAL_AT_30});
    record_on_mesh("refused.trp", (struct older){OLDER_PATHS, OFF_FLOOR_AT_0});
    struct process fork = TROUPE("fork", "old.trp", "--tick", "31");
    REQUIRE_EXIT(fork, 6);
    REQUIRE_CONTAINS(fork.err, "troupe rerecord old.trp");
    fork = TROUPE("fork", "refused.trp", "--tick", "0");
    REQUIRE_EXIT(fork, 6);
    REQUIRE_CONTAINS(fork.err, "troupe rerecord refused.trp --scenario test.yaml");
    ck_assert(!scratch_exists("troupe.db"));
    REQUIRE_EXIT(TROUPE("fork", "old.trp", "--tick", "30"), 0);
    REQUIRE_EXIT(TROUPE("replay", "last"), 0);
}

TEST_EACH(a_resume_goes_on_from_where_an_outdated_recording_has_its_actors, 2) {
    record_on_mesh("old.trp", index ? (struct older){OLDER_PATHS, OFF_FLOOR_AT_0}
                                    : (struct older){OLDER_PATHS, GOAL_AT_30});
    REQUIRE_EXIT(TROUPE("serve", "--resume", "old.trp", "--duration", "8.1", "--listen", "unix:s"),
                 0);
    ck_assert(
        json_equal(sessions_at(sessions_json(TROUPE("state", "old.trp", "--json")), "entities"),
                   sessions_at(sessions_json(TROUPE("state", "last", "--json")), "entities")));
    ck_assert_str_eq(sessions_sql("SELECT fork_tick, ticks FROM sessions"), "240,243");
    REQUIRE_EXIT(TROUPE("replay", "last"), 0);
}

TEST(diff_says_when_the_behaviour_versions_differ) {
    record_on_mesh("old.trp", (struct older){.parts = OLDER_PATHS});
    record_on_mesh("new.trp", (struct older){0});
    struct process diff = TROUPE("diff", "old.trp", "new.trp");
    REQUIRE_EXIT(diff, 0);
    REQUIRE_CONTAINS(diff.out, "They differ only in: behaviour version.");
}

static const char *const showings[] = {
    "state $log --at 3", "state $log --at 3 --rendered", "log $log",
    "queue $log --at 2", "why $log --entity ann --at 2", "trace $log -o -",
    "mix $log -o -",     "mix $log --listener bob -o -", "view $log",
};

/* The two logs differ only in where their scenarios say that ann starts. */
TEST_EACH(it_is_shown_from_its_own_records, COUNT_OF(showings)) {
    record_on_mesh("a/x.trp", (struct older){.parts = OLDER_PATHS});
    record_on_mesh("b/x.trp", (struct older){OLDER_PATHS, OFF_FLOOR_AT_0});
    record_on_mesh("c/x.trp",
                   (struct older){OLDER_PATHS, .before = "at: [2, 2]", .after = "at: random"});
    struct process steps = program_shell(
        scratch_printf("log=x.trp\n"
                       "for folder in a b c; do (cd $folder; troupe %s >shown); done\n"
                       "test -s a/shown\n"
                       "cmp a/shown b/shown >&2\n"
                       "cmp a/shown c/shown >&2",
                       showings[index]));
    REQUIRE_EXIT(steps, 0);
}

TEST(the_queue_is_called_an_estimate_once_it_is_not_performed_as_recorded) {
    record_on_mesh("same.trp", (struct older){.parts = OLDER_PATHS});
    record_on_mesh("old.trp", (struct older){OLDER_PATHS, .late_op = ROUTE_OP});
    ck_assert_str_eq(TROUPE("queue", "same.trp", "--at", "8").err, "");
    ck_assert_str_eq(TROUPE("queue", "old.trp", "--at", "0.9").err, "");
    struct process queue = TROUPE("queue", "old.trp", "--at", "2");
    REQUIRE_EXIT(queue, 0);
    REQUIRE_CONTAINS(queue.err, "an estimate: the recording is outdated, and from 0:01.000");
}

/* This release would find ann out of the shout's range. */
TEST(a_mix_plays_what_was_heard_then) {
    record_on_mesh("now.trp", (struct older){0});
    record_on_mesh("old.trp", (struct older){OLDER_HEARING, NOISE_AT_150});
    REQUIRE_CONTAINS(TROUPE("mix", "now.trp", "-o", "now.wav").out, "The peak is");
    REQUIRE_EXIT(TROUPE("mix", "old.trp", "-o", "old.wav"), 0);
    ck_assert(span_equal(scratch_read_bytes("old.wav"), scratch_read_bytes("now.wav")));
}
