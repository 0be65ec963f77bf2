/* Naming what differs between a recording and its replay. */
#include "apps/text/divergence_report.h"
#include "log/divergence.h"
#include "log/sample.h"
#include "record/random_value.h"
#include "record/writer.h"
#include "support/scratch.h"
#include "support/test.h"

#include <jansson.h>

enum { TICK = 14 };

/* Tick 14 of sample_walk as a replay has it, with `op` in place of operation 15. */
static struct bytes replay_with(const struct op *op, int32_t x_mm) {
    struct bytes records = {0};
    if (op)
        record_put(&records, RECORD_OP, op);
    record_put(&records, RECORD_KEYFRAME, &(struct keyframe){.tick = TICK, .rows = 1});
    sample_put_cell(&records, RECORD_SAVED, (struct change){.entity = "ann"}, FIELD_ENTITY_AT,
                    &type_point, &(struct point){x_mm, 0, 0});
    return records;
}

static const struct channel channel = {.entity = "ann", .mask = MASK_WHOLE};
static const struct op same_op = {.id = TICK + 1,
                                  .kind = OP_PLACE,
                                  .stamp_us = TICK * INT64_C(100000),
                                  .actor = "ann",
                                  .channels = {&channel, 1},
                                  .at = {true, {TICK * 1000, 0, 0}},
                                  .line = 9};

static struct divergence *diverge(struct bytes *replayed) {
    struct sample sample;
    struct log_reader *reader = NULL;
    struct divergence *divergence = NULL;
    struct error error;
    sample_walk(&sample, 30);
    REQUIRE_OK(sample_open(bytes_span(&sample.log), &reader, &error), error);
    struct replayed_tick tick = {.tick = TICK, .records = bytes_span(replayed), .hash = 0xabc};
    REQUIRE_OK(divergence_of_replay(reader, tick, &divergence, &error), error);
    log_reader_destroy(reader);
    sample_release(&sample);
    bytes_release(replayed);
    return divergence;
}

/* Destroys it. */
static const char *summary(struct divergence *divergence) {
    const char *text = "";
    for (size_t i = 0; i < divergence->differences.count; i++) {
        const struct difference *difference = &divergence->differences.items[i];
        text =
            scratch_printf("%s%s %s %s %s\n", text, difference->entity ? difference->entity : "-",
                           difference->field, difference->recorded, difference->replayed);
    }
    divergence_destroy(divergence);
    return text;
}

TEST(state_comes_before_operations_and_the_lead_up_follows) {
    struct op op = same_op;
    op.at.value.x = 14500;
    struct bytes replayed = replay_with(&op, 14500);
    sample_put_cell(&replayed, RECORD_SAVED, (struct change){.table = TABLE_SESSION},
                    FIELD_SESSION_OPS, &type_int, &(int64_t){3});
    struct divergence *divergence = diverge(&replayed);
    ck_assert_uint_eq(divergence->ops.count, DIVERGENCE_MOST_LEADS);
    ck_assert_int_eq(divergence->ops.items[0].op.id, 12);
    ck_assert(divergence->ops.items[4].side == LEAD_REPLAYED_ONLY &&
              divergence->ops.items[4].op.line == 9);

    struct bytes text = {0};
    struct writer writer = writer_json(&text);
    divergence_write(&writer, NULL, divergence);
    json_t *json = json_loads(bytes_text(&text), 0, NULL);
    bytes_release(&text);
    ck_assert_int_eq(json_integer_value(json_object_get(json, "tick")), TICK);
    ck_assert(json_number_value(json_object_get(json, "at_ms")) == 1400);
    ck_assert(json_number_value(json_array_get(json_object_get(json, "replayed"), 0)) == 14.5);
    ck_assert_uint_eq(json_array_size(json_object_get(json, "ops")), DIVERGENCE_MOST_LEADS);
    json_decref(json);
    ck_assert_str_eq(summary(divergence),
                     "ann at [14,0,0] [14.5,0,0]\nann op[15].at [14,0,0] [14.5,0,0]\n");
}

TEST(what_one_side_lacks_is_named_once) {
    struct bytes replayed = replay_with(NULL, TICK * 1000);
    sample_put_cell(&replayed, RECORD_SAVED,
                    (struct change){.table = TABLE_TIMERS, .entity = "ann", .id = 3},
                    FIELD_TIMER_DUE, &type_time, &(int64_t){1500});
    sample_put_cell(&replayed, RECORD_SAVED, (struct change){.entity = "bob"}, FIELD_ENTITY_FACING,
                    &type_int, &(int64_t){5});
    const char *text = summary(diverge(&replayed));
    REQUIRE_CONTAINS(text,
                     "bob exists false true\nann timer[3] null {\"due_ms\":1.5}\nann op[15] {");
    REQUIRE_CONTAINS(text, "[14,0,0]} null\n");
}

TEST(counters_and_then_the_hash_are_named_if_nothing_else_differs) {
    struct bytes replayed = replay_with(&same_op, TICK * 1000);
    const char *text = summary(diverge(&replayed));
    ck_assert_str_eq(text, "- hash \"000000000000000f\" \"0000000000000abc\"\n");
    replayed = replay_with(&same_op, TICK * 1000);
    sample_put_cell(&replayed, RECORD_SAVED, (struct change){.table = TABLE_SESSION},
                    FIELD_SESSION_OPS, &type_int, &(int64_t){3});
    text = summary(diverge(&replayed));
    ck_assert_str_eq(text, "- session.ops 0 3\n");
}

TEST(a_long_list_is_capped_and_the_rest_counted) {
    struct bytes replayed = replay_with(&same_op, TICK * 1000);
    for (int i = 0; i < DIVERGENCE_MOST_DIFFERENCES + 7; i++)
        sample_put_cell(&replayed, RECORD_SAVED,
                        (struct change){.entity = scratch_printf("extra_%d", i)}, 0, NULL, NULL);
    struct divergence *divergence = diverge(&replayed);
    ck_assert_uint_eq(divergence->differences.count, DIVERGENCE_MOST_DIFFERENCES);
    ck_assert_int_eq(divergence->more, 7);
    ck_assert_uint_eq(divergence->ops.count, 0);
    divergence_destroy(divergence);
}

TEST(two_of_the_renderers_records_differ_by_member) {
    struct bytes encoded = {0};
    struct record records[2];
    struct divergence *divergence = NULL;
    struct error error;
    record_put(&encoded, RECORD_TIMING, &(struct timing){.op = 12, .start_us = SOME_INT(1000)});
    record_put(&encoded, RECORD_TIMING, &(struct timing){.op = 12, .start_us = SOME_INT(2500)});
    struct span rest = bytes_span(&encoded);
    ck_assert(!record_take(&rest, &records[0]) && !record_take(&rest, &records[1]));
    REQUIRE_OK(divergence_of_records(&records[0], &records[1], 3, 30, &divergence, &error), error);
    const char *text = summary(divergence);
    ck_assert_str_eq(text, "- timing[12].start_ms 1 2.5\n");
    REQUIRE_OK(divergence_of_records(NULL, &records[1], 3, 30, &divergence, &error), error);
    text = summary(divergence);
    ck_assert_str_eq(text, "- timing[12] null {\"op\":12,\"start_ms\":2.5}\n");
    bytes_release(&encoded);
}

static const struct {
    struct change row;
    const char *label; /* the field's name follows, but for a variable */
} rows[TABLE_COUNT] = {
    {{.table = TABLE_ENTITIES, .entity = "ann"}, ""},
    {{.table = TABLE_VARS, .entity = "ann", .name = "mood"}, "vars.mood"},
    {{.table = TABLE_ROUTES, .entity = "ann"}, "route."},
    {{.table = TABLE_INTERACTIONS, .entity = "ann", .id = 7}, "interaction[7]."},
    {{.table = TABLE_WAITS, .entity = "ann", .id = 7, .index = 2}, "wait[7.2]."},
    {{.table = TABLE_TIMERS, .entity = "ann", .id = 3}, "timer[3]."},
    {{.table = TABLE_SESSION}, "session."},
    {{.table = TABLE_DOORS, .entity = "front"}, "door."},
    {{.table = TABLE_DEMOLITIONS, .id = 2}, "demolition[2]."},
    {{.table = TABLE_CLAIMS, .entity = "sofa", .name = "left", .id = 7}, "claim.left[7]."},
    {{.table = TABLE_SIGHTINGS, .entity = "ann", .name = "bob"}, "sees.bob."},
    {{.table = TABLE_WAITERS, .entity = "ann", .id = 7}, "waiter[7]."},
};

/* A log in which the row is made at tick 0, and the field is set at `tick` if there is a value. */
static struct log_reader *log_with(struct change row, const struct member *field, const void *value,
                                   int64_t tick) {
    struct sample sample;
    struct log_reader *reader = NULL;
    struct error error;
    sample_begin(&sample, SAMPLE_HEADER, NULL, (struct span){0});
    sample_put_cell(&sample.pending, RECORD_CHANGE, row, 0, NULL, NULL);
    sample_mark(&sample, 0, 1);
    if (value) {
        sample_put_cell(&sample.pending, RECORD_CHANGE, row, field->key, field->type, value);
        sample_mark(&sample, tick, 2);
    }
    sample_end(&sample, 1000);
    REQUIRE_OK(sample_open(bytes_span(&sample.log), &reader, &error), error);
    sample_release(&sample);
    return reader;
}

TEST_EACH(any_one_field_changed_at_any_tick_is_named_exactly, TABLE_COUNT) {
    const struct type *type = tables[index].fields;
    struct random random = {.key = (uint64_t)index};
    struct pool pool = {0};
    struct arena arena = {.pool = &pool};
    for (const struct member *field = type->members; field < type->members + type->count; field++) {
        int64_t tick = random_between(&random, 1, 999);
        const void *value = NULL;
        while (!value || type_is_default(field->type, value))
            value = random_value(&random, &arena, field->type);
        struct log_reader *a = log_with(rows[index].row, field, NULL, tick);
        struct log_reader *b = log_with(rows[index].row, field, value, tick);
        struct diff diff;
        struct error error;
        struct bytes json = {0};
        REQUIRE_OK(diff_logs(a, b, &diff, &error), error);
        REQUIRE(diff.divergence && diff.divergence->tick == tick &&
                    diff.divergence->differences.count == 1,
                "%s", field->name);
        const struct difference *difference = diff.divergence->differences.items;
        const char *label = field->key == FIELD_VAR_VALUE
                                ? rows[index].label
                                : scratch_printf("%s%s%s", rows[index].label,
                                                 index == TABLE_VARS ? "." : "", field->name);
        json_put(&json, field->type, value);
        REQUIRE(!strcmp(difference->field, label) &&
                    !strcmp(difference->replayed, bytes_text(&json)),
                "%s is named %s", label, difference->field);
        bytes_release(&json);
        divergence_destroy(diff.divergence);
        log_reader_destroy(a);
        log_reader_destroy(b);
    }
    pool_release(&pool);
}
