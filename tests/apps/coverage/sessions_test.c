/* Coverage of sessions that are restored, loaded, forked, reloaded or cut short. The reference is a
 * session that ran straight through. */
#include "runtime/sessions.h"

#define SUMS(where)                                                                                \
    sessions_sql("SELECT file, line, col, name, sum(hits), sum(failures) FROM coverage "           \
                 "WHERE " where " GROUP BY 1, 2, 3, 4")

static const char story[] =
    "troupe: 1\n"
    "duration: 400\n"
    "rules: r.lua\n"
    "clips: {lift: {length: 2, events: {grab: 1.5}}}\n"
    "actors: {ann: {count: 12, does: work, vars: {n: 0}}}\n"
    "interactions:\n"
    "  work:\n"
    "    roles: [me]\n"
    "    steps:\n"
    "      - repeat: 3\n"
    "        steps: [{play: {me: lift}, events: {grab: [{set: me, add: {n: 1}}, {ui: up}]}}]\n"
    "      - {ui: rich, if: {var: me.n, above: 40}}\n"
    "script: [{at: 1, repeat: 300, steps: [{wait: post, for: 1}]}]\n"
    "objects: {post: {}}\n";

static const char rules[] = "function on_done(name, _, actor)\n"
                            "  if name == 'work' and actor.vars.n == 9 then\n"
                            "    command{ui = 'nine'}\n"
                            "  end\n"
                            "end\n";

static void succeed(struct process program) {
    REQUIRE_EXIT(program, 0);
}

static void record_story(void) {
    scratch_write("r.lua", rules);
    scratch_write("s.yaml", story);
    succeed(TROUPE("run", "s.yaml", "--log", "whole.trp"));
}

static const char *counts_of(const struct content *content, struct session_def def) {
    struct coverage_counts counts = {0};
    struct coverage_counts copy = {0};
    struct bytes text = {0};
    def.coverage = &counts;
    struct bytes log = sessions_record(content, def);
    coverage_counts_put(&counts, &text);
    ck_assert(coverage_counts_add_text(&copy, bytes_text(&text)));
    ck_assert_uint_eq(copy.count, counts.count);
    ck_assert_mem_eq(copy.items + 1, counts.items + 1, (counts.count - 1) * sizeof *copy.items);
    const char *result = scratch_printf("%s", bytes_text(&text));
    bytes_release(&log);
    bytes_release(&text);
    coverage_counts_release(&counts);
    coverage_counts_release(&copy);
    return result;
}

TEST(neither_threads_nor_restores_change_a_count) {
    struct content *content = sessions_compile(busy_scenario);
    const char *plain = counts_of(content, (struct session_def){.mode = SESSION_SINGLE});
    ck_assert_str_eq(counts_of(content, (struct session_def){.mode = SESSION_THREADED}), plain);
    ck_assert_str_eq(
        counts_of(content, (struct session_def){.mode = SESSION_SINGLE, .restore_every = 1}),
        plain);
    content_destroy(content);
}

TEST(the_steps_that_ran_are_those_that_made_operations) {
    record_story();
    ck_assert_str_eq(sessions_sql("SELECT hits FROM coverage WHERE name = 'play'"),
                     sessions_sql("SELECT count(*) FROM clips"));
    ck_assert_str_eq(
        sessions_sql("SELECT hits FROM coverage WHERE name = 'set'"),
        sessions_sql("SELECT count(*) FROM ops WHERE kind = 'vars' AND line AND sim_ms < 400000"));
    ck_assert_str_eq(sessions_sql("SELECT hits FROM coverage WHERE kind = 'interaction'"),
                     sessions_sql("SELECT count(start_ms) FROM interactions WHERE name = 'work'"));
}

TEST(a_session_and_its_continuation_add_up_to_the_whole) {
    record_story();
    succeed(TROUPE("run", "s.yaml", "--duration", "21"));
    succeed(TROUPE("save", "2", "-o", "mid.sav"));
    succeed(TROUPE("run", "--load", "mid.sav", "--duration", "400"));
    ck_assert_str_eq(SUMS("session IN (2, 3)"), SUMS("session = 1"));
    ck_assert_str_ne(SUMS("session = 3"), SUMS("session = 1"));
}

TEST_EACH(a_fork_has_the_coverage_of_the_past_that_it_copies, 2) {
    record_story();
    struct log_reader *reader = NULL;
    struct bytes state = {0};
    struct error error;
    int64_t ticks = 0;
    REQUIRE_OK(log_reader_open_file(scratch_path("whole.trp"), &reader, &error), error);
    REQUIRE_OK(log_reader_seek_checkpoint(reader, 11000, &ticks, &state, &error), error);
    ck_assert_int_gt(ticks, 100); /* so one fork starts from a checkpoint, and one does not */
    log_reader_destroy(reader);
    bytes_release(&state);
    succeed(TROUPE("fork", "1", "--tick", index ? "11000" : "100"));
    ck_assert_str_eq(SUMS("session = 2"), SUMS("session = 1"));
}

TEST(a_reload_keeps_versions_apart_and_adds_up_what_is_unchanged) {
    record_story();
    scratch_write("r.lua", scratch_printf("-- one line further down\n%s", rules));
    succeed(TROUPE("fork", "1", "--at", "200", "--scenario", "s.yaml"));
    ck_assert_str_eq(SUMS("session = 2 AND file = 's.yaml' AND name IN ('play', 'work', 'does')"),
                     SUMS("session = 1 AND file = 's.yaml' AND name IN ('play', 'work', 'does')"));
    ck_assert_str_eq(sessions_sql("SELECT count(*) FROM coverage_counts WHERE session = 2"), "3");
    ck_assert_str_eq(sessions_sql("SELECT line, hits FROM coverage WHERE session = 2 AND "
                                  "kind = 'line' AND hits < 99 ORDER BY line"),
                     "3,12\n4,0");
    json_t *report = sessions_json(TROUPE("coverage", "2", "--json"));
    ck_assert_uint_eq(json_array_size(sessions_at(report, "files")), 3);
    ck_assert(json_is_true(sessions_at(report, "files/0/current")));
    ck_assert_int_eq((int)NUMBER_AT(report, "files/0/lines/ran"), 1);
    ck_assert(json_is_false(sessions_at(report, "files/1/current")));
    ck_assert_int_eq((int)NUMBER_AT(report, "files/1/lines/ran"), 2);
    ck_assert_int_eq((int)NUMBER_AT(report, "coverage/lines/total"), 2);
    ck_assert_int_eq((int)NUMBER_AT(report, "files/2/sessions"), 1);
}

static void drop_coverage(void *context, int64_t tick, const struct record *record,
                          struct bytes *out) {
    (void)context, (void)tick;
    if (record->kind != RECORD_COVERAGE)
        bytes_append(out, record->whole.data, record->whole.size);
}

TEST(a_log_without_coverage_is_replayed) {
    record_story();
    struct span whole = scratch_read_bytes("whole.trp");
    struct bytes older = sessions_rewrite(
        &(struct bytes){(uint8_t *)whole.data, whole.size, whole.size, false}, drop_coverage, NULL);
    scratch_write_bytes("older.trp", older.data, older.size);
    bytes_release(&older);
    json_t *replayed = sessions_json(TROUPE("coverage", "older.trp", "--json"));
    json_t *recorded = sessions_json(TROUPE("coverage", "whole.trp", "--json"));
    ck_assert_int_eq((int)NUMBER_AT(replayed, "replayed"), 1);
    ck_assert_int_eq((int)NUMBER_AT(recorded, "replayed"), 0);
    for (int i = 0; i < 2; i++) {
        const char *path = scratch_printf("files/%d/sites", i);
        ck_assert(json_equal(sessions_at(replayed, path), sessions_at(recorded, path)));
    }
}

TEST(a_log_that_is_cut_short_counts_as_far_as_it_goes) {
    record_story();
    struct span whole = scratch_read_bytes("whole.trp");
    scratch_write_bytes("cut.trp", whole.data, whole.size * 3 / 4);
    struct process report = TROUPE("coverage", "cut.trp");
    REQUIRE_EXIT(report, 0);
    REQUIRE_CONTAINS(report.err, "cut.trp ends early");
    REQUIRE_CONTAINS(report.out, "the loop never reached its last lap\n");
    REQUIRE_CONTAINS(report.out, "1/1 interaction,");
}

TEST(sessions_share_their_sites_until_the_last_is_deleted) {
    scratch_write("s.yaml", "troupe: 1\nscript: [{ui: a}, {ui: b}]\n"
                            "expect: {all ran: SELECT count(*) = 2 AND min(hits) FROM coverage}\n");
    scratch_write("t.yaml", "troupe: 1\nscript: [{ui: c}]\n");
    succeed(program_shell("troupe run s.yaml; troupe run s.yaml; troupe run t.yaml"));
    ck_assert_str_eq(sessions_sql("SELECT count(*) FROM coverage_sites"), "3");
    REQUIRE_CONTAINS(
        TROUPE("sql", "SELECT 'n' || count(*) FROM coverage_sites", "--session", "3").out, "n1");
    succeed(TROUPE("delete", "1", "3"));
    ck_assert_str_eq(sessions_sql("SELECT count(*) FROM coverage_sites"), "2");
    succeed(TROUPE("delete", "2"));
    ck_assert_str_eq(sessions_sql("SELECT count(*) FROM coverage_sites"), "0");
}
