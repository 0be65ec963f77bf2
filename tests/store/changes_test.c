/* The table `changes`, against a history worked out by hand. */
#include "record/field.h"
#include "store/tape.h"

static void put_cell(struct tape *tape, enum record_kind kind, struct change change,
                     enum field_id field, const struct type *type, const void *value) {
    struct bytes cells = {0};
    codec_open_map(&cells);
    codec_put_number(&cells, field);
    codec_put(&cells, type, value);
    codec_close_map(&cells);
    change.cells = bytes_span(&cells);
    record_put(&tape->records, kind, &change);
    bytes_release(&cells);
}

static void put_mood(struct tape *tape, enum record_kind kind, const char *entity,
                     struct value mood) {
    struct change change = {.table = TABLE_VARS, .entity = entity, .name = "mood"};
    put_cell(tape, kind, change, FIELD_VAR_VALUE, &type_value, &mood);
}

/* Ann's mood is half the tick, and Bob's is text. There is a keyframe at tick 5. */
static void record_moods(int number, bool finish) {
    struct tape tape = {0};
    struct error error;
    const struct value calm = {.kind = VALUE_TEXT, .text = "calm"};
    tape_begin(&tape, "troupe.db", number);
    put_mood(&tape, RECORD_CHANGE, "bob", calm);
    for (int64_t tick = 0; tick < 10; tick++) {
        struct value mood = {.kind = VALUE_NUMBER, .number = tick * 500};
        put_mood(&tape, RECORD_CHANGE, "ann", mood);
        if (tick == 3 || tick == 4)
            put_cell(&tape, RECORD_CHANGE, (struct change){.entity = "plate", .op = tick + 10},
                     FIELD_ENTITY_AT, &type_point, &(struct point){(int32_t)tick * 1500, 0, 0});
        if (tick == 5) {
            tape_append(&tape);
            TAPE_PUT(&tape, RECORD_KEYFRAME, keyframe, .tick = tick, .rows = 2);
            put_mood(&tape, RECORD_SAVED, "ann", mood);
            put_mood(&tape, RECORD_SAVED, "bob", calm);
        }
        tape_mark(&tape, tick);
    }
    if (finish)
        tape_finish(&tape, NULL);
    REQUIRE_OK(tape_commit(&tape, &error), error);
    tape_close(&tape);
}

static const struct {
    const char *query, *rows;
} histories[] = {
    {"SELECT tick, old, new, op FROM changes WHERE entity = 'plate' AND field = 'at' AND tick = 4",
     "4,\"[4.5,0,0]\",\"[6,0,0]\",14\n"},
    {"SELECT tick, old, new FROM changes WHERE tick BETWEEN 5 AND 6", "5,2,2.5\n6,2.5,3\n"},
    {"SELECT tick, old FROM changes WHERE tick > 7 AND new > 4", "9,4\n"},
    {"SELECT old IS NULL, new, field FROM changes WHERE entity = 'bob'", "1,calm,vars.mood\n"},
    {"SELECT count(*) FROM changes WHERE entity = 'ANN' COLLATE NOCASE AND tick >= 7.5", "2\n"},
    {"SELECT count(*) FROM changes WHERE entity = 'bob' OR tick = 0 OR tick = '9'", "3\n"},
    {"SELECT count(*) FROM changes WHERE tick = 1000 OR tick < -5 OR session = 9", "0\n"},
};

TEST_EACH(a_fields_history_is_worked_out_on_demand, COUNT_OF(histories)) {
    record_moods(1, true);
    record_moods(2, false);
    ck_assert_str_eq(ask_troupe(histories[index].query, "1"), histories[index].rows);
    ck_assert_str_eq(ask_troupe(histories[index].query, "2"), histories[index].rows);
}

TEST(without_a_session_it_covers_them_all) {
    record_moods(1, false);
    record_moods(2, true);
    ck_assert_str_eq(
        ask_troupe("SELECT session, count(*) FROM changes WHERE entity = 'ann' GROUP BY 1", NULL),
        "1,10\n2,10\n");
}

TEST(damage_to_a_complete_session_is_reported) {
    record_moods(1, true);
    ask("troupe.db", "UPDATE log_frames SET bytes = zeroblob(size) "
                     "WHERE rowid = (SELECT max(rowid) - 2 FROM log_frames)");
    ck_assert_int_eq(TROUPE("sql", "SELECT count(*) FROM changes").status, STATUS_DAMAGED);
}
