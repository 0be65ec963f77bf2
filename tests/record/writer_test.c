/* The writer. Jansson and libcbor read what it writes, and the fixed examples are worked out by
 * hand from RFC 8259 and RFC 8949. */
#include "base/random.h"
#include "record/writer.h"
#include "support/test.h"

#include <cbor.h>
#include <inttypes.h>
#include <jansson.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define REPLACEMENT "\xef\xbf\xbd"

/* Pieces of text, and what each must be read back as. */
static const char *const pieces[][2] = {
    {"a", "a"},
    {"a dozen more", "a dozen more"},
    {"\"", "\""},
    {"\\", "\\"},
    {"\n\t\x1b\x7f", "\n\t\x1b\x7f"},
    {"\xc2\x9b\xc2\xa0", "\xc2\x9b\xc2\xa0"},
    {"\xe2\x80\xa8", "\xe2\x80\xa8"},
    {"\xf0\x9f\x98\x80", "\xf0\x9f\x98\x80"},
    {"\xff", REPLACEMENT},
    {"\xe2\x80", REPLACEMENT REPLACEMENT},
    {"\xc0\xaf", REPLACEMENT REPLACEMENT},
    {"\xed\xa0\x80", REPLACEMENT REPLACEMENT REPLACEMENT},
};

struct random_text {
    struct bytes written, read;
};

static struct random_text random_text(struct random *random, size_t number) {
    struct random_text text = {0};
    bytes_printf(&text.written, "%zu", number);
    bytes_printf(&text.read, "%zu", number);
    for (uint64_t left = random_below(random, random_below(random, 20) ? 4 : 200); left; left--) {
        const char *const *piece = pieces[random_below(random, COUNT_OF(pieces))];
        bytes_append_text(&text.written, piece[0]);
        bytes_append_text(&text.read, piece[1]);
    }
    return text;
}

static void release_text(struct random_text *text) {
    bytes_release(&text->written);
    bytes_release(&text->read);
}

typedef struct writer (*writer_maker)(struct bytes *out);

struct document {
    struct random random;
    writer_maker make;
};

/* These write a random value, and return it as a reader must see it. */
static json_t *write_random(struct document *document, struct writer *writer, const char *key,
                            int depth);

static json_t *write_random_decimal(struct random *random, struct writer *writer, const char *key) {
    int places = (int)random_below(random, 7);
    int64_t bound = INT64_C(1) << random_below(random, 53);
    int64_t value = random_between(random, -bound, bound) / 1000 * (int64_t)pow(10, places % 4);
    char digits[64];
    (void)snprintf(digits, sizeof digits, "%" PRId64 "e-%d", value, places);
    double real = strtod(digits, NULL);
    writer_decimal(writer, key, value, places);
    return real == floor(real) ? json_integer((json_int_t)real) : json_real(real);
}

/* Counts pass 23 and 255, where a CBOR head grows. */
static size_t random_count(struct random *random, int depth) {
    return (size_t)random_below(random, depth < 2 && !random_below(random, 4) ? 300 : 4);
}

static void write_random_members(struct document *document, struct writer *writer, json_t *object,
                                 int depth) {
    for (size_t left = random_count(&document->random, depth); left; left--) {
        struct random_text key = random_text(&document->random, json_object_size(object));
        json_object_set_new(object, bytes_text(&key.read),
                            write_random(document, writer, bytes_text(&key.written), depth + 1));
        release_text(&key);
    }
}

/* Some of the members are merged in from another object. */
static json_t *write_random_object(struct document *document, struct writer *writer,
                                   const char *key, int depth) {
    json_t *object = json_object();
    struct bytes bytes = {0};
    struct writer other = document->make(&bytes);
    writer_begin_object(writer, key);
    write_random_members(document, writer, object, depth);
    writer_begin_object(&other, NULL);
    write_random_members(document, &other, object, depth);
    writer_end_object(&other);
    writer_merge(writer, &bytes);
    write_random_members(document, writer, object, depth);
    writer_end_object(writer);
    bytes_release(&bytes);
    return object;
}

static json_t *write_random(struct document *document, struct writer *writer, const char *key,
                            int depth) {
    struct random *random = &document->random;
    uint64_t bits = random_next(random);
    json_t *value = NULL;
    switch (random_below(random, depth < 3 ? 8 : 6)) {
    case 0:
        writer_null(writer, key);
        return json_null();
    case 1:
        writer_bool(writer, key, bits & 1);
        return json_boolean(bits & 1);
    case 2:
        value = json_integer((int64_t)bits / (INT64_C(1) << bits % 63));
        writer_int(writer, key, json_integer_value(value));
        return value;
    case 3:
        return write_random_decimal(random, writer, key);
    case 4:
        value = json_real(ldexp((double)(bits >> 11 | 1), -1 - (int)(bits % 900)));
        writer_real(writer, key, json_real_value(value));
        return value;
    case 5: {
        struct random_text text = random_text(random, 0);
        writer_text(writer, key, bytes_text(&text.written));
        value = json_string(bytes_text(&text.read));
        release_text(&text);
        return value;
    }
    case 6:
        value = json_array();
        writer_begin_array(writer, key);
        for (size_t left = random_count(random, depth); left; left--)
            json_array_append_new(value, write_random(document, writer, NULL, depth + 1));
        writer_end_array(writer);
        return value;
    default:
        return write_random_object(document, writer, key, depth);
    }
}

static json_t *json_of_cbor(cbor_item_t *item) {
    json_t *value = NULL;
    if (cbor_isa_uint(item))
        return json_integer((json_int_t)cbor_get_int(item));
    if (cbor_isa_negint(item))
        return json_integer(-1 - (json_int_t)cbor_get_int(item));
    if (cbor_isa_string(item))
        return json_stringn((const char *)cbor_string_handle(item), cbor_string_length(item));
    if (cbor_isa_array(item)) {
        value = json_array();
        for (size_t i = 0; i < cbor_array_size(item); i++)
            json_array_append_new(value, json_of_cbor(cbor_array_handle(item)[i]));
        return value;
    }
    if (cbor_isa_map(item)) {
        value = json_object();
        for (size_t i = 0; i < cbor_map_size(item); i++) {
            json_t *key = json_of_cbor(cbor_map_handle(item)[i].key);
            json_object_set_new(value, json_string_value(key),
                                json_of_cbor(cbor_map_handle(item)[i].value));
            json_decref(key);
        }
        return value;
    }
    if (cbor_is_float(item))
        return json_real(cbor_float_get_float(item));
    return cbor_is_null(item) ? json_null() : json_boolean(cbor_get_bool(item));
}

static json_t *read_back(writer_maker make, struct bytes *bytes) {
    if (make != writer_cbor)
        return json_loadb((const char *)bytes->data, bytes->size, JSON_REJECT_DUPLICATES, NULL);
    struct cbor_load_result result;
    cbor_item_t *item = cbor_load(bytes->data, bytes->size, &result);
    REQUIRE(item && result.read == bytes->size, "libcbor's error %d", result.error.code);
    json_t *value = json_of_cbor(item);
    cbor_decref(&item);
    return value;
}

static const writer_maker makers[] = {writer_json, writer_spaced_json, writer_cbor};

TEST_EACH(random_documents_read_back_the_same, COUNT_OF(makers)) {
    for (uint64_t seed = 0; seed < 40; seed++) {
        struct document document = {random_stream(seed, "writer", "document"), makers[index]};
        struct bytes bytes = {0};
        struct writer writer = document.make(&bytes);
        json_t *expected = write_random_object(&document, &writer, NULL, 0);
        json_t *read = read_back(document.make, &bytes);
        REQUIRE(json_equal(read, expected), "seed %" PRIu64, seed);
        json_decref(read);

        bytes.size = 0;
        writer_parsed(&writer, NULL, expected);
        read = read_back(document.make, &bytes);
        REQUIRE(json_equal(read, expected), "seed %" PRIu64 ", from the tree", seed);
        json_decref(read);
        json_decref(expected);
        bytes_release(&bytes);
    }
}

#define BYTES(text)                                                                                \
    { (const uint8_t *)(text), sizeof(text) - 1 }

static const struct span examples[] = {
    BYTES("{\"x\":[-1,500,-1.5,true,null,{}],\n\"y\":\"\\\"\\u000a\\u0000\\u0085\xe2\x80\xa8"
          "\\ufffd\"\n}\n-9223372036854775808"),
    BYTES("{\"x\": [-1, 500, -1.5, true, null, {}],\n\"y\": \"\\\"\\n\\u0000\\u0085\\u2028"
          "\\ufffd\"\n}\n-9223372036854775808"),
    BYTES("\xa2\x61x\x86\x20\x19\x01\xf4\xfb\xbf\xf8\0\0\0\0\0\0\xf5\xf6\xa0"
          "\x61y\x6b\"\n\0\xc2\x85\xe2\x80\xa8" REPLACEMENT "\x3b\x7f\xff\xff\xff\xff\xff\xff\xff"),
};

TEST_EACH(each_format_has_its_exact_bytes, COUNT_OF(makers)) {
    struct bytes bytes = {0};
    struct writer writer = makers[index](&bytes);
    writer_begin_object(&writer, NULL);
    writer_begin_array(&writer, "x");
    writer_int(&writer, NULL, -1);
    writer_decimal(&writer, NULL, 500000, 3);
    writer_decimal(&writer, NULL, -1500, 3);
    writer_bool(&writer, NULL, true);
    writer_text(&writer, NULL, NULL);
    writer_begin_object(&writer, NULL);
    writer_end_object(&writer);
    writer_end_array(&writer);
    writer_break(&writer, "\n");
    writer_sized_text(&writer, "y", "\"\n\0\xc2\x85\xe2\x80\xa8\xff", 9);
    writer_break(&writer, "\n");
    writer_end_object(&writer);
    writer_end_line(&writer);
    writer_int(&writer, NULL, INT64_MIN);
    REQUIRE(span_equal(bytes_span(&bytes), examples[index]), "%s", bytes_text(&bytes));
    bytes_release(&bytes);
}

TEST(reals_are_short_and_always_valid_json) {
    const double reals[] = {0.1, 0.30000000000000004, 1e21, NAN, -INFINITY};
    struct bytes bytes = {0};
    struct writer writer = writer_json(&bytes);
    writer_begin_array(&writer, NULL);
    for (size_t i = 0; i < COUNT_OF(reals); i++)
        writer_real(&writer, NULL, reals[i]);
    writer_end_array(&writer);
    ck_assert_str_eq(bytes_text(&bytes), "[0.1,0.30000000000000004,1e+21,null,-9e999]");
    bytes_release(&bytes);
}
