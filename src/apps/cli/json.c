/* JSON results. */
#include "apps/cli/json.h"

#include "apps/cli/terminal.h"
#include "base/text.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

void cli_append_json_text(struct bytes *json, const char *text, size_t size) {
    bytes_append_text(json, "\"");
    for (size_t at = 0, length = 0; at < size; at += length ? length : 1) {
        uint32_t code = 0;
        length = text_character(text + at, size - at, &code);
        if (!length)
            bytes_append_text(json, text[at] ? "\\ufffd" : "\\u0000");
        else if (code == '"' || code == '\\' || code == '\n')
            bytes_printf(json, "\\%c", code == '\n' ? 'n' : text[at]);
        else if (terminal_obeys(code))
            bytes_printf(json, "\\u%04x", (unsigned)code);
        else
            bytes_append(json, text + at, length);
    }
    bytes_append_text(json, "\"");
}

void cli_append_real(struct bytes *text, double value) {
    char digits[32];
    for (int precision = DBL_DIG; precision <= DBL_DECIMAL_DIG; precision++) {
        (void)snprintf(digits, sizeof digits, "%.*g", precision, value);
        if (strtod(digits, NULL) == value)
            break;
    }
    bytes_append_text(text, digits);
}

static void append_value(struct bytes *json, json_t *value);

static void append_object(struct bytes *json, json_t *object) {
    const char *separator = "";
    bytes_append_text(json, "{");
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        const char *key = json_object_iter_key(at);
        bytes_append_text(json, separator);
        cli_append_json_text(json, key, strlen(key));
        bytes_append_text(json, ": ");
        append_value(json, json_object_iter_value(at));
        separator = ", ";
    }
    bytes_append_text(json, "}");
}

static void append_value(struct bytes *json, json_t *value) {
    switch (json_typeof(value)) {
    case JSON_OBJECT:
        append_object(json, value);
        break;
    case JSON_ARRAY:
        bytes_append_text(json, "[");
        for (size_t i = 0; i < json_array_size(value); i++) {
            bytes_append_text(json, i ? ", " : "");
            append_value(json, json_array_get(value, i));
        }
        bytes_append_text(json, "]");
        break;
    case JSON_STRING:
        cli_append_json_text(json, json_string_value(value), json_string_length(value));
        break;
    case JSON_INTEGER:
        bytes_printf(json, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
        break;
    case JSON_REAL:
        cli_append_real(json, json_real_value(value));
        break;
    case JSON_TRUE:
    case JSON_FALSE:
        bytes_append_text(json, json_is_true(value) ? "true" : "false");
        break;
    case JSON_NULL:
        bytes_append_text(json, "null");
        break;
    }
}

void output_json(struct output *out, json_t *value) {
    struct bytes json = {.failed = !value};
    if (value)
        append_value(&json, value);
    bytes_append_text(&json, "\n");
    output_drain(out, &json);
    bytes_release(&json);
    json_decref(value);
}

json_t *cli_json_decimal(int64_t value, int places) {
    int64_t scale = 1;
    for (; places > 0; places--)
        scale *= 10;
    return value % scale ? json_real((double)value / (double)scale) : json_integer(value / scale);
}

json_t *cli_json_text(const char *text) {
    return text ? json_string_nocheck(text) : json_null();
}
