/* Writes values that a `struct type` describes, in either of the writer's formats. */
#include "record/writer.h"

#include "base/hash.h"
#include "record/cue.h"

#include <limits.h>

void writer_point(struct writer *writer, const char *key, struct point point) {
    writer_begin_array(writer, key);
    writer_decimal(writer, NULL, point.x, type_point.places);
    writer_decimal(writer, NULL, point.y, type_point.places);
    writer_decimal(writer, NULL, point.z, type_point.places);
    writer_end_array(writer);
}

static void put_list(struct writer *writer, const char *key, const struct type *item,
                     struct any_list list) {
    writer_begin_array(writer, key);
    for (size_t i = 0; i < list.count; i++)
        writer_value(writer, NULL, item, (const char *)list.items + i * item->size);
    writer_end_array(writer);
}

static void put_members(struct writer *writer, const struct type *type, const void *value,
                        unsigned first_key, unsigned end_key) {
    for (const struct member *member = type->members; member < type->members + type->count;
         member++) {
        const void *part = (const char *)value + member->offset;
        if (member->key >= first_key && member->key < end_key &&
            !type_is_default(member->type, part))
            writer_value(writer, member->name, member->type, part);
    }
}

void writer_members(struct writer *writer, const struct type *type, const void *value,
                    unsigned first_key) {
    put_members(writer, type, value, first_key, cue_shows_notes(type) ? UINT_MAX : FIRST_NOTE_KEY);
}

static void put_variable(struct writer *writer, const char *key, const struct value *value) {
    if (value->kind == VALUE_NUMBER)
        writer_decimal(writer, key, value->number, type_value.places);
    else if (value->kind == VALUE_BOOL)
        writer_bool(writer, key, value->number);
    else if (value->kind == VALUE_LIST)
        put_list(writer, key, &type_value, type_list(&value->list));
    else
        writer_text(writer, key, value->text);
}

static void put_hex(struct writer *writer, const char *key, struct span span) {
    struct bytes hex = {0};
    for (size_t i = 0; i < span.size; i++)
        bytes_printf(&hex, "%02x", span.data[i]);
    writer_text(writer, key, bytes_text(&hex));
    writer->out->failed |= hex.failed;
    bytes_release(&hex);
}

void writer_value(struct writer *writer, const char *key, const struct type *type,
                  const void *value) {
    char hash[HASH_TEXT_SIZE];
    bool optional = type->form == FORM_MAYBE_INT || type->form == FORM_MAYBE_POINT;
    if (optional && type_is_default(type, value)) {
        writer_null(writer, key);
        return;
    }
    switch (type->form) {
    case FORM_INT:
        if (type->names)
            writer_text(writer, key, type->names[*(const int64_t *)value]);
        else
            writer_decimal(writer, key, *(const int64_t *)value, type->places);
        break;
    case FORM_MAYBE_INT:
        if (type == &type_maybe_bool)
            writer_bool(writer, key, ((const struct maybe_int *)value)->value);
        else
            writer_decimal(writer, key, ((const struct maybe_int *)value)->value, type->places);
        break;
    case FORM_HASH:
        writer_text(writer, key, hash_format(*(const uint64_t *)value, hash));
        break;
    case FORM_BOOL:
        writer_bool(writer, key, *(const bool *)value);
        break;
    case FORM_TEXT:
        writer_text(writer, key, *(const char *const *)value);
        break;
    case FORM_BYTES:
    case FORM_CBOR:
        put_hex(writer, key, *(const struct span *)value);
        break;
    case FORM_POINT:
        writer_point(writer, key, *(const struct point *)value);
        break;
    case FORM_MAYBE_POINT:
        writer_point(writer, key, ((const struct maybe_point *)value)->value);
        break;
    case FORM_POINTS:
        put_list(writer, key, &type_point, type_list(value));
        break;
    case FORM_VALUE:
        put_variable(writer, key, value);
        break;
    case FORM_LIST:
        put_list(writer, key, type->item, type_list(value));
        break;
    case FORM_STRUCT:
        writer_begin_object(writer, key);
        put_members(writer, type, value, 0, UINT_MAX);
        writer_end_object(writer);
        break;
    }
}

void json_put(struct bytes *out, const struct type *type, const void *value) {
    struct writer writer = writer_json(out);
    writer_value(&writer, NULL, type, value);
}

void json_put_decimal(struct bytes *out, int64_t number, int places) {
    struct writer writer = writer_json(out);
    writer_decimal(&writer, NULL, number, places);
}

void json_put_from(struct bytes *out, const struct type *type, const void *value,
                   unsigned first_key) {
    struct writer writer = writer_json(out);
    writer_begin_object(&writer, NULL);
    writer_members(&writer, type, value, first_key);
    writer_end_object(&writer);
}
