/* Writes JSON that Jansson has read. Jansson's own printer writes 0.1 as 0.10000000000000001, or
 * else loses digits, and leaves in characters that a terminal obeys. */
#include "record/writer.h"

#include <jansson.h>

void writer_parsed(struct writer *writer, const char *key, json_t *value) {
    const char *name = NULL;
    json_t *member = NULL;
    switch (value ? json_typeof(value) : JSON_NULL) {
    case JSON_OBJECT:
        writer_begin_object(writer, key);
        json_object_foreach(value, name, member) {
            writer_parsed(writer, name, member);
        }
        writer_end_object(writer);
        break;
    case JSON_ARRAY:
        writer_begin_array(writer, key);
        for (size_t i = 0; i < json_array_size(value); i++)
            writer_parsed(writer, NULL, json_array_get(value, i));
        writer_end_array(writer);
        break;
    case JSON_STRING:
        writer_sized_text(writer, key, json_string_value(value), json_string_length(value));
        break;
    case JSON_INTEGER:
        writer_int(writer, key, json_integer_value(value));
        break;
    case JSON_REAL:
        writer_real(writer, key, json_real_value(value));
        break;
    case JSON_TRUE:
    case JSON_FALSE:
        writer_bool(writer, key, json_is_true(value));
        break;
    case JSON_NULL:
        writer_null(writer, key);
        break;
    }
}
