/* `troupe log` and `troupe diff`, as a user runs them. */
#include "log/sample.h"
#include "support/program.h"
#include "support/test.h"

#include <jansson.h>

static void save(const char *name, struct sample *sample, size_t cut) {
    scratch_write_bytes(name, sample->log.data, sample->log.size - cut);
    sample_release(sample);
}

static void save_walk(const char *name, int64_t ticks, size_t cut) {
    struct sample sample;
    sample_walk(&sample, ticks);
    save(name, &sample, cut);
}

/* One member of each row of a JSON listing, with spaces between. */
static const char *column(struct process program, const char *name) {
    json_t *rows = json_loads(program.out, 0, NULL);
    REQUIRE(json_is_array(rows), "not an array: %.500s%s", program.out, program.err);
    const char *text = "";
    for (size_t i = 0; i < json_array_size(rows); i++) {
        char value[256] = "";
        json_dumpb(json_object_get(json_array_get(rows, i), name), value, sizeof value - 1,
                   JSON_ENCODE_ANY | JSON_COMPACT);
        text = scratch_printf("%s%s%s", text, i ? " " : "", value);
    }
    json_decref(rows);
    return text;
}

TEST(operations_are_listed_with_their_later_timing) {
    save_walk("a.trp", 40, 0);
    struct process run =
        TROUPE("log", "a.trp", "--entity", "ann", "--from", "1.9", "--to", "2.1", "--json");
    REQUIRE_EXIT(run, 0);
    ck_assert_str_eq(column(run, "op"), "20 21 22");
    ck_assert_str_eq(column(run, "start_ms"), "1925 2025 2125");
    ck_assert_str_eq(column(run, "lag_ms"), "25 25 25");
    run = TROUPE("log", "a.trp", "--kind", "place");
    REQUIRE_CONTAINS(run.out, "0:03.925");
    REQUIRE_CONTAINS(run.out, "at [39,0,0]");
    ck_assert_str_eq(column(TROUPE("log", "a.trp", "--kind", "route", "--json"), "op"), "");
}

TEST(a_fields_history_has_the_old_value_from_before_the_seek) {
    save_walk("a.trp", 40, 0);
    struct process run =
        TROUPE("log", "a.trp", "--field", "at", "--from", "1.9", "--to", "2", "--json");
    REQUIRE_EXIT(run, 0);
    ck_assert_str_eq(column(run, "old"), "[18,0,0] [19,0,0]");
    ck_assert_str_eq(column(run, "new"), "[19,0,0] [20,0,0]");
    ck_assert_str_eq(column(run, "op"), "20 21");
}

TEST(a_cut_log_lists_what_it_has_and_says_that_it_is_cut) {
    save_walk("a.trp", 3, 1);
    struct process run = TROUPE("log", "a.trp", "--json");
    REQUIRE_EXIT(run, 3);
    ck_assert_str_eq(column(run, "op"), "1 2 3");
    run = TROUPE("log", "a.trp", "--changes", "--to", "0");
    REQUIRE_EXIT(run, 3);
}

static const char *const mistakes[][3] = {
    {"--entity", "anne", "did you mean \"ann\""},
    {"--kind", "rout", "did you mean \"route\""},
    {"--field", "route.point", "did you mean \"route.points\""},
    {"--field", "vars.mood", "no variable \"mood\""},
    {"--cues", "--inputs", "--cues"},
    {"--from=2", "--to=1", "before"},
};

TEST_EACH(a_mistake_is_wrong_usage_with_the_way_out, COUNT_OF(mistakes)) {
    save_walk("a.trp", 3, 0);
    struct process run = TROUPE("log", "a.trp", mistakes[index][0], mistakes[index][1]);
    REQUIRE_EXIT(run, 2);
    REQUIRE_CONTAINS(run.err, mistakes[index][2]);
    ck_assert_str_eq(run.out, "");
}

/* Ann is told to wave at tick 1, and waits for step `next` at tick 5. */
static void save_wave(const char *name, uint64_t seed, int64_t next, int64_t start_us) {
    struct sample sample;
    struct header header = SAMPLE_HEADER;
    header.seed = seed;
    sample_begin(&sample, header, NULL, (struct span){0});
    sample_put_cell(&sample.pending, RECORD_CHANGE, (struct change){.entity = "ann"}, 0, NULL,
                    NULL);
    record_put(
        &sample.pending, RECORD_INPUT,
        &(struct input){ORIGIN_SCRIPT, "do", "{\"do\":\"wave\",\"with\":[\"ann\"]}", NULL, 7});
    sample_mark(&sample, 1, seed);
    record_put(&sample.pending, RECORD_TIMING,
               &(struct timing){.op = 1, .start_us = SOME_INT(start_us)});
    record_put(&sample.pending, RECORD_CUE, &(struct cue){.kind = CUE_UI, .ui = "\x1b[2J\xc2\x9b"});
    record_put(&sample.pending, RECORD_CUE, &(struct cue){.kind = CUE_REMOVE, .actor = "ann"});
    sample_put_cell(&sample.pending, RECORD_CHANGE,
                    (struct change){.table = TABLE_WAITS, .entity = "ann", .id = 7},
                    FIELD_WAIT_NEXT, &type_int, &next);
    sample_mark(&sample, 5, seed + (uint64_t)next);
    sample_end(&sample, 8);
    save(name, &sample, 0);
}

TEST(inputs_cues_and_untraced_fields_are_listed_when_asked_for) {
    save_wave("a.trp", 1, 2, 0);
    ck_assert_str_eq(column(TROUPE("log", "a.trp", "--inputs", "--entity=ann", "--json"), "line"),
                     "7");
    ck_assert_str_eq(column(TROUPE("log", "a.trp", "--cues", "--entity=ann", "--json"), "seq"),
                     "2");
    ck_assert_str_eq(column(TROUPE("log", "a.trp", "--changes", "--json"), "field"), "\"exists\"");
    const char *const names[] = {"wait", "wait.next", "wait[7]", "wait[7.0].next", "wait[7].next"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        ck_assert_str_eq(column(TROUPE("log", "a.trp", "--field", names[i], "--json"), "new"), "2");
    ck_assert_str_eq(column(TROUPE("log", "a.trp", "--field", "wait[8]", "--json"), "new"), "");
}

TEST(no_listing_lets_a_recording_drive_the_terminal) {
    save_wave("a.trp", 1, 2, 0);
    const char *const options[][2] = {{"--cues", "--to=9"}, {"--cues", "--json"}, {"--records"}};
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        struct process run = TROUPE("log", "a.trp", options[i][0], options[i][1]);
        REQUIRE_CONTAINS(run.out, "[2J");
        ck_assert(!strpbrk(run.out, "\x1b\x9b"));
    }
}

TEST(every_record_is_a_line_of_json) {
    save_wave("a.trp", 1, 2, 0);
    struct process run = TROUPE("log", "a.trp", "--records");
    REQUIRE_EXIT(run, 0);
    for (const char *line = run.out; *line; line = strchr(line, '\n') + 1) {
        json_t *record = json_loadb(line, strcspn(line, "\n"), JSON_REJECT_DUPLICATES, NULL);
        REQUIRE(json_is_object(json_object_get(record, "value")), "%.200s", line);
        json_decref(record);
    }
    REQUIRE_CONTAINS(run.out, "\"id\":7,\"cells\":{\"next\":2}}}\n");
    REQUIRE_CONTAINS(run.out, "{\"record\":\"end\",\"tick\":8,\"value\":{\"ticks\":8}}\n");
}

TEST(diff_names_the_first_difference_and_its_lead_up) {
    save_wave("a.trp", 1, 2, 0);
    save_wave("b.trp", 1, 3, 0);
    struct process run = TROUPE("diff", "a.trp", "b.trp");
    REQUIRE_EXIT(run, 1);
    REQUIRE_CONTAINS(run.out, "tick 5 (0:00.500)");
    REQUIRE_CONTAINS(run.out, "wait[7.0].next");
    REQUIRE_CONTAINS(run.out, "[\"ann\"]}  (line 7)");
    run = TROUPE("diff", "a.trp", "b.trp", "--json", "-o", "diff.json");
    json_t *json = json_loads(scratch_read("diff.json"), 0, NULL);
    int values[3] = {0};
    ck_assert(!json_unpack(json, "{s{si si si}}", "divergence", "tick", &values[0], "recorded",
                           &values[1], "replayed", &values[2]));
    ck_assert(run.status == 1 && values[0] == 5 && values[1] == 2 && values[2] == 3);
    json_decref(json);
}

TEST(diff_passes_when_only_seed_and_drift_differ) {
    save_wave("a.trp", 1, 2, 0);
    save_wave("b.trp", 9, 2, 500);
    struct process run = TROUPE("diff", "a.trp", "b.trp");
    REQUIRE_EXIT(run, 0);
    ck_assert_str_eq(run.out,
                     "The same decisions in all 8 ticks.\nThey differ only in: seed, drift.\n");
}

TEST(diff_tells_a_shorter_session_from_a_cut_log) {
    save_walk("long.trp", 40, 0);
    save_walk("short.trp", 25, 0);
    save_walk("cut.trp", 40, 400);
    struct process run = TROUPE("diff", "long.trp", "short.trp");
    REQUIRE_EXIT(run, 1);
    REQUIRE_CONTAINS(run.out, "tick 25 ");
    run = TROUPE("diff", "long.trp", "cut.trp");
    REQUIRE_EXIT(run, 3);
    REQUIRE_CONTAINS(run.out, "that both have");
    run = TROUPE("diff", "long.trp", "long.trp");
    REQUIRE_EXIT(run, 0);
}
