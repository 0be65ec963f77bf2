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

/* Notes why a well-formed item cannot be JSON. An id is sent back as it came, so it may hold
 * anything. */
static void note_fault(struct cbor_reader *reader, const char *why) {
    if (!reader->fault && !reader->in_id)
        reader->fault = why;
}

static struct cbor_nest *innermost(struct cbor_reader *reader) {
    return reader->depth ? &reader->nests[reader->depth - 1] : NULL;
}

static bool innermost_is(struct cbor_reader *reader, enum cbor_nest_kind kind) {
    return reader->depth && innermost(reader)->kind == kind;
}

/* An id is not rewritten, and nothing is after a fault. */
static bool is_writing(const struct cbor_reader *reader) {
    return !reader->fault && !reader->in_id;
}

static bool expects_key(struct cbor_reader *reader) {
    return innermost_is(reader, NEST_MAP) && innermost(reader)->seen % 2 == 0;
}

static void begin_item(struct cbor_reader *reader, bool is_text) {
    if (innermost_is(reader, NEST_TEXT) || innermost_is(reader, NEST_BYTES))
        give_up(reader, malformed);
    if (expects_key(reader) && !is_text)
        note_fault(reader, "a key must be text");
}

/* Writes the string that has been gathered, as a key or a value. */
static void end_string(struct cbor_reader *reader) {
    const char *text = bytes_text(&reader->string);
    size_t size = reader->string.failed ? 0 : reader->string.size;
    bool is_key = expects_key(reader);
    reader->json.failed |= reader->string.failed;
    reader->string.size = 0;
    if (is_writing(reader) && is_key)
        writer_key(&reader->writer, text, size);
    else if (is_writing(reader))
        writer_text(&reader->writer, NULL, text);
    if (!is_key || reader->depth != 1 || size != strlen("id") || strcmp(text, "id") != 0)
        return;
    if (is_writing(reader))
        writer_null(&reader->writer, NULL);
    reader->in_id = true;
    reader->id_at = reader->size;
}

static void close_nest(struct cbor_reader *reader) {
    enum cbor_nest_kind kind = reader->nests[--reader->depth].kind;
    if (kind == NEST_TEXT || kind == NEST_BYTES)
        end_string(reader);
    else if (is_writing(reader))
        (kind == NEST_MAP ? writer_end_object : writer_end_array)(&reader->writer);
}

/* The item that ends may be the last of several nests. */
static void end_item(struct cbor_reader *reader) {
    for (struct cbor_nest *nest; (nest = innermost(reader)); close_nest(reader)) {
        nest->seen++;
        if (reader->in_id && reader->depth == 1 && expects_key(reader)) {
            reader->in_id = false;
            reader->id_size = reader->size - reader->id_at;
        }
        if (nest->until_break || nest->seen < nest->count)
            return;
    }
    reader->whole = true;
}

/* A token as libcbor's callbacks report it. It is acted on afterwards, when its size is known. */
struct cbor_token {
    enum { IS_TAG, IS_WORD, IS_STRING, IS_OPENING, IS_BREAK } is;
    char word[32];
    const char *fault;
    struct span string;
    struct cbor_nest nest; /* a string has its kind */
};

static void open_nest(struct cbor_reader *reader, struct cbor_nest nest) {
    begin_item(reader, nest.kind == NEST_TEXT);
    if (reader->depth == MAX_MESSAGE_DEPTH) {
        give_up(reader, "a message nests at most 32 deep");
        return;
    }
    if (nest.count > MAX_MESSAGE_BYTES) {
        give_up(reader, too_long);
        return;
    }
    if (nest.kind == NEST_BYTES)
        note_fault(reader, "send text, not a byte string");
    nest.count *= nest.kind == NEST_MAP ? 2 : 1;
    reader->nests[reader->depth++] = nest;
    if (is_writing(reader) && (nest.kind == NEST_MAP || nest.kind == NEST_ARRAY))
        (nest.kind == NEST_MAP ? writer_begin_object : writer_begin_array)(&reader->writer, NULL);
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

static void gather_characters(struct cbor_reader *reader, struct span text) {
    if (text_valid_prefix((const char *)text.data, text.size) < text.size)
        note_fault(reader, "text must be UTF-8, with no NUL");
    bytes_append(&reader->string, text.data, text.size);
}

static void take_string(struct cbor_reader *reader, const struct cbor_token *token) {
    if (innermost_is(reader, token->nest.kind)) {
        gather_characters(reader, token->string);
        return;
    }
    begin_item(reader, token->nest.kind == NEST_TEXT);
    if (token->nest.kind == NEST_BYTES)
        note_fault(reader, "send text, not a byte string");
    gather_characters(reader, token->string);
    end_string(reader);
    end_item(reader);
}

static void take_token(struct cbor_reader *reader, const struct cbor_token *token) {
    switch (token->is) {
    case IS_TAG:
        break;
    case IS_WORD:
        begin_item(reader, false);
        if (token->fault)
            note_fault(reader, token->fault);
        if (is_writing(reader))
            writer_encoded_json(&reader->writer, NULL, token->word);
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

/* `digits` is the precision of the number's type, so that 0.1 is written as "0.1". */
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
    size_t size = in.size < MAX_MESSAGE_BYTES ? in.size : MAX_MESSAGE_BYTES;
    if (!reader->size)
        reader->writer = writer_json(&reader->json);
    while (!reader->whole && !reader->broken && reader->size < size) {
        struct cbor_token token = {.is = IS_TAG};
        struct cbor_decoder_result result =
            cbor_stream_decode(in.data + reader->size, size - reader->size, &callbacks, &token);
        if (result.status == CBOR_DECODER_NEDATA) {
            /* libcbor's sum wraps round for a length near the largest. */
            if (result.required > MAX_MESSAGE_BYTES || result.required <= size - reader->size)
                give_up(reader, too_long);
            break;
        }
        if (result.status != CBOR_DECODER_FINISHED) {
            give_up(reader, malformed);
            break;
        }
        reader->size += result.read;
        if (token.is == IS_TAG && token.fault)
            note_fault(reader, token.fault);
        take_token(reader, &token);
    }
    if (!reader->whole && !reader->broken && size == MAX_MESSAGE_BYTES)
        give_up(reader, too_long);
    if (reader->broken)
        return CBOR_BROKEN;
    return reader->whole ? CBOR_WHOLE : CBOR_WANTS_MORE;
}

void cbor_reader_release(struct cbor_reader *reader) {
    bytes_release(&reader->json);
    bytes_release(&reader->string);
    *reader = (struct cbor_reader){0};
}
