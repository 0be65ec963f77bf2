/* troupe view, through the program: the page's data against SQL and against sums done by hand. */
#include "apps/recorded/loads.h"
#include "apps/viewer/page.h"
#include "runtime/older.h"

#include <jansson.h>
#include <stdlib.h>
#include <zlib.h>

#define VIEW(...) TROUPE("view", __VA_ARGS__, DB, "-o", "page.html")

static json_t *read_sheets(void) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    static uint8_t text[1 << 20];
    const char *at = strstr(scratch_read("page.html"), "id=\"recording\">");
    REQUIRE(at, "the page has no data");
    struct bytes packed = {0};
    uint32_t bits = 0;
    unsigned held = 0;
    for (at = strchr(at, '>') + 1; *at && strchr(digits, *at); at++) {
        bits = (bits & 0xffff) << 6 | (uint32_t)(strchr(digits, *at) - digits);
        held += 6;
        if (held >= 8) {
            held -= 8;
            bytes_append(&packed, &(uint8_t){(uint8_t)(bits >> held)}, 1);
        }
    }
    uLongf size = sizeof text;
    ck_assert_int_eq(uncompress(text, &size, packed.data, packed.size), Z_OK);
    bytes_release(&packed);
    json_t *sheets = json_loadb((const char *)text, size, 0, NULL);
    REQUIRE(sheets, "the data is not JSON");
    return sheets;
}

static const char *column(const char *sheet, const char *name) {
    json_t *sheets = read_sheets();
    char *text = json_dumps(json_object_get(json_object_get(sheets, sheet), name), JSON_COMPACT);
    REQUIRE(text, "there is no %s.%s", sheet, name);
    const char *kept = scratch_printf("%s", text);
    free(text);
    json_decref(sheets);
    return kept;
}

static void require_as_in_sql(const char *sheet, const char *name, const char *rows) {
    struct process sql = TROUPE(
        "sql", scratch_printf("SELECT json_group_array(x) AS \"-\" FROM (%s)", rows), DB, "--json");
    REQUIRE_EXIT(sql, 0);
    json_t *result = json_loads(sql.out, 0, NULL);
    const char *expected = json_string_value(json_object_get(json_array_get(result, 0), "-"));
    REQUIRE(expected && strlen(expected) > 2, "no rows: %s", sql.out);
    ck_assert_str_eq(column(sheet, name), expected);
    json_decref(result);
}

static const char walks[] = "troupe: 1\nduration: 20\n"
                            "actors: {ann: {at: [0, 0], speed: 1}, bob: {at: [5, 5], speed: 1}}\n"
                            "script:\n"
                            "  - {at: 1, route: ann, to: [2, 0]}\n"
                            "  - {at: 1, route: bob, to: [5, 15]}\n"
                            "  - {at: 15, route: ann, to: [2, 3]}\n";

TEST(the_operations_and_episodes_are_those_of_sql) {
    record_session("wrong", DANCE("8", WRONG_CHANNEL));
    struct process view = VIEW("last");
    REQUIRE_EXIT(view, 0);
    require_as_in_sql("ops", "actor", "SELECT actor AS x FROM ops ORDER BY op");
    require_as_in_sql("ops", "blocker", "SELECT blocker AS x FROM ops ORDER BY op");
    require_as_in_sql("ops", "lag",
                      "SELECT CAST(round(lag_ms * 1000) AS INT) AS x FROM ops ORDER BY op");
    require_as_in_sql("channels", "object", "SELECT object AS x FROM op_channels");
    require_as_in_sql("episodes", "actor", "SELECT actor AS x FROM drift_episodes");
    REQUIRE_CONTAINS(column("findings", "blocked_on"), "jukebox");
    REQUIRE_CONTAINS(column("lines", "text"), "also_blocks");
}

TEST(the_queue_has_each_barrier_and_each_wait) {
    record_session("wrong", DANCE("1", WRONG_CHANNEL));
    struct process view = VIEW("last");
    REQUIRE_EXIT(view, 0);
    /* Ann holds herself and the jukebox, and Bob's operation waits. */
    const char *objects = column("stays", "object");
    REQUIRE_CONTAINS(objects, "\"ann\"");
    REQUIRE_CONTAINS(objects, "\"jukebox\"");
    REQUIRE_CONTAINS(objects, "null]");
}

TEST(a_part_begins_with_the_state_at_its_start) {
    record_session("walks", walks);
    struct process view = VIEW("last", "--from", "6", "--to", "8");
    REQUIRE_EXIT(view, 0);
    /* Ann has arrived, and Bob is on his way. */
    ck_assert_str_eq(column("ops", "actor"), "[\"bob\"]");
    ck_assert_str_eq(column("shown", "x"), "[2000,0]");
    ck_assert_str_eq(column("decided", "x"), "[2000,0]");
    ck_assert_str_eq(column("decided", "lasts"), "[0,10000000]");
    REQUIRE_CONTAINS(column("notices", "text"), "from 6 s to 8 s");
}

TEST(a_loaded_session_begins_with_the_world_at_its_load) {
    record_session("walks", walks);
    load_session("1", 180, "20");
    struct process view = VIEW("last");
    REQUIRE_EXIT(view, 0);
    ck_assert_str_eq(column("span", "from"), "[6000000]");
    /* Ann has arrived, and Bob is on his way, with a barrier for a route that the page lacks. */
    REQUIRE_CONTAINS(column("shown", "x"), "[2000,");
    REQUIRE_CONTAINS(column("decided", "lasts"), "10000000");
    REQUIRE_CONTAINS(column("stays", "object"), "[\"bob\",");
    REQUIRE_CONTAINS(column("notices", "text"), "loaded at 6 s");
}

#define SHOUTS(row, top)                                                                           \
    top "troupe: 1\nduration: 10\n" ROOMS(                                                         \
        row) "sounds: {shout: {noise: 30}}\n"                                                      \
             "actors: {ann: {at: [2.5, 3.5]}, bob: {at: [6.5, 3.5]}}\n"                            \
             "script: [{at: 1, sound: shout, from: ann}, {at: 8, sound: shout, from: ann}]\n"

TEST(a_reload_changes_the_plan_and_the_lines) {
    record_session("rooms", SHOUTS("#...#...#", ""));
    reload_session("1", "3", SHOUTS("#...#...#", "\n"));
    reload_session("2", "5", SHOUTS("#.......#", "\n\n"));
    struct process view = VIEW("last");
    REQUIRE_EXIT(view, 0);
    ck_assert_str_eq(column("storeys", "from"), "[0,5000000]");
    ck_assert_str_eq(column("lines", "line"), "[12,14]");
    ck_assert_str_eq(column("lines", "reloaded"), "[null,5000000]");
    /* The first way goes through the door, and the second straight through the new gap. */
    ck_assert_str_eq(column("listeners", "+path"), "[1,1]");
    view = VIEW("last", "--from", "6");
    REQUIRE_EXIT(view, 0);
    ck_assert_str_eq(column("storeys", "from"), "[5000000]");
}

TEST(a_noise_is_drawn_round_a_solid_that_stood_at_the_time) {
    record_session("screen",
                   "troupe: 1\nsounds: {shout: {noise: 30}}\n"
                   "actors: {ann: {at: [0, 0]}, bob: {at: [4, 0]}}\n"
                   "objects: {wall: {count: 0, solid: {size: [0.2, 9, 2], blocks: [sound]}}}\n"
                   "script: [{at: 1, spawn: w, like: wall, to: [2, 0.5]},\n"
                   "         {at: 2, sound: shout, from: ann}, {at: 3, remove: w}]\n");
    struct process view = VIEW("last");
    REQUIRE_EXIT(view, 0);
    ck_assert_str_eq(column("paths", "+end"), "[4]");
}

TEST(entities_may_be_repeated) {
    record_session("walks", walks);
    struct process view = VIEW("last", "--entity", "ann");
    REQUIRE_EXIT(view, 0);
    ck_assert_str_eq(column("entities", "name"), "[\"ann\"]");
    ck_assert_str_eq(column("ops", "actor"), "[\"ann\",\"ann\"]");
    view = VIEW("last", "--entity", "ann", "--entity", "bob");
    REQUIRE_EXIT(view, 0);
    ck_assert_str_eq(column("entities", "name"), "[\"ann\",\"bob\"]");
}

TEST(a_solid_has_its_footprint) {
    record_session("box",
                   "troupe: 1\nactors: {ann: {}}\nscript: [{wait: ann, for: 1}]\n"
                   "objects: {box: {at: [5, 5], solid: {size: [2, 1, 1], at: [1, 0, 0]}}}\n");
    REQUIRE_EXIT(VIEW("last"), 0);
    REQUIRE_CONTAINS(column("entities", "footprint"),
                     "[[0,0,-0.5],[2,0,-0.5],[2,0,0.5],[0,0,0.5]]");
}

TEST(an_entity_brings_whoever_held_it_up) {
    record_session("wrong", DANCE("8", WRONG_CHANNEL));
    struct process view = VIEW("last", "--entity", "bob");
    REQUIRE_EXIT(view, 0);
    REQUIRE_CONTAINS(column("entities", "name"), "\"ann\"");
}

TEST_EACH(bad_options_write_nothing, 4) {
    static const char *const cases[][5] = {
        {"--from", "5", "--to", "4", "--to must be later"},
        {"--from", "25", "--to", "30", "ends at 20 s"},
        {"--entity", "ann", "--entity", "bobb", "did you mean `bob`"},
        {"--from", "soon", "--to", "4", "soon"},
    };
    const char *const *words = cases[index];
    record_session("walks", walks);
    struct process view = VIEW("last", words[0], words[1], words[2], words[3]);
    REQUIRE_EXIT(view, 2);
    REQUIRE_CONTAINS(view.err, words[4]);
    REQUIRE(!scratch_exists("page.html"), "a page was written");
}

TEST(too_many_operations_are_refused_with_a_way_out) {
    struct error error;
    REQUIRE_OK(page_check_size("big.trp", 500000, &error), error);
    ck_assert_int_eq(page_check_size("big.trp", 500001, &error), STATUS_BAD_INPUT);
    REQUIRE_CONTAINS(error.message, "--from TIME, --to TIME or --entity NAME");
}

TEST(users_text_never_becomes_markup) {
    static const char hostile[] = "</script><img src=x><!--scripts-->";
    const char *scenario =
        scratch_write("<i>.yaml", scratch_printf("%s  - {ui: \"%s\"}\n", walks, hostile));
    struct process run = TROUPE("run", scenario, "--label", hostile, DB);
    REQUIRE_EXIT(run, 0);
    struct process view = VIEW("last");
    REQUIRE_EXIT(view, 0);
    const char *page = scratch_read("page.html");
    REQUIRE(!strstr(page, "<img") && !strstr(page, "<i>"), "text became markup");
    REQUIRE_CONTAINS(page, "default-src 'none'");
    REQUIRE_CONTAINS(column("about", "label"), hostile);
    REQUIRE_CONTAINS(column("payloads", "detail"), hostile);
}

TEST(a_truncated_log_shows_what_it_has_and_says_so) {
    struct process run =
        TROUPE("run", scratch_write("s.yaml", DANCE("400", WRONG_CHANNEL)), "--log", "s.trp", DB);
    REQUIRE_EXIT(run, 0);
    struct span log = scratch_read_bytes("s.trp");
    scratch_write_bytes("cut.trp", log.data, log.size * 3 / 4);
    struct process view = VIEW("cut.trp");
    REQUIRE_EXIT(view, 3);
    REQUIRE_CONTAINS(column("notices", "text"), "truncated");
    REQUIRE_CONTAINS(column("ops", "actor"), "\"ann\"");
}

TEST(an_edited_scenario_gives_a_log_its_divergence) {
    static const char lamp[] = "troupe: 1\nduration: 2\nobjects: {lamp: {}}\n"
                               "script: [{at: 1, set: lamp, vars: {lit: ";
    struct process run = TROUPE("run", scratch_write("s.yaml", scratch_printf("%s1}}]\n", lamp)),
                                "--log", "s.trp", DB);
    REQUIRE_EXIT(run, 0);
    scratch_write("edited.yaml", scratch_printf("%s2}}]\n", lamp));
    struct process view = VIEW("s.trp", "--scenario", "edited.yaml");
    REQUIRE_EXIT(view, 0);
    REQUIRE_CONTAINS(column("divergences", "tick"), "[30");
    REQUIRE_CONTAINS(column("divergences", "field"), "vars.lit");
    REQUIRE_CONTAINS(column("findings", "kind"), "divergence");
}

TEST(a_page_says_that_a_recording_is_outdated) {
    older_record(
        "old.trp", older_scenario(older_mesh()),
        (struct older){OLDER_PATHS, .before = "to: [2, 5]", .after = "to: [2, 6]", .late_op = 2});
    REQUIRE_EXIT(VIEW("old.trp", "--replay"), 0);
    REQUIRE_CONTAINS(column("notices", "text"), "outdated. Its replay first differs at tick 30");
    REQUIRE_CONTAINS(column("notices", "text"), "From 1 s the queue is an estimate");
    ck_assert_str_eq(column("divergences", "tick"), "[]");
}

TEST(a_wall_goes_when_its_demolition_is_shown) {
    record_session("late", "troupe: 1\nduration: 8\nlevel: {text: \"..#..\"}\n"
                           "script: [{at: 2, demolish: [2.5, 0.5]}]\n"
                           "stalls: [{at: 1, for: 3}]\n");
    struct process view = VIEW("last");
    REQUIRE_EXIT(view, 0);
    ck_assert_str_eq(column("demolitions", "at"), "[4000000]");
}
