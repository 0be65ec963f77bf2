/* A client's CBOR to JSON, a token at a time. */
#include "apps/server/cbor_reader.h"

#include "base/text.h"
#include "record/token.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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

static void open_nest(struct cbor_reader *reader, enum cbor_nest_kind kind, bool until_break,
                      uint64_t count) {
    struct cbor_nest nest = {.kind = kind, .until_break = until_break, .count = count};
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

static void take_string(struct cbor_reader *reader, enum cbor_nest_kind kind, struct token token) {
    struct span text = {token.data, (size_t)token.number};
    if (innermost_is(reader, kind)) {
        gather_characters(reader, text);
        return;
    }
    begin_item(reader, kind == NEST_TEXT);
    if (kind == NEST_BYTES)
        note_fault(reader, "send text, not a byte string");
    gather_characters(reader, text);
    end_string(reader);
    end_item(reader);
}

/* Takes a number, a boolean or null. */
static void take_scalar(struct cbor_reader *reader, struct token token) {
    char json[32] = "null";
    begin_item(reader, false);
    if (token.kind == TOKEN_UNSIGNED) {
        (void)snprintf(json, sizeof json, "%" PRIu64, token.number);
    } else if (token.kind == TOKEN_NEGATIVE) {
        (void)snprintf(json, sizeof json, "-%" PRIu64, token.number + (token.number < UINT64_MAX));
    } else if (token.kind == TOKEN_BOOL) {
        (void)snprintf(json, sizeof json, "%s", token.number ? "true" : "false");
    } else if (token.kind == TOKEN_FLOAT || token.kind == TOKEN_DOUBLE) {
        /* No more digits than the type holds, so that 0.1 is written as "0.1". */
        int digits = token.kind == TOKEN_FLOAT ? FLT_DIG : DBL_DIG;
        do
            (void)snprintf(json, sizeof json, "%.*g", digits, token.real);
        while (digits++ < FLT_DECIMAL_DIG && strtof(json, NULL) != (float)token.real);
        if (!isfinite(token.real))
            note_fault(reader, "a number must be finite");
    }
    if (is_writing(reader))
        writer_encoded_json(&reader->writer, NULL, json);
    end_item(reader);
}

static void take_token(struct cbor_reader *reader, struct token token) {
    /* Only the tag that says "this is CBOR" leaves its item's meaning alone. */
    enum { SELF_DESCRIBED = 55799 };
    switch (token.kind) {
    case TOKEN_TAG:
        if (token.number != SELF_DESCRIBED)
            note_fault(reader, "send plain values, with no tags");
        break;
    case TOKEN_TEXT:
    case TOKEN_BYTES:
        take_string(reader, token.kind == TOKEN_TEXT ? NEST_TEXT : NEST_BYTES, token);
        break;
    case TOKEN_ARRAY:
    case TOKEN_COUNTED_MAP:
        open_nest(reader, token.kind == TOKEN_ARRAY ? NEST_ARRAY : NEST_MAP, false, token.number);
        break;
    case TOKEN_OPEN_ARRAY:
    case TOKEN_MAP:
        open_nest(reader, token.kind == TOKEN_MAP ? NEST_MAP : NEST_ARRAY, true, 0);
        break;
    case TOKEN_TEXT_CHUNKS:
    case TOKEN_BYTE_CHUNKS:
        open_nest(reader, token.kind == TOKEN_TEXT_CHUNKS ? NEST_TEXT : NEST_BYTES, true, 0);
        break;
    case TOKEN_BREAK:
        take_break(reader);
        break;
    default:
        take_scalar(reader, token);
    }
}

enum cbor_progress cbor_reader_read(struct cbor_reader *reader, struct span in) {
    size_t size = in.size < MAX_MESSAGE_BYTES ? in.size : MAX_MESSAGE_BYTES;
    if (!reader->size)
        reader->writer = writer_json(&reader->json);
    while (!reader->whole && !reader->broken && reader->size < size) {
        struct span rest = {in.data + reader->size, size - reader->size};
        struct token token = {0};
        enum codec_result result = token_take_any(&rest, &token);
        if (result == CODEC_MALFORMED)
            give_up(reader, malformed);
        else if (result && (token.number > MAX_MESSAGE_BYTES || token.number <= rest.size))
            give_up(reader, too_long);
        if (result)
            break;
        reader->size = size - rest.size;
        take_token(reader, token);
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
