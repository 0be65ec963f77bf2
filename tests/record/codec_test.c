/* Described values as CBOR and as JSON. */
#include "record/field.h"
#include "record/random_value.h"
#include "record/record.h"
#include "record/writer.h"
#include "support/test.h"

#include <cbor.h>
#include <jansson.h>

#define BYTES(text)                                                                                \
    { (const uint8_t *)(text), sizeof(text) - 1 }

static const struct point bend[] = {{1000, 0, -1}, {1024, 0, -26}};

TEST(an_operation_has_the_bytes_worked_out_by_hand) {
    /* [10, {_ 0: 300, 1: 1, 3: "ann", 9: [1000, 0, -1, 24, 0, -25], 14: 0, 100: 7}] */
    static const struct span expected = BYTES("\x82\x0a\xbf\x00\x19\x01\x2c\x01\x01\x03\x63"
                                              "ann"
                                              "\x09\x86\x19\x03\xe8\x00\x20\x18\x18\x00\x38\x18"
                                              "\x0e\x00\x18\x64\x07\xff");
    struct op op = {.id = 300, .kind = OP_ROUTE, .actor = "ann", .points = {bend, 2}, .line = 7};
    op.facing = SOME_INT(0);
    struct bytes out = {0};
    size_t hashed = record_put(&out, RECORD_OP, &op).size;
    ck_assert(span_equal(bytes_span(&out), expected));
    ck_assert_uint_eq(hashed, expected.size - 4);
    out.size = 0;
    json_put(&out, &type_op, &op);
    ck_assert_str_eq(bytes_text(&out),
                     "{\"op\":300,\"kind\":\"route\",\"actor\":\"ann\",\"points\":"
                     "[[1,0,-0.001],[1.024,0,-0.026]],\"facing\":0,\"line\":7}");
    bytes_release(&out);
}

/* libcbor's tree and Jansson each read the value, and find the same members in it. */
static void require_others_agree(struct span encoded, const char *json_text) {
    struct cbor_load_result result;
    cbor_item_t *tree = cbor_load(encoded.data, encoded.size, &result);
    json_t *json = json_loads(json_text, JSON_REJECT_DUPLICATES, NULL);
    REQUIRE(tree && result.read == encoded.size && json, "unreadable: %.500s", json_text);
    REQUIRE(cbor_map_size(tree) == json_object_size(json), "members differ: %.500s", json_text);
    const struct cbor_pair *pair = cbor_map_handle(tree);
    for (void *at = json_object_iter(json); at; at = json_object_iter_next(json, at), pair++) {
        const json_t *value = json_object_iter_value(at);
        if (!cbor_isa_string(pair->value))
            continue;
        size_t size = cbor_string_length(pair->value);
        REQUIRE(
            json_string_length(value) == size &&
                (!size || !memcmp(json_string_value(value), cbor_string_handle(pair->value), size)),
            "text differs: %.500s", json_text);
    }
    cbor_decref(&tree);
    json_decref(json);
}

TEST_EACH(random_values_come_back_the_same, RECORD_KIND_COUNT + TABLE_COUNT) {
    const struct type *type = index < RECORD_KIND_COUNT ? record_kinds[index].type
                                                        : tables[index - RECORD_KIND_COUNT].fields;
    struct random random = {.key = (uint64_t)index};
    struct pool pool = {0};
    struct arena arena = {.pool = &pool};
    for (int i = 0; i < 50; i++) {
        struct bytes encoded[2] = {{0}};
        struct bytes json[2] = {{0}};
        struct error error;
        void *values[2] = {random_value(&random, &arena, type)};
        codec_put(&encoded[0], type, values[0]);
        REQUIRE_OK(codec_get_new(bytes_span(&encoded[0]), type, &arena, &values[1], &error), error);
        codec_put(&encoded[1], type, values[1]);
        json_put(&json[0], type, values[0]);
        json_put(&json[1], type, values[1]);
        REQUIRE(span_equal(bytes_span(&encoded[0]), bytes_span(&encoded[1])) &&
                    span_equal(bytes_span(&json[0]), bytes_span(&json[1])),
                "%.500s", bytes_text(&json[0]));
        require_others_agree(bytes_span(&encoded[0]), bytes_text(&json[0]));
        for (int side = 0; side < 2; side++) {
            bytes_release(&encoded[side]);
            bytes_release(&json[side]);
        }
    }
    pool_release(&pool);
}

struct copying {
    struct pool pool;
    const struct op *op;
    struct op copy;
};

static void copy_op(void *context) {
    struct copying *copying = context;
    type_copy(&copying->pool, &type_op, &copying->copy, copying->op);
}

TEST_EACH(a_copy_outlives_its_source_and_frees_whole, 4) {
    struct random random = {.key = (uint64_t)index};
    struct pool pool = {0};
    struct copying copying = {.op =
                                  random_value(&random, &(struct arena){.pool = &pool}, &type_op)};
    struct bytes encoded[2] = {{0}};
    struct error error;
    codec_put(&encoded[0], &type_op, copying.op);
    REQUIRE_OK(pool_run(&copying.pool, copy_op, &copying, &error), error);
    pool_release(&pool);
    codec_put(&encoded[1], &type_op, &copying.copy);
    ck_assert(span_equal(bytes_span(&encoded[0]), bytes_span(&encoded[1])));
    type_free(&copying.pool, &type_op, &copying.copy);
    ck_assert_uint_eq(copying.pool.live_bytes, 0);
    bytes_release(&encoded[0]);
    bytes_release(&encoded[1]);
}

static const struct span malformed_ops[] = {
    BYTES("\xbf"),                                             /* no end */
    BYTES("\xbf\x00\xff"),                                     /* a key alone */
    BYTES("\xbf\xff\x00"),                                     /* more after it */
    BYTES("\xa0"),                                             /* a map of definite length */
    BYTES("\xbf\x00\x60\xff"),                                 /* text for a number */
    BYTES("\xbf\x00\xf9\x3c\x00\xff"),                         /* a float */
    BYTES("\xbf\x00\x1b\x00\x20\x00\x00\x00\x00\x00\x00\xff"), /* 2^53 */
    BYTES("\xbf\x01\x18\x63\xff"),                             /* no such kind */
    BYTES("\xbf\x01\x20\xff"),                                 /* a negative kind */
    BYTES("\xbf\x03\x61\xff\xff"),                             /* not UTF-8 */
    BYTES("\xbf\x03\x61\x00\xff"),                             /* NUL in text */
    BYTES("\xbf\x03\x7b\xff\xff\xff\xff\xff\xff\xff\xff\xff"), /* text of 2^64 - 1 bytes */
    BYTES("\xbf\x03\x7b\xff\xff\xff\xff\xff\xff\xff\xf7\xff"), /* and of a size that wraps to 0 */
    BYTES("\xbf\x03\x7a\xff\xff\xff\xfb\xff"),                 /* or does in 32 bits */
    BYTES("\xbf\x06\x9a\x7f\xff\xff\xff\xff"),                 /* 2^31 channels */
    BYTES("\xbf\x09\x82\x00\x00\xff"),                         /* two thirds of a point */
    BYTES("\xbf\x0d\x83\x1a\x7f\xff\xff\xff\x00\x00\xff"),     /* beyond the world */
};

TEST_EACH(malformed_input_is_damage, COUNT_OF(malformed_ops)) {
    struct pool pool = {0};
    struct op op;
    struct error error;
    ck_assert_int_eq(
        codec_get(malformed_ops[index], &type_op, &(struct arena){.pool = &pool}, &op, &error),
        STATUS_DAMAGED);
    ck_assert_uint_lt(pool.live_bytes, 1 << 20);
    pool_release(&pool);
}

TEST(deep_nesting_is_refused) {
    struct bytes nested = {0};
    struct pool pool = {0};
    struct op op;
    struct error error;
    for (int i = 0; i < 100000; i++)
        bytes_append_text(&nested, "\xbf\x18\x1d\x81");
    struct span in = bytes_span(&nested);
    ck_assert_int_eq(codec_get(in, &type_op, &(struct arena){.pool = &pool}, &op, &error),
                     STATUS_DAMAGED);
    ck_assert_int_eq(codec_take_item(&in, &(struct span){0}), CODEC_MALFORMED);
    bytes_release(&nested);
    pool_release(&pool);
}

TEST(members_of_a_later_release_are_skipped) {
    static const struct span later = BYTES("\xbf\x00\x05\x18\x50\x82\xbf\xff\x61x\x01\x07\xff");
    struct mark mark;
    struct error error;
    REQUIRE_OK(codec_get(later, record_kinds[RECORD_TICK].type, NULL, &mark, &error), error);
    ck_assert(mark.tick == 5 && mark.hash == 7);
}

TEST(a_record_cut_anywhere_is_cut_short_and_notes_do_not_count) {
    struct bytes out = {0};
    struct record records[3];
    for (int i = 0; i < 3; i++)
        record_put(&out, RECORD_OP, &(struct op){.id = 1 + i / 2, .actor = "ann", .line = i});
    struct span rest = bytes_span(&out);
    for (int i = 0; i < 3; i++)
        ck_assert_int_eq(record_take(&rest, &records[i]), CODEC_OK);
    ck_assert(record_equal(&records[0], &records[1]) && !record_equal(&records[1], &records[2]));
    for (size_t size = 1; size < records[1].whole.size; size++)
        ck_assert_int_eq(record_take(&(struct span){records[1].whole.data, size}, &records[0]),
                         CODEC_CUT_SHORT);
    bytes_release(&out);
}
