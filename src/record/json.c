/* Described values as JSON text. */
#include "record/json.h"

#include "base/decimal.h"
#include "base/hash.h"

#include <limits.h>

void json_put_decimal(struct bytes *out, int64_t number, int places) {
    char text[DECIMAL_TEXT_SIZE];
    bytes_append_text(out, decimal_format(number, places, text));
}

/* The size of the control character at `text`, or 0. JSON allows DEL and the C1 controls as they
 * are, but a terminal obeys them. The character's last byte is its code. */
static size_t control_size(const char *text) {
    unsigned char first = (unsigned char)text[0];
    if (first < ' ' || first == 0x7f)
        return 1;
    return first == 0xc2 && ((unsigned char)text[1] & 0xe0) == 0x80 ? 2 : 0;
}

void json_put_text(struct bytes *out, const char *text) {
    if (!text) {
        bytes_append_text(out, "null");
        return;
    }
    bytes_append_text(out, "\"");
    while (*text) {
        size_t plain = 0;
        while (!control_size(text + plain) && text[plain] != '"' && text[plain] != '\\')
            plain++;
        bytes_append(out, text, plain);
        text += plain;
        if (*text == '"' || *text == '\\') {
            bytes_printf(out, "\\%c", *text++);
        } else if (*text) {
            text += control_size(text);
            bytes_printf(out, "\\u%04x", (unsigned char)text[-1]);
        }
    }
    bytes_append_text(out, "\"");
}

static void put_point(struct bytes *out, struct point point) {
    const int32_t coordinates[] = {point.x, point.y, point.z};
    for (size_t i = 0; i < COUNT_OF(coordinates); i++) {
        bytes_append_text(out, i ? "," : "[");
        json_put_decimal(out, coordinates[i], type_point.places);
    }
    bytes_append_text(out, "]");
}

static void put_list(struct bytes *out, const struct type *item, struct any_list list) {
    bytes_append_text(out, "[");
    for (size_t i = 0; i < list.count; i++) {
        bytes_append_text(out, i ? "," : "");
        json_put(out, item, (const char *)list.items + i * item->size);
    }
    bytes_append_text(out, "]");
}

static void put_members(struct bytes *out, const struct type *type, const void *value,
                        unsigned first_key, unsigned end_key) {
    const char *separator = "";
    bytes_append_text(out, "{");
    for (const struct member *member = type->members; member < type->members + type->count;
         member++) {
        const void *part = (const char *)value + member->offset;
        if (member->key < first_key || member->key >= end_key ||
            type_is_default(member->type, part))
            continue;
        bytes_append_text(out, separator);
        json_put_text(out, member->name);
        bytes_append_text(out, ":");
        json_put(out, member->type, part);
        separator = ",";
    }
    bytes_append_text(out, "}");
}

void json_put_from(struct bytes *out, const struct type *type, const void *value,
                   unsigned first_key) {
    put_members(out, type, value, first_key, FIRST_NOTE_KEY);
}

static void put_value(struct bytes *out, const struct value *value) {
    if (value->kind == VALUE_NUMBER)
        json_put_decimal(out, value->number, type_value.places);
    else if (value->kind == VALUE_BOOL)
        bytes_append_text(out, value->number ? "true" : "false");
    else
        json_put_text(out, value->text);
}

static void put_hex(struct bytes *out, struct span span) {
    bytes_append_text(out, "\"");
    for (size_t i = 0; i < span.size; i++)
        bytes_printf(out, "%02x", span.data[i]);
    bytes_append_text(out, "\"");
}

void json_put(struct bytes *out, const struct type *type, const void *value) {
    char hash[HASH_TEXT_SIZE];
    bool optional = type->form == FORM_MAYBE_INT || type->form == FORM_MAYBE_POINT;
    if (optional && type_is_default(type, value)) {
        json_put_text(out, NULL);
        return;
    }
    switch (type->form) {
    case FORM_INT:
        if (type->names)
            json_put_text(out, type->names[*(const int64_t *)value]);
        else
            json_put_decimal(out, *(const int64_t *)value, type->places);
        break;
    case FORM_MAYBE_INT:
        if (type == &type_maybe_bool)
            bytes_append_text(out, ((const struct maybe_int *)value)->value ? "true" : "false");
        else
            json_put_decimal(out, ((const struct maybe_int *)value)->value, type->places);
        break;
    case FORM_HASH:
        json_put_text(out, hash_format(*(const uint64_t *)value, hash));
        break;
    case FORM_BOOL:
        bytes_append_text(out, *(const bool *)value ? "true" : "false");
        break;
    case FORM_TEXT:
        json_put_text(out, *(const char *const *)value);
        break;
    case FORM_BYTES:
    case FORM_CBOR:
        put_hex(out, *(const struct span *)value);
        break;
    case FORM_POINT:
        put_point(out, *(const struct point *)value);
        break;
    case FORM_MAYBE_POINT:
        put_point(out, ((const struct maybe_point *)value)->value);
        break;
    case FORM_POINTS:
        put_list(out, &type_point, type_list(value));
        break;
    case FORM_VALUE:
        put_value(out, value);
        break;
    case FORM_LIST:
        put_list(out, type->item, type_list(value));
        break;
    case FORM_STRUCT:
        put_members(out, type, value, 0, UINT_MAX);
        break;
    }
}
