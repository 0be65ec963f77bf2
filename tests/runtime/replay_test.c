/* `troupe replay`: edits, many recordings, and damage. */
#include "runtime/sessions.h"

static const char kitchen[] = "troupe: 1\n"
                              "duration: 10\n"
                              "clips: {wave: {length: 1}}\n"
                              "objects: {cup: {at: [9, 9]}, plate: {at: [8, 8]}}\n"
                              "actors:\n"
                              "  ann: {at: [0, 0], speed: 1, vars: {mood: 0}}\n"
                              "  bob: {at: [5, 0], speed: 1}\n"
                              "interactions:\n"
                              "  greet:\n"
                              "    roles: [a]\n"
                              "    steps:\n"
                              "      - {route: a, to: [3, 0]}\n"
                              "      - {set: a, vars: {mood: 1}}\n"
                              "      - play: {a: wave}\n"
                              "script: [{at: 2, do: greet, with: {a: ann}}]\n";

static const char *edited(const char *before, const char *after) {
    const char *at = strstr(kitchen, before);
    ck_assert(at);
    return scratch_write("edited.yaml", scratch_printf("%.*s%s%s", (int)(at - kitchen), kitchen,
                                                       after, at + strlen(before)));
}

static void record_kitchen(void) {
    struct process run = TROUPE("run", scratch_write("kitchen.yaml", kitchen), "--log", "k.trp");
    REQUIRE_EXIT(run, 0);
}

static const struct {
    const char *before, *after;
} harmless[] = {
    {"troupe: 1\n", "# Every line moves down.\n\ntroupe: 1\n"},
    {"clips: {", "clips: {unused: {length: 3}, "},
    {"[5, 0], speed: 1", "[5.0, 0], speed: 9"},
    {"cup: {at: [9, 9]}, plate: {at: [8, 8]}", "plate: {at: [8, 8]}, cup: {at: [9, 9]}"},
    {"with: {a: ann}}", "with: {a: ann}}, {at: 4, dump: look}, {at: 99, remove: cup}"},
    {"duration: 10", "duration: 10\nframe_rate: 24\nseed: 5\nstalls: [{at: 2, for: 1}]"},
};

TEST_EACH(an_edit_that_changes_nothing_yet_passes, COUNT_OF(harmless)) {
    record_kitchen();
    struct process replay =
        TROUPE("replay", "1", "--scenario", edited(harmless[index].before, harmless[index].after));
    REQUIRE_EXIT(replay, 0);
    REQUIRE_CONTAINS(replay.out, "300 ticks");
}

static const struct {
    const char *before, *after, *stored;
} telling[] = {
    {"mood: 1", "mood: 2.5", "150,ann,vars.mood,1,2.5"},
    {"cup: {at: [9, 9]}", "cup: {at: [9, 7]}", "0,cup,at,\"[9,0,9]\",\"[9,0,7]\""},
    {"to: [3, 0]", "to: [0, 3]", "60,ann,route.points,\"[[0,0,0],[3,0,0]]\",\"[[0,0,0],[0,0,3]]\""},
    {"length: 1", "length: 2", "150,ann,wait[1.0].until_ms,6000,7000"},
    {"actors:\n", "actors:\n  aaron: {at: [1, 1]}\n", "0,aaron,exists,false,true"},
    {"duration: 10", "tick_rate: 60", "0,,tick_rate,30,60"},
};

TEST_EACH(an_edit_is_named_by_tick_entity_and_field_and_stored, COUNT_OF(telling)) {
    record_kitchen();
    struct process replay = TROUPE("replay", "1", "--json", "--scenario",
                                   edited(telling[index].before, telling[index].after));
    REQUIRE_EXIT(replay, 1);
    json_t *result = sessions_json(replay);
    ck_assert(json_is_false(sessions_at(result, "ok")));
    REQUIRE_CONTAINS(telling[index].stored, TEXT_AT(result, "divergence/field"));
    ck_assert_str_eq(
        sessions_sql("SELECT tick, entity, field, recorded, replayed FROM divergences LIMIT 1"),
        telling[index].stored);
    ck_assert_str_eq(sessions_sql("SELECT count(*) > 0 FROM desyncs WHERE kind = 'divergence'"),
                     "1");
}

TEST(the_report_shows_what_led_there) {
    record_kitchen();
    struct process replay = TROUPE("replay", "k.trp", "--scenario", edited("mood: 1", "mood: 2"));
    REQUIRE_EXIT(replay, 1);
    REQUIRE_CONTAINS(replay.out, "greet");
    REQUIRE_CONTAINS(replay.out, "route");
    ck_assert_str_eq(sessions_sql("SELECT count(*) FROM divergences"), "0");
}

TEST(a_folder_is_replayed_whole_and_reported_as_junit) {
    record_kitchen();
    struct span log = scratch_read_bytes("k.trp");
    scratch_write_bytes("logs/a <&\x01>.bin", log.data, log.size);
    scratch_write_bytes("logs/b.trp", log.data, log.size - 20);
    scratch_write("logs/README", "not a log");
    struct process replay = TROUPE("replay", "logs", "1", "--junit", "out.xml");
    REQUIRE_EXIT(replay, 3);
    REQUIRE_CONTAINS(replay.out, "2 the same, 0 diverged, 1 unreadable");
    const char *xml = scratch_read("out.xml");
    REQUIRE_CONTAINS(xml, "tests=\"3\" failures=\"0\" errors=\"1\"");
    REQUIRE_CONTAINS(xml, "name=\"logs/a &#60;&#38;\xef\xbf\xbd&#62;.bin\"/>");

    replay =
        TROUPE("replay", "logs", "--scenario", edited("mood: 1", "mood: 2"), "--junit", "out.xml");
    REQUIRE_EXIT(replay, 1);
    REQUIRE_CONTAINS(scratch_read("out.xml"), "<failure message=\"tick 150: ann vars.mood");
}

TEST(a_folder_with_no_log_does_not_pass) {
    scratch_write("logs/README", "not a log");
    struct process replay = TROUPE("replay", "logs");
    REQUIRE_EXIT(replay, 2);
}

TEST(a_cut_log_replays_further_the_more_of_it_there_is) {
    struct process run =
        TROUPE("run", scratch_write("busy.yaml", busy_scenario), "--log", "b.trp", "--no-db");
    REQUIRE_EXIT(run, 0);
    struct span log = scratch_read_bytes("b.trp");
    double last_ticks = -1;
    for (size_t tenths = 4; tenths <= 10; tenths += 2) {
        scratch_write_bytes("cut.trp", log.data, log.size * tenths / 10 - 1);
        struct process replay = TROUPE("replay", "cut.trp", "--json");
        REQUIRE_EXIT(replay, 3);
        json_t *result = sessions_json(replay);
        ck_assert(json_is_false(sessions_at(result, "ok")));
        ck_assert(json_is_null(sessions_at(result, "divergence")));
        ck_assert(NUMBER_AT(result, "ticks") > last_ticks);
        last_ticks = NUMBER_AT(result, "ticks");
    }
}

TEST(a_recorded_command_that_an_edit_breaks_is_named_with_its_tick) {
    scratch_write("in.jsonl", "{\"at\": 1, \"play\": {\"bob\": \"bow\"}}\n");
    REQUIRE_EXIT(
        TROUPE("run", edited("clips: {", "clips: {bow: {length: 1}, "), "--inputs", "in.jsonl"), 0);
    struct process replay =
        TROUPE("replay", "1", "--json", "--scenario", scratch_write("kitchen.yaml", kitchen));
    REQUIRE_EXIT(replay, 2);
    REQUIRE_CONTAINS(replay.err, "\"bow\"}} no longer fits");
    REQUIRE_CONTAINS(replay.err, "at tick 30");
    ck_assert_int_eq(json_integer_value(sessions_at(sessions_json(replay), "ticks")), 30);
}

/* Moves the first recap to after the second. With a context, drops it instead. */
static void reorder_scene(void *context, int64_t tick, const struct record *record,
                          struct bytes *out) {
    static struct span first;
    static int recaps;
    recaps = tick < 0 ? 0 : recaps + (record->kind == RECORD_RECAP);
    if (record->kind == RECORD_RECAP && recaps == 1) {
        first = record->whole;
        return;
    }
    bytes_append(out, record->whole.data, record->whole.size);
    if (record->kind == RECORD_RECAP && recaps == 2 && !context)
        bytes_append(out, first.data, first.size);
}

TEST_EACH(a_scene_needs_all_its_cues_but_in_any_order, 2) {
    struct content *content = sessions_compile(busy_scenario);
    struct bytes log = sessions_record(content, (struct session_def){0});
    struct bytes edited = sessions_rewrite(&log, reorder_scene, index ? &log : NULL);
    struct replay_result result = sessions_replay(&edited);
    ck_assert_int_eq(result.divergence != NULL, index);
    replay_release(&result);
    bytes_release(&edited);
    bytes_release(&log);
    content_destroy(content);
}
