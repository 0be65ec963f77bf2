/* Sessions that start from a snapshot, reloads, and recovering either after a crash. */
#include "log/sample.h"
#include "record/reload.h"
#include "store/tape.h"

#define DB "troupe.db"
#define PARENT "00000000000000000000000000000001"
#define RECOVERY_LOG DB "-live-00000000000000000000000000000002.log"

enum { FIRST_TICK = 100, EARLIER_OPS = 500 };

static void begin_loaded(struct tape *tape, const char *database) {
    tape->header.parent = PARENT;
    tape->header.first_tick = tape->header.fork_tick = FIRST_TICK;
    tape_begin(tape, database, 2);
    tape->ops = EARLIER_OPS;
}

/* All of the opening but its mark. Ann faces 90 degrees, and has been eating since 2 s. */
static void put_opening(struct tape *tape) {
    TAPE_PUT(tape, RECORD_KEYFRAME, keyframe, .tick = FIRST_TICK - 1, .rows = 2);
    sample_put_cell(&tape->records, RECORD_SAVED, (struct change){.entity = "ann"},
                    FIELD_ENTITY_FACING, &type_milli, &(int64_t){90000});
    sample_put_cell(&tape->records, RECORD_SAVED, (struct change){.table = TABLE_SESSION},
                    FIELD_SESSION_OPS, &type_int, &(int64_t){EARLIER_OPS});
    TAPE_PUT(tape, RECORD_INTERACTION, interaction_update, .id = 7, .name = "eat", .actor = "ann",
             .asked_us = 1000000, .start_us = SOME_INT(2000000));
    tape_append(tape);
}

static void commit(struct tape *tape) {
    struct error error;
    REQUIRE_OK(tape_commit(tape, &error), error);
}

TEST(a_loaded_session_appears_only_with_its_whole_opening) {
    struct tape tape = {0};
    begin_loaded(&tape, DB);
    commit(&tape);
    put_opening(&tape);
    commit(&tape);
    REQUIRE_ROWS(DB, "SELECT count(*) FROM sessions UNION ALL SELECT count(*) FROM log_frames",
                 "0; 0");
    tape_mark(&tape, FIRST_TICK - 1);
    commit(&tape);
    REQUIRE_ROWS(DB, "SELECT first_tick, fork_tick, parent, ticks, ops, hash FROM sessions",
                 "100|100|" PARENT "|100|500|0000000000001063");
    struct span log = tape_close(&tape);
    REQUIRE_ROWS(DB, "SELECT count(level) FROM log_frames", "1");
    for (size_t lost = 1; lost < 200; lost += 33) {
        scratch_write_bytes("torn.trp", log.data, log.size - lost);
        REQUIRE_EXIT(TROUPE("import", "torn.trp", "--db", "copy.db"), STATUS_DAMAGED);
        if (scratch_exists("copy.db"))
            REQUIRE_ROWS("copy.db", "SELECT count(*) FROM sessions", "0");
    }
}

TEST(an_opening_with_a_malformed_record_adds_no_session) {
    static const uint8_t malformed[] = {0x82, RECORD_INTERACTION, 0xbf, 0, 0x60, 0xff};
    struct tape tape = {0};
    struct error error;
    begin_loaded(&tape, DB);
    put_opening(&tape);
    bytes_append(&tape.records, malformed, sizeof malformed);
    tape_mark(&tape, FIRST_TICK - 1);
    ck_assert_int_eq(tape_commit(&tape, &error), STATUS_DAMAGED);
    tape_close(&tape);
    REQUIRE_ROWS(DB, "SELECT count(*) FROM sessions", "0");
}

TEST(what_was_in_progress_at_the_load_is_finished) {
    struct tape tape = {0};
    begin_loaded(&tape, DB);
    put_opening(&tape);
    tape_mark(&tape, FIRST_TICK - 1);
    commit(&tape);
    TAPE_PUT(&tape, RECORD_INTERACTION, interaction_update, .id = 7, .end_us = SOME_INT(10000000),
             .outcome = OUTCOME_CANCELLED, .reason = "full");
    TAPE_PUT(&tape, RECORD_TIMING, timing, .op = 400, .start_us = SOME_INT(10000000));
    TAPE_PUT(&tape, RECORD_TIMING, timing, .op = 401, .withdrawn = true);
    TAPE_PUT(&tape, RECORD_CUE, cue, .kind = CUE_CLIP_END, .op = 402, .outcome = CLIP_CUT);
    sample_put_cell(&tape.records, RECORD_CHANGE, (struct change){.entity = "ann"},
                    FIELD_ENTITY_FACING, &type_milli, &(int64_t){45000});
    tape_walk(&tape, 1);
    tape_finish(&tape, NULL);
    tape_close(&tape);
    REQUIRE_ROWS(DB, "SELECT name, start_ms, end_ms, outcome, reason FROM interactions",
                 "eat|2000.0|10000.0|cancelled|full");
    REQUIRE_ROWS(DB, "SELECT op, ticks, ops FROM ops, sessions", "501|101|501");
    ck_assert_str_eq(ask_troupe("SELECT tick, field, old, new FROM changes", "1"),
                     "100,facing,90,45\n");
    ck_assert_str_eq(ask_troupe("SELECT old FROM changes WHERE tick >= 50", "1"), "90\n");
}

TEST(open_visits_and_sightings_count_from_the_load) {
    struct tape tape = {0};
    begin_loaded(&tape, DB);
    put_opening(&tape);
    TAPE_PUT(&tape, RECORD_ONGOING, op, .kind = OP_ENTER, .stamp_us = 10000000, .actor = "ann",
             .zone = "hall");
    TAPE_PUT(&tape, RECORD_ONGOING, op, .id = 40, .kind = OP_SEE, .stamp_us = 10000000,
             .actor = "ann", .source = "bob", .distance_mm = 2500);
    tape_mark(&tape, FIRST_TICK - 1);
    TAPE_PUT(&tape, RECORD_OP, op, .id = 501, .kind = OP_LEAVE, .stamp_us = 12000000,
             .actor = "ann", .zone = "hall");
    TAPE_PUT(&tape, RECORD_OP, op, .id = 502, .kind = OP_LOSE, .stamp_us = 12000000, .actor = "ann",
             .source = "bob", .target = 40);
    tape_mark(&tape, 120);
    tape_finish(&tape, NULL);
    tape_close(&tape);
    REQUIRE_ROWS(DB, "SELECT * FROM zone_visits", "1|ann|hall|10000.0|12000.0|0");
    REQUIRE_ROWS(DB, "SELECT * FROM sightings", "1|40|100|ann|bob|10000.0|12000.0|2.5|0.0");
    REQUIRE_ROWS(DB, "SELECT op, ops FROM ops, sessions", "501|502; 502|502");
}

TEST(a_save_can_be_queried_but_not_imported) {
    struct tape tape = {.header.save = true};
    begin_loaded(&tape, NULL);
    put_opening(&tape);
    tape_mark(&tape, FIRST_TICK - 1);
    tape_finish(&tape, NULL);
    struct span save = tape_close(&tape);
    scratch_write_bytes("a.sav", save.data, save.size);
    for (int number = 0; number < 2; number++) {
        if (number)
            tape_record(DB, 1, 1);
        struct span other = tape_record(NULL, 1, 1);
        scratch_write_bytes("other.trp", other.data, other.size);
        struct process import =
            number ? TROUPE("import", "other.trp", "a.sav") : TROUPE("import", "a.sav");
        REQUIRE_EXIT(import, STATUS_BAD_INPUT);
        REQUIRE_CONTAINS(import.err, "troupe run --load a.sav");
        ck_assert_int_eq(scratch_exists(DB), number);
    }
    REQUIRE_ROWS(DB, "SELECT count(*) FROM sessions", "1");
    ck_assert_str_eq(ask_troupe("SELECT name FROM interactions", "a.sav"), "eat\n");
}

/* The new scenario has 1 or 2 `lines`, so line 5 is line 5 - `lines` of more.yaml. */
static void put_reload(struct tape *tape, int lines, const char *level) {
    struct source sources[] = {{"new.yaml", lines == 1 ? "" : "\n"}, {"more.yaml", "\n\n\n\n\n"}};
    reload_put(&tape->records, &(struct reloaded_content){
                                   .about = {0xbeef, "a/new.yaml", level != NULL, {0}},
                                   .sources = {sources, COUNT_OF(sources)},
                                   .level = {(const uint8_t *)level, level ? strlen(level) : 0}});
}

static void put_input(struct tape *tape) {
    TAPE_PUT(tape, RECORD_INPUT, input, .origin = ORIGIN_SCRIPT, .kind = "do", .line = 5);
    tape_mark(tape, tape->ticks);
}

TEST(reloads_get_rows_and_change_what_lines_mean) {
    static const char *const levels[] = {NULL, "b", "b", "c", NULL};
    struct tape tape = {0};
    tape_begin(&tape, DB, 1);
    put_input(&tape);
    for (size_t i = 0; i < COUNT_OF(levels); i++) {
        put_reload(&tape, 1 + (int)i % 2, levels[i]);
        put_input(&tape);
    }
    TAPE_PUT(&tape, RECORD_ADJUSTMENT, adjustment, "cancelled", "ann", 7, "it is gone");
    TAPE_PUT(&tape, RECORD_RULE_ERROR, rule_error, 650000, "on_timer", "ann", "no", "a.lua", 3,
             "f");
    put_input(&tape);
    tape_finish(&tape, NULL);
    tape_close(&tape);
    REQUIRE_ROWS(DB, "SELECT * FROM reloads LIMIT 1", "1|1|100.0|a/new.yaml|000000000000beef|0");
    REQUIRE_ROWS(DB, "SELECT level_changed FROM reloads", "0; 1; 0; 1; 1");
    REQUIRE_ROWS(DB, "SELECT file, line FROM inputs WHERE tick IN (0, 1, 2, 6)",
                 "NULL|5; more.yaml|4; more.yaml|3; more.yaml|4");
    REQUIRE_ROWS(DB, "SELECT * FROM adjustments", "1|6|600.0|cancelled|ann|7|it is gone");
    REQUIRE_ROWS(DB, "SELECT * FROM rule_errors", "1|6|650.0|on_timer|ann|no|a.lua|3|f");
}

static void put_checkpoint(struct tape *tape) {
    struct error error;
    struct span state = {(const uint8_t *)"state", 5};
    REQUIRE_OK(log_writer_cut(tape->log_writer, tape->ticks, &error), error);
    tape_walk(tape, 2);
    REQUIRE_OK(log_writer_checkpoint(tape->log_writer, tape->ticks - 2, state, &error), error);
}

/* The database gets all but the last ticks, unless it is "whole.db". Sets `*middle` to an offset
 * that is far from the start of the log, from its reload and from its last checkpoint. */
static struct span record_long_session(const char *database, size_t *middle) {
    struct tape tape = {.header.realtime = true, .level_size = 600000};
    begin_loaded(&tape, database);
    put_opening(&tape);
    tape_mark(&tape, FIRST_TICK - 1);
    for (int i = 0; i < 16; i++) {
        if (i == 12)
            put_reload(&tape, 2, "b");
        if (i == 10)
            *middle = tape.log.size;
        tape_walk(&tape, 1000);
        put_checkpoint(&tape);
    }
    commit(&tape);
    if (strcmp(database, "whole.db") != 0) {
        store_writer_destroy(tape.writer);
        tape.writer = NULL;
    }
    put_input(&tape);
    put_reload(&tape, 1, "b");
    tape_walk(&tape, 20);
    tape_finish(&tape, NULL);
    return tape_close(&tape);
}

TEST(recovery_reads_only_the_end_of_a_long_log) {
    size_t middle = 0;
    record_long_session("whole.db", &middle);
    struct span log = record_long_session(DB, &middle);
    struct bytes spoilt = {0};
    bytes_append(&spoilt, log.data, log.size);
    ck_assert_uint_gt(middle, 1 << 20);
    spoilt.data[middle] ^= 1;
    scratch_write_bytes(RECOVERY_LOG, spoilt.data, spoilt.size);
    bytes_release(&spoilt);
    REQUIRE_EXIT(TROUPE("list"), 0);
    ck_assert(!scratch_exists(RECOVERY_LOG));
    REQUIRE_ROWS(DB, "SELECT * FROM sessions", ask("whole.db", "SELECT * FROM sessions"));
    REQUIRE(!strcmp(ask_everything(DB), ask_everything("whole.db")), "the rows differ");
}

TEST_EACH(a_stray_recovery_log_is_dropped_unless_it_has_ticks, 3) {
    struct tape tape = {.header.realtime = true};
    begin_loaded(&tape, NULL);
    put_opening(&tape);
    if (index > 0)
        tape_mark(&tape, FIRST_TICK - 1);
    if (index > 1)
        tape_walk(&tape, 1);
    commit(&tape);
    struct span log = tape_close(&tape);
    scratch_write_bytes(RECOVERY_LOG, log.data, log.size);
    tape_record(DB, 1, FIRST_TICK);
    ck_assert_int_eq(scratch_exists(RECOVERY_LOG), index > 1);
    REQUIRE_ROWS(DB, "SELECT count(*) FROM sessions", "1");
}

static int64_t find_resumable(const char *name) {
    struct store *store = NULL;
    struct error error;
    int64_t session = 0;
    REQUIRE_OK(store_open(scratch_path(DB), STORE_READ, &store, &error), error);
    REQUIRE_OK(store_find_resumable(store, name, &session, &error), error);
    store_close(store);
    return session;
}

TEST(resuming_passes_over_a_fork_that_never_caught_up) {
    struct tape tape = {.header = {.parent = PARENT, .fork_tick = 10}};
    tape_record(DB, 1, 10);
    tape_begin(&tape, DB, 2);
    tape_walk(&tape, 9);
    commit(&tape);
    ck_assert_int_eq(find_resumable("last"), 1);
    ck_assert_int_eq(find_resumable("2"), 2);
    tape_walk(&tape, 1);
    commit(&tape);
    ck_assert_int_eq(find_resumable("last"), 2);
    tape_close(&tape);
}

TEST(a_loaded_session_outlives_its_parent) {
    struct tape tape = {0};
    tape_record(DB, 1, FIRST_TICK);
    begin_loaded(&tape, DB);
    put_opening(&tape);
    tape_mark(&tape, FIRST_TICK - 1);
    put_checkpoint(&tape);
    tape_finish(&tape, NULL);
    struct span log = tape_close(&tape);
    REQUIRE_ROWS(DB, "SELECT count(*) FROM levels", "1");
    REQUIRE_EXIT(TROUPE("delete", "1"), 0);
    REQUIRE_EXIT(TROUPE("import", DB, "--db", "copy.db"), 0);
    REQUIRE_EXIT(TROUPE("export", "last", "out.trp", "--db", "copy.db"), 0);
    ck_assert(span_equal(scratch_read_bytes("out.trp"), log));
}
