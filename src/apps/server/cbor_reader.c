/* A client's CBOR to JSON, over libcbor's streaming decoder, which allocates nothing. */
#include "apps/server/cbor_reader.h"

#include "base/text.h"

#include <cbor.h>
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#if CBOR_MAJOR_VERSION == 0 && CBOR_MINOR_VERSION < 9
typedef size_t cbor_length;
#else
typedef uint64_t cbor_length;
#endif

static const char malformed[] = "bad CBOR";
static const char too_long[] = "a message is at most 64 KiB";

static void give_up(struct cbor_reader *reader, const char *why) {
    reader->broken = true;
    reader->fault = why;
}

/* An id goes back as it came, so it may hold anything. */
static void object_to(struct cbor_reader *reader, const char *why) {
    if (!reader->fault && !reader->in_id)
        reader->fault = why;
}

static struct cbor_nest *innermost(struct cbor_reader *reader) {
    return reader->depth ? &reader->nests[reader->depth - 1] : NULL;
}

static bool is_in_chunks(struct cbor_reader *reader, enum cbor_nest_kind kind) {
    return reader->depth && innermost(reader)->kind == kind;
}

static void begin_item(struct cbor_reader *reader, bool is_text) {
    const struct cbor_nest *nest = innermost(reader);
    if (!nest)
        return;
    if (nest->kind == NEST_TEXT || nest->kind == NEST_BYTES)
        give_up(reader, malformed);
    bool is_value = nest->kind == NEST_MAP && nest->seen % 2;
    if (nest->kind == NEST_MAP && !is_value && !is_text)
        object_to(reader, "a key must be text");
    if (nest->seen)
        bytes_append_text(&reader->json, is_value ? ":" : ",");
    if (reader->depth == 1)
        reader->item_json_at = reader->json.size;
}

static void watch_for_id(struct cbor_reader *reader) {
    struct bytes *json = &reader->json;
    if (reader->depth != 1 || reader->nests[0].kind != NEST_MAP || json->failed)
        return;
    if (reader->in_id) {
        reader->in_id = false;
        reader->id_size = reader->size - reader->id_at;
        json->size = reader->item_json_at;
        bytes_append_text(json, "null");
    } else if (reader->nests[0].seen % 2 &&
               !strcmp(bytes_text(json) + reader->item_json_at, "\"id\"")) {
        reader->in_id = true;
        reader->id_at = reader->size;
    }
}

static void close_nest(struct cbor_reader *reader) {
    bytes_append(&reader->json, &"]}\"\""[innermost(reader)->kind], 1);
    reader->depth--;
}

/* The item that ends may be the last of several nests. */
static void end_item(struct cbor_reader *reader) {
    for (struct cbor_nest *nest; (nest = innermost(reader)); close_nest(reader)) {
        nest->seen++;
        watch_for_id(reader);
        if (nest->until_break || nest->seen < nest->count)
            return;
    }
    reader->whole = true;
}

/* What one token was. Its effect waits until its size is known. */
struct cbor_token {
    enum { IS_TAG, IS_WORD, IS_STRING, IS_OPENING, IS_BREAK } is;
    char word[32];
    const char *fault;
    struct span string;
    struct cbor_nest nest; /* a string has its kind */
};

static void open_nest(struct cbor_reader *reader, struct cbor_nest nest) {
    begin_item(reader, nest.kind == NEST_TEXT);
    if (reader->depth == MOST_MESSAGE_DEPTH) {
        give_up(reader, "a message nests at most 32 deep");
        return;
    }
    if (nest.count > MOST_MESSAGE_BYTES) {
        give_up(reader, too_long);
        return;
    }
    if (nest.kind == NEST_BYTES)
        object_to(reader, "send text, not a byte string");
    nest.count *= nest.kind == NEST_MAP ? 2 : 1;
    reader->nests[reader->depth++] = nest;
    bytes_append(&reader->json, &"[{\"\""[nest.kind], 1);
    if (!nest.until_break && !nest.count) {
        close_nest(reader);
        end_item(reader);
    }
}

static void take_break(struct cbor_reader *reader) {
    const struct cbor_nest *nest = innermost(reader);
    if (!nest || !nest->until_break || (nest->kind == NEST_MAP && nest->seen % 2)) {
        give_up(reader, malformed);
        return;
    }
    close_nest(reader);
    end_item(reader);
}

static void put_characters(struct cbor_reader *reader, struct span text) {
    if (text_valid_prefix((const char *)text.data, text.size) < text.size)
        object_to(reader, "text must be UTF-8, with no NUL");
    for (size_t i = 0; i < text.size; i++) {
        if (text.data[i] < ' ' || text.data[i] == '"' || text.data[i] == '\\')
            bytes_printf(&reader->json, "\\u%04x", text.data[i]);
        else
            bytes_append(&reader->json, &text.data[i], 1);
    }
}

static void take_string(struct cbor_reader *reader, const struct cbor_token *token) {
    if (is_in_chunks(reader, token->nest.kind)) {
        put_characters(reader, token->string);
        return;
    }
    begin_item(reader, token->nest.kind == NEST_TEXT);
    if (token->nest.kind == NEST_BYTES)
        object_to(reader, "send text, not a byte string");
    bytes_append_text(&reader->json, "\"");
    put_characters(reader, token->string);
    bytes_append_text(&reader->json, "\"");
    end_item(reader);
}

static void take_token(struct cbor_reader *reader, const struct cbor_token *token) {
    switch (token->is) {
    case IS_TAG:
        break;
    case IS_WORD:
        begin_item(reader, false);
        if (token->fault)
            object_to(reader, token->fault);
        bytes_append_text(&reader->json, token->word);
        end_item(reader);
        break;
    case IS_STRING:
        take_string(reader, token);
        break;
    case IS_OPENING:
        open_nest(reader, token->nest);
        break;
    case IS_BREAK:
        take_break(reader);
        break;
    }
}

PRINTF_LIKE(2, 3) static void set_word(struct cbor_token *token, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    token->is = IS_WORD;
    (void)vsnprintf(token->word, sizeof token->word, format, arguments);
    va_end(arguments);
}

static void set_negative(struct cbor_token *token, uint64_t number) {
    set_word(token, "-%" PRIu64, number + (number < UINT64_MAX));
}

/* With as many digits as its type can be trusted for, 0.1 is "0.1" again. */
static void set_real(struct cbor_token *token, double number, int digits) {
    set_word(token, "%.*g", digits, number);
    if (!isfinite(number))
        token->fault = "a number must be finite";
}

static void on_float(void *token, float number) {
    int digits = FLT_DIG;
    do
        set_real(token, number, digits);
    while (digits++ < FLT_DECIMAL_DIG &&
           strtof(((struct cbor_token *)token)->word, NULL) != number);
}

static void on_double(void *token, double number) {
    set_real(token, number, DBL_DIG);
}

static void on_bool(void *token, bool value) {
    set_word(token, value ? "true" : "false");
}

static void on_null(void *token) {
    set_word(token, "null");
}

static void on_break(void *token) {
    ((struct cbor_token *)token)->is = IS_BREAK;
}

/* Only the tag that says "this is CBOR" leaves its item's meaning alone. */
static void on_tag(void *token, uint64_t tag) {
    enum { SELF_DESCRIBED = 55799 };
    if (tag != SELF_DESCRIBED)
        ((struct cbor_token *)token)->fault = "send plain values, with no tags";
}

#define ON_INTEGERS(bits)                                                                          \
    static void on_unsigned_##bits(void *token, uint##bits##_t number) {                           \
        set_word(token, "%" PRIu64, (uint64_t)number);                                             \
    }                                                                                              \
    static void on_negative_##bits(void *token, uint##bits##_t number) {                           \
        set_negative(token, number);                                                               \
    }
#define ON_STRING(name, its_kind)                                                                  \
    static void name(void *token, cbor_data data, cbor_length size) {                              \
        *(struct cbor_token *)token = (struct cbor_token){                                         \
            .is = IS_STRING, .string = {data, (size_t)size}, .nest.kind = (its_kind)};             \
    }
#define ON_COUNTED(name, its_kind)                                                                 \
    static void name(void *token, cbor_length count) {                                             \
        *(struct cbor_token *)token =                                                              \
            (struct cbor_token){.is = IS_OPENING, .nest = {.kind = (its_kind), .count = count}};   \
    }
#define ON_UNCOUNTED(name, its_kind)                                                               \
    static void name(void *token) {                                                                \
        *(struct cbor_token *)token = (struct cbor_token){                                         \
            .is = IS_OPENING, .nest = {.kind = (its_kind), .until_break = true}};                  \
    }

/* clang-format off */
ON_INTEGERS(8)
ON_INTEGERS(16)
ON_INTEGERS(32)
ON_INTEGERS(64)
ON_STRING(on_text, NEST_TEXT)
ON_STRING(on_bytes, NEST_BYTES)
ON_COUNTED(on_array, NEST_ARRAY)
ON_COUNTED(on_map, NEST_MAP)
ON_UNCOUNTED(on_open_array, NEST_ARRAY)
ON_UNCOUNTED(on_open_map, NEST_MAP)
ON_UNCOUNTED(on_open_text, NEST_TEXT)
ON_UNCOUNTED(on_open_bytes, NEST_BYTES)
/* clang-format on */

static const struct cbor_callbacks callbacks = {
    .uint8 = on_unsigned_8,
    .uint16 = on_unsigned_16,
    .uint32 = on_unsigned_32,
    .uint64 = on_unsigned_64,
    .negint8 = on_negative_8,
    .negint16 = on_negative_16,
    .negint32 = on_negative_32,
    .negint64 = on_negative_64,
    .byte_string = on_bytes,
    .byte_string_start = on_open_bytes,
    .string = on_text,
    .string_start = on_open_text,
    .array_start = on_array,
    .indef_array_start = on_open_array,
    .map_start = on_map,
    .indef_map_start = on_open_map,
    .indef_break = on_break,
    .tag = on_tag,
    .float2 = on_float,
    .float4 = on_float,
    .float8 = on_double,
    .boolean = on_bool,
    .null = on_null,
    .undefined = on_null,
};

enum cbor_progress cbor_reader_read(struct cbor_reader *reader, struct span in) {
    size_t size = in.size < MOST_MESSAGE_BYTES ? in.size : MOST_MESSAGE_BYTES;
    while (!reader->whole && !reader->broken && reader->size < size) {
        struct cbor_token token = {.is = IS_TAG};
        struct cbor_decoder_result result =
            cbor_stream_decode(in.data + reader->size, size - reader->size, &callbacks, &token);
        if (result.status == CBOR_DECODER_NEDATA) {
            /* libcbor's sum wraps round for a length near the largest. */
            if (result.required > MOST_MESSAGE_BYTES || result.required <= size - reader->size)
                give_up(reader, too_long);
            break;
        }
        if (result.status != CBOR_DECODER_FINISHED) {
            give_up(reader, malformed);
            break;
        }
        reader->size += result.read;
        if (token.is == IS_TAG && token.fault)
            object_to(reader, token.fault);
        take_token(reader, &token);
    }
    if (!reader->whole && !reader->broken && size == MOST_MESSAGE_BYTES)
        give_up(reader, too_long);
    if (reader->broken)
        return CBOR_BROKEN;
    return reader->whole ? CBOR_WHOLE : CBOR_WANTS_MORE;
}

void cbor_reader_release(struct cbor_reader *reader) {
    bytes_release(&reader->json);
    *reader = (struct cbor_reader){0};
}
