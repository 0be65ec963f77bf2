/* The commands that read recordings, on a session whose content changes part-way. */
#include "apps/recorded/loads.h"
#include "log/log.h"

#define WAVES(top, length)                                                                         \
    top "troupe: 1\nduration: 12\nclips: {wave: {length: " length "}}\nactors: {ann: {}}\n"        \
        "script:\n  - {at: 1, play: {ann: wave}}\n  - {at: 8, play: {ann: wave}}\n"

/* The second wave moves from line 7 to line 9. */
static void reload_longer_waves(void) {
    record_session("parent", WAVES("", "1"));
    reload_session("1", "5", WAVES("# One.\n# Two.\n", "3"));
}

TEST(why_quotes_each_line_from_the_files_of_its_time) {
    reload_longer_waves();
    REQUIRE_CONTAINS(SAYS("why", "2", "--op", "1"), "s.yaml:6: - {at: 1,");
    REQUIRE_CONTAINS(SAYS("why", "2", "--op", "2"), "edited.yaml:9, as reloaded at 5 s: - {at: 8,");
    REQUIRE_CONTAINS(SAYS("why", "2", "--op", "2", "--json"), "\"reloaded_ms\": 5000");
}

TEST(log_follows_lines_into_a_file_that_a_reload_includes) {
    record_session("parent", WAVES("", "1"));
    scratch_write("more.yaml", "\nscript: [{at: 9, play: {ann: wave}}]\n");
    reload_session("1", "5", WAVES("include: [more.yaml]\n", "1"));
    const char *inputs = SAYS("log", "2", "--inputs", "--json");
    REQUIRE_CONTAINS(inputs, "\"reload\":\"edited.yaml\"");
    REQUIRE_CONTAINS(inputs, "\"file\": \"s.yaml\", \"line\": 6");
    REQUIRE_CONTAINS(SAYS("log", "2", "--inputs", "--from", "9", "--json"),
                     "\"file\": \"more.yaml\", \"line\": 2");
    REQUIRE_CONTAINS(SAYS("log", "2", "--from", "9", "--json"),
                     "\"file\": \"more.yaml\", \"line\": 2");
}

TEST(a_reload_is_a_lead_of_a_difference) {
    reload_longer_waves();
    struct process diff = TROUPE("diff", "1", "2", DB);
    REQUIRE_EXIT(diff, 1);
    REQUIRE_CONTAINS(diff.out, "First difference at tick 240");
    REQUIRE_CONTAINS(diff.out, "tick 150  client {\"reload\":\"edited.yaml\"");
    REQUIRE_CONTAINS(diff.out, "(line 7)  (A only)");
    REQUIRE_CONTAINS(diff.out, "(line 9)  (B only)");
}

TEST(a_load_after_a_reload_has_its_parent_s_content) {
    reload_longer_waves();
    load_session("2", 210, "12");
    ck_assert_str_eq(SAYS("diff", "2", "3"),
                     "The same decisions in the 150 ticks that both have, from 210 to 359.\n");
}

#define CHORES(cast, steps)                                                                        \
    "troupe: 1\nduration: 12\nclips: {sweep: {length: 4}}\nactors: {ann: {}" cast "}\n"            \
    "interactions: {chores: {roles: [self], steps: [{play: {self: sweep}}" steps "]}}\n"           \
    "script: [{do: chores, with: {self: ann}}]\n"

TEST(what_a_reload_did_is_listed_and_explained) {
    record_session("parent", CHORES("", ", {play: {self: sweep}}"));
    reload_session("1", "5", CHORES(", cleo: {}", ""));
    const char *csv =
        SAYS("sql", "SELECT 'x' || text FROM adjustments WHERE interaction = 1", "--json");
    const char *reason = strstr(csv, ": \"x");
    ck_assert_ptr_nonnull(reason);
    reason = scratch_printf("%.*s", (int)strcspn(reason + 4, "\""), reason + 4);
    const char *stopped = scratch_printf("the reload of edited.yaml at 5 s: %s", reason);
    REQUIRE_CONTAINS(SAYS("why", "2", "--interaction", "1"), stopped);
    REQUIRE_CONTAINS(SAYS("why", "2", "--entity", "cleo", "--at", "6"),
                     "the reload of edited.yaml");
    REQUIRE_CONTAINS(SAYS("why", "2"), "Nothing went wrong");
    REQUIRE_CONTAINS(SAYS("log", "2"), reason);
    const char *notices = SAYS("log", "2", "--notices", "--entity", "cleo");
    REQUIRE_CONTAINS(notices, "edited.yaml");
    REQUIRE_CONTAINS(notices, "cleo");
    ck_assert_ptr_null(strstr(notices, reason));
    ck_assert_ptr_null(strstr(SAYS("log", "2", "--json"), "reload"));
}

#define HUNGRY(above)                                                                              \
    "troupe: 1\nduration: 12\nactors: {ann: {vars: {hunger: 7}, needs: {hunger: {above: " above    \
    "}}}}\n"

TEST(needs_are_judged_by_the_content_in_force) {
    record_session("parent", HUNGRY("9"));
    reload_session("1", "5", HUNGRY("3"));
    REQUIRE_CONTAINS(SAYS("why", "2", "--entity", "ann", "--tick", "149"),
                     "is not past its `above` of 9");
    REQUIRE_CONTAINS(SAYS("why", "2", "--entity", "ann", "--tick", "150"),
                     "is past its `above` of 3");
}

TEST(the_queue_is_played_under_the_content_in_force) {
#define LATE(catch_up)                                                                             \
    "troupe: 1\nduration: 20\nactors: {ann: {speed: 1}}\ncatch_up: " catch_up "\n"                 \
    "script: [{at: 2, route: ann, to: [10, 0]}, {at: 2, route: ann, to: [10, 5]}, {at: 12.5, "     \
    "dump: now}]\n"                                                                                \
    "stalls: [{at: 2, for: 0.9}]\n"
    record_session("parent", LATE("false"));
    reload_session("1", "1", LATE("true"));
    const char *played[2];
    for (int i = 0; i < 2; i++) {
        const char *dumps = SAYS("queue", i ? "2" : "1");
        played[i] = strstr(SAYS("queue", i ? "2" : "1", "--at", "12.5"), ": ");
        REQUIRE_CONTAINS(strstr(dumps, "at 0:12.500"), played[i]);
    }
    ck_assert_str_ne(played[0], played[1]);
}

TEST(the_queue_played_from_a_checkpoint_is_the_one_that_was_dumped) {
#define LONG_DANCE                                                                                 \
    DANCE("4000", "{play: {self: spin}}")                                                          \
    "tick_rate: 5\nstalls: [{at: 3980, for: 7, thread: render}]\nscript: [{at: 3991, dump: "       \
    "late}]\n"
    record_session("parent", LONG_DANCE);
    reload_session("1", "5", "# Edited.\n" LONG_DANCE);
    SAYS("export", "2", "long.trp");
    struct log_reader *reader = NULL;
    struct bytes state = {0};
    struct error error;
    int64_t ticks = 0;
    REQUIRE_OK(log_reader_open_file(scratch_path("long.trp"), &reader, &error), error);
    REQUIRE_OK(log_reader_seek_checkpoint(reader, INT64_C(3991) * 5, &ticks, &state, &error),
               error);
    ck_assert_int_gt(ticks, 0);
    bytes_release(&state);
    log_reader_destroy(reader);
    const char *played = strstr(SAYS("queue", "2", "--at", "3991"), ": ");
    REQUIRE_CONTAINS(played, "barrier");
    REQUIRE_CONTAINS(strstr(SAYS("queue", "2"), "(late)"), played);
}

TEST(a_skipped_error_is_a_finding_and_a_notice) {
    scratch_write("r.lua", "function on_done(name, outcome, actor)\n  error('no broom')\nend\n");
    record_session("broken", DANCE("5", "{play: {self: spin}}") "rules: r.lua\non_error: skip\n");
    const char *why = SAYS("why", "1");
    REQUIRE_CONTAINS(why, "the hook on_done failed 4 times and was skipped");
    REQUIRE_CONTAINS(why, "first at 2 s, for ann");
    REQUIRE_CONTAINS(why, "r.lua:2: error('no broom')");
    REQUIRE_CONTAINS(SAYS("why", "1", "--op", "4"), "r.lua:2: error('no broom')");
    REQUIRE_CONTAINS(SAYS("log", "1", "--notices", "--entity", "bob"), "r.lua:2: no broom");
}
