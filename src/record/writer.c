/* The writer's two formats, and the calls that are common to both. */
#include "record/writer.h"

#include "base/decimal.h"
#include "base/text.h"

#include <cbor.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum literal { LITERAL_FALSE, LITERAL_TRUE, LITERAL_NULL };

/* A table rather than branches, so that code which writes only JSON, as the simulation does,
 * reaches no floating point. Each function writes one item, with whatever separates it from the
 * last. */
struct writer_format {
    void (*begin)(struct writer *writer, bool is_object);
    void (*end)(struct writer *writer, bool is_object);
    void (*text)(struct writer *writer, const char *text, size_t size, bool is_key);
    void (*decimal)(struct writer *writer, int64_t value, int places);
    void (*literal)(struct writer *writer, enum literal literal);
    void (*encoded)(struct writer *writer, const void *data, size_t size);
    void (*merge)(struct writer *writer, struct span object);
};

static void append_byte(struct bytes *out, char byte) {
    uint8_t *end = bytes_reserve(out, 1);
    if (end) {
        *end = (uint8_t)byte;
        out->size++;
    }
}

/* The length of the character at `text`, or 0 for a byte that is not UTF-8. NUL is a character. */
static size_t next_character(const char *text, size_t size, uint32_t *code) {
    *code = (uint8_t)*text;
    return *code < 0x80 ? 1 : text_character(text, size, code);
}

/* JSON. */

static void json_flush_blank(struct writer *writer) {
    if (writer->blank)
        bytes_append_text(writer->out, writer->blank);
    writer->blank = NULL;
}

static void json_separate(struct writer *writer) {
    if (writer->needs_comma) {
        append_byte(writer->out, ',');
        if (writer->spaced && !writer->blank)
            append_byte(writer->out, ' ');
    }
    json_flush_blank(writer);
    writer->needs_comma = writer->depth > 0;
}

static void json_begin(struct writer *writer, bool is_object) {
    json_separate(writer);
    append_byte(writer->out, is_object ? '{' : '[');
    writer->depth++;
    writer->needs_comma = false;
}

static void json_end(struct writer *writer, bool is_object) {
    json_flush_blank(writer);
    append_byte(writer->out, is_object ? '}' : ']');
    writer->needs_comma = --writer->depth > 0;
}

static bool json_must_escape(const struct writer *writer, uint32_t code) {
    return code == '"' || code == '\\' ||
           ((code < 0xa0 || writer->for_terminal) && text_is_control(code));
}

static void json_escape(const struct writer *writer, uint32_t code) {
    if (code == '"' || code == '\\')
        bytes_append(writer->out, (char[]){'\\', (char)code}, 2);
    else if (code == '\n' && writer->for_terminal)
        bytes_append_text(writer->out, "\\n");
    else
        bytes_printf(writer->out, "\\u%04x", (unsigned)code);
}

static void json_text(struct writer *writer, const char *text, size_t size, bool is_key) {
    json_separate(writer);
    append_byte(writer->out, '"');
    size_t copied = 0;
    for (size_t at = 0; at < size;) {
        uint32_t code = 0;
        size_t length = next_character(text + at, size - at, &code);
        if (length && !json_must_escape(writer, code)) {
            at += length;
            continue;
        }
        bytes_append(writer->out, text + copied, at - copied);
        json_escape(writer, length ? code : 0xfffd);
        at += length ? length : 1;
        copied = at;
    }
    bytes_append(writer->out, text + copied, size - copied);
    append_byte(writer->out, '"');
    if (!is_key)
        return;
    append_byte(writer->out, ':');
    if (writer->spaced)
        append_byte(writer->out, ' ');
    writer->needs_comma = false;
}

static void json_encoded(struct writer *writer, const void *data, size_t size) {
    json_separate(writer);
    bytes_append(writer->out, data, size);
}

static void json_decimal(struct writer *writer, int64_t value, int places) {
    char digits[DECIMAL_TEXT_SIZE];
    json_encoded(writer, digits, strlen(decimal_format(value, places, digits)));
}

static void json_literal(struct writer *writer, enum literal literal) {
    static const char *const words[] = {"false", "true", "null"};
    json_encoded(writer, words[literal], strlen(words[literal]));
}

static void json_merge(struct writer *writer, struct span object) {
    if (object.size > 2)
        json_encoded(writer, object.data + 1, object.size - 2);
}

static const struct writer_format json_format = {
    json_begin, json_end, json_text, json_decimal, json_literal, json_encoded, json_merge};

struct writer writer_json(struct bytes *out) {
    return (struct writer){.out = out, .format = &json_format};
}

struct writer writer_spaced_json(struct bytes *out) {
    return (struct writer){
        .out = out, .format = &json_format, .spaced = true, .for_terminal = true};
}

/* CBOR. `open[depth].items` counts the keys and values of the innermost container. */

enum { CBOR_MAX_HEAD = 9 };

static void cbor_put_item(struct writer *writer, const void *data, size_t size) {
    writer->open[writer->depth].items++;
    bytes_append(writer->out, data, size);
}

/* A container's head holds its count, which is known only at its end. One byte is left for the
 * head; a container of more than 23 items is moved up to make more room. */
static void cbor_put_begin(struct writer *writer, bool is_object) {
    (void)is_object;
    ENSURE(writer->depth < WRITER_MAX_CBOR_DEPTH);
    cbor_put_item(writer, "", 1);
    writer->open[++writer->depth] = (struct writer_container){.body_at = writer->out->size};
}

static void cbor_put_end(struct writer *writer, bool is_object) {
    struct bytes *out = writer->out;
    struct writer_container container = writer->open[writer->depth--];
    uint8_t head[CBOR_MAX_HEAD];
    size_t size = is_object ? cbor_encode_map_start(container.items / 2, head, sizeof head)
                            : cbor_encode_array_start(container.items, head, sizeof head);
    if (!bytes_reserve(out, size) || out->failed)
        return;
    uint8_t *body = out->data + container.body_at;
    if (size > 1)
        memmove(body + size - 1, body, out->size - container.body_at);
    memcpy(body - 1, head, size);
    out->size += size - 1;
}

static void cbor_put_string(struct writer *writer, const void *text, size_t size) {
    uint8_t head[CBOR_MAX_HEAD];
    cbor_put_item(writer, head, cbor_encode_string_start(size, head, sizeof head));
    bytes_append(writer->out, text, size);
}

static void cbor_put_text(struct writer *writer, const char *text, size_t size, bool is_key) {
    (void)is_key;
    struct bytes mended = {0};
    size_t copied = 0;
    for (size_t at = 0, length = 0; at < size; at += length ? length : 1) {
        uint32_t code = 0;
        length = next_character(text + at, size - at, &code);
        if (length)
            continue;
        bytes_append(&mended, text + copied, at - copied);
        bytes_append_text(&mended, "\xef\xbf\xbd");
        copied = at + 1;
    }
    if (!copied) {
        cbor_put_string(writer, text, size);
        return;
    }
    bytes_append(&mended, text + copied, size - copied);
    cbor_put_string(writer, mended.data, mended.size);
    writer->out->failed |= mended.failed;
    bytes_release(&mended);
}

static void cbor_put_double(struct writer *writer, double value) {
    uint8_t item[CBOR_MAX_HEAD];
    cbor_put_item(writer, item, cbor_encode_double(value, item, sizeof item));
}

/* Below 2^53 the value and the power of ten are exact as doubles, so their quotient is the double
 * that a JSON reader gives for the digits. */
static void cbor_put_decimal(struct writer *writer, int64_t value, int places) {
    int64_t scale = 1;
    for (; places > 0; places--)
        scale *= 10;
    int64_t whole = value / scale;
    uint8_t item[CBOR_MAX_HEAD];
    if (value % scale)
        cbor_put_double(writer, (double)value / (double)scale);
    else if (whole < 0)
        cbor_put_item(writer, item, cbor_encode_negint(~(uint64_t)whole, item, sizeof item));
    else
        cbor_put_item(writer, item, cbor_encode_uint((uint64_t)whole, item, sizeof item));
}

static void cbor_put_literal(struct writer *writer, enum literal literal) {
    uint8_t item = 0;
    cbor_put_item(writer, &item,
                  literal == LITERAL_NULL ? cbor_encode_null(&item, 1)
                                          : cbor_encode_bool(literal == LITERAL_TRUE, &item, 1));
}

/* The low five bits of a head are the count, or from 24 up say that 1, 2, 4 or 8 bytes hold it. */
static void cbor_put_merged(struct writer *writer, struct span object) {
    size_t count = object.data[0] & 31U;
    size_t head_size = count < 24 ? 1 : 1 + ((size_t)1 << (count - 24));
    for (size_t i = 1; i < head_size; i++)
        count = (i > 1 ? count << 8 : 0) | object.data[i];
    writer->open[writer->depth].items += 2 * count;
    bytes_append(writer->out, object.data + head_size, object.size - head_size);
}

static const struct writer_format cbor_format = {cbor_put_begin,   cbor_put_end,     cbor_put_text,
                                                 cbor_put_decimal, cbor_put_literal, cbor_put_item,
                                                 cbor_put_merged};

struct writer writer_cbor(struct bytes *out) {
    return (struct writer){.out = out, .format = &cbor_format};
}

/* Both formats. */

void writer_key(struct writer *writer, const char *key, size_t size) {
    writer->format->text(writer, key, size, true);
}

/* Writes the key, if there is one, and returns the format with which to write the value. */
static const struct writer_format *after_key(struct writer *writer, const char *key) {
    if (key)
        writer_key(writer, key, strlen(key));
    return writer->format;
}

void writer_begin_object(struct writer *writer, const char *key) {
    after_key(writer, key)->begin(writer, true);
}

void writer_end_object(struct writer *writer) {
    ENSURE(writer->depth > 0);
    writer->format->end(writer, true);
}

void writer_begin_array(struct writer *writer, const char *key) {
    after_key(writer, key)->begin(writer, false);
}

void writer_end_array(struct writer *writer) {
    ENSURE(writer->depth > 0);
    writer->format->end(writer, false);
}

void writer_null(struct writer *writer, const char *key) {
    after_key(writer, key)->literal(writer, LITERAL_NULL);
}

void writer_bool(struct writer *writer, const char *key, bool value) {
    after_key(writer, key)->literal(writer, value ? LITERAL_TRUE : LITERAL_FALSE);
}

void writer_int(struct writer *writer, const char *key, int64_t value) {
    writer_decimal(writer, key, value, 0);
}

void writer_int_or_null(struct writer *writer, const char *key, int64_t value) {
    if (value)
        writer_int(writer, key, value);
    else
        writer_null(writer, key);
}

void writer_decimal(struct writer *writer, const char *key, int64_t value, int places) {
    after_key(writer, key)->decimal(writer, value, places);
}

void writer_real(struct writer *writer, const char *key, double value) {
    if (after_key(writer, key) == &cbor_format) {
        cbor_put_double(writer, value);
    } else if (isnan(value)) {
        writer_null(writer, NULL);
    } else if (isinf(value)) {
        /* JSON has no infinity, but most readers take a number that is too large for one. */
        writer_encoded_json(writer, NULL, value < 0 ? "-9e999" : "9e999");
    } else {
        char digits[32];
        for (int precision = DBL_DIG; precision <= DBL_DECIMAL_DIG; precision++) {
            (void)snprintf(digits, sizeof digits, "%.*g", precision, value);
            if (strtod(digits, NULL) == value)
                break;
        }
        writer_encoded_json(writer, NULL, digits);
    }
}

void writer_text(struct writer *writer, const char *key, const char *text) {
    if (text)
        writer_sized_text(writer, key, text, strlen(text));
    else
        writer_null(writer, key);
}

void writer_sized_text(struct writer *writer, const char *key, const char *text, size_t size) {
    after_key(writer, key)->text(writer, size ? text : "", size, false);
}

void writer_encoded(struct writer *writer, const char *key, struct span value) {
    after_key(writer, key)->encoded(writer, value.data, value.size);
}

void writer_encoded_json(struct writer *writer, const char *key, const char *json) {
    ENSURE(writer->format == &json_format);
    json = json ? json : "null";
    after_key(writer, key)->encoded(writer, json, strlen(json));
}

void writer_merge(struct writer *writer, const struct bytes *object) {
    writer->out->failed |= object->failed;
    if (!object->failed && object->size)
        writer->format->merge(writer, bytes_span(object));
}

void writer_break(struct writer *writer, const char *blank) {
    writer->blank = blank;
}

void writer_end_line(struct writer *writer) {
    ENSURE(writer->depth == 0);
    if (writer->format == &json_format)
        append_byte(writer->out, '\n');
}
