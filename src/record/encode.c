/* Encodes values as canonical CBOR. */
#include "record/codec.h"

#include <cbor.h>
#include <string.h>

enum { HEAD_BYTES = 9, ONE_BYTE = 24 };

/* Calls one of libcbor's encoders, whose last two arguments are the room to write in. */
#define PUT_HEAD(out, call)                                                                        \
    do {                                                                                           \
        uint8_t *end = bytes_reserve(out, HEAD_BYTES);                                             \
        if (end)                                                                                   \
            (out)->size += (call);                                                                 \
    } while (0)

void codec_put_number(struct bytes *out, uint64_t number) {
    PUT_HEAD(out, cbor_encode_uint(number, end, HEAD_BYTES));
}

void codec_put_array(struct bytes *out, size_t count) {
    PUT_HEAD(out, cbor_encode_array_start(count, end, HEAD_BYTES));
}

void codec_open_map(struct bytes *out) {
    PUT_HEAD(out, cbor_encode_indef_map_start(end, HEAD_BYTES));
}

void codec_close_map(struct bytes *out) {
    PUT_HEAD(out, cbor_encode_break(end, HEAD_BYTES));
}

/* Nearly every key is a number that is its own one byte. */
static inline void put_key(struct bytes *out, unsigned key) {
    if (key < ONE_BYTE && out->size < out->capacity)
        out->data[out->size++] = (uint8_t)key;
    else
        codec_put_number(out, key);
}

static inline void put_int(struct bytes *out, int64_t number) {
    if (number >= 0 && number < ONE_BYTE)
        put_key(out, (unsigned)number);
    else if (number >= 0)
        codec_put_number(out, (uint64_t)number);
    else
        PUT_HEAD(out, cbor_encode_negint((uint64_t)(-1 - number), end, HEAD_BYTES));
}

static void put_bool(struct bytes *out, bool truth) {
    PUT_HEAD(out, cbor_encode_bool(truth, end, HEAD_BYTES));
}

static void put_text(struct bytes *out, const char *text) {
    size_t size = strlen(text);
    PUT_HEAD(out, cbor_encode_string_start(size, end, HEAD_BYTES));
    bytes_append(out, text, size);
}

static void put_bytes(struct bytes *out, struct span span) {
    PUT_HEAD(out, cbor_encode_bytestring_start(span.size, end, HEAD_BYTES));
    bytes_append(out, span.data, span.size);
}

static void put_points(struct bytes *out, const struct point *points, size_t count) {
    struct point last = {0};
    codec_put_array(out, count * 3);
    for (size_t i = 0; i < count; last = points[i++]) {
        put_int(out, (int64_t)points[i].x - last.x);
        put_int(out, (int64_t)points[i].y - last.y);
        put_int(out, (int64_t)points[i].z - last.z);
    }
}

/* An entity is the map {0: name}, which tells it from text. */
static void put_entity(struct bytes *out, const char *name) {
    codec_open_map(out);
    put_key(out, 0);
    put_text(out, name);
    codec_close_map(out);
}

static void put_value(struct bytes *out, const struct value *value) {
    if (value->kind == VALUE_TEXT)
        put_text(out, value->text);
    else if (value->kind == VALUE_BOOL)
        put_bool(out, value->number != 0);
    else if (value->kind == VALUE_ENTITY)
        put_entity(out, value->text);
    else if (value->kind == VALUE_LIST)
        codec_put(out, &type_values, &value->list);
    else
        put_int(out, value->number);
}

static void put_list(struct bytes *out, const struct type *item, struct any_list list) {
    codec_put_array(out, list.count);
    for (size_t i = 0; i < list.count; i++)
        codec_put(out, item, (const char *)list.items + i * item->size);
}

static size_t put_struct(struct bytes *out, const struct type *type, const void *value) {
    codec_open_map(out);
    size_t substance = out->size;
    for (const struct member *member = type->members; member < type->members + type->count;
         member++) {
        const void *part = (const char *)value + member->offset;
        if (type_is_default(member->type, part))
            continue;
        put_key(out, member->key);
        if (member->type->form == FORM_INT)
            put_int(out, *(const int64_t *)part);
        else
            codec_put(out, member->type, part);
        if (member->key < FIRST_NOTE_KEY)
            substance = out->size;
    }
    codec_close_map(out);
    return substance;
}

static bool is_null(const struct type *type, const void *value) {
    const unsigned nullable = 1U << FORM_MAYBE_INT | 1U << FORM_MAYBE_POINT | 1U << FORM_TEXT |
                              1U << FORM_VALUE | 1U << FORM_CBOR;
    return (nullable >> type->form & 1) && type_is_default(type, value);
}

size_t codec_put(struct bytes *out, const struct type *type, const void *value) {
    if (is_null(type, value)) {
        PUT_HEAD(out, cbor_encode_null(end, HEAD_BYTES));
        return out->size;
    }
    switch (type->form) {
    case FORM_INT:
        put_int(out, *(const int64_t *)value);
        break;
    case FORM_MAYBE_INT:
        put_int(out, ((const struct maybe_int *)value)->value);
        break;
    case FORM_HASH:
        codec_put_number(out, *(const uint64_t *)value);
        break;
    case FORM_BOOL:
        put_bool(out, *(const bool *)value);
        break;
    case FORM_TEXT:
        put_text(out, *(const char *const *)value);
        break;
    case FORM_BYTES:
        put_bytes(out, *(const struct span *)value);
        break;
    case FORM_CBOR:
        bytes_append(out, type_list(value).items, type_list(value).count);
        break;
    case FORM_POINT:
        put_points(out, value, 1);
        break;
    case FORM_MAYBE_POINT:
        put_points(out, &((const struct maybe_point *)value)->value, 1);
        break;
    case FORM_POINTS:
        put_points(out, type_list(value).items, type_list(value).count);
        break;
    case FORM_VALUE:
        put_value(out, value);
        break;
    case FORM_LIST:
        put_list(out, type->item, type_list(value));
        break;
    case FORM_STRUCT:
        return put_struct(out, type, value);
    }
    return out->size;
}
