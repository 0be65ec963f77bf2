/* The streaming writer of JSON and CBOR. All JSON that troupe makes, and the CBOR that it sends to
 * sockets, comes from here. (Logs have their own CBOR, with numbers for keys: see codec.h.)
 *
 *     struct writer writer = writer_json(&bytes);
 *     writer_begin_object(&writer, NULL);
 *     writer_text(&writer, "name", "ann");
 *     writer_decimal(&writer, "speed", 1400, 3);
 *     writer_end_object(&writer);                    {"name":"ann","speed":1.4}
 *
 * Each value takes a `key`: its name inside an object, and NULL anywhere else. The writer places
 * commas and escapes text. It owns no memory and no call fails: check `out->failed` at the end.
 * To stream JSON to a file, empty the buffer between any two calls. A CBOR buffer may be emptied
 * only between top-level values. */
#pragma once

#include "record/type.h"

struct json_t;

/* JSON may nest to any depth. */
enum { WRITER_MAX_CBOR_DEPTH = 12 };

struct writer {
    struct bytes *out;
    /* Two options for JSON, which may be changed between calls. */
    bool spaced;       /* a space follows each comma and colon */
    bool for_terminal; /* a line feed is \n, and characters that reorder text are escaped too */

    /* The rest is private. */
    const struct writer_format *format;
    bool needs_comma;
    const char *blank;
    size_t depth;
    struct writer_container {
        size_t body_at, items;
    } open[WRITER_MAX_CBOR_DEPTH + 1];
};

/* Returns a writer of compact JSON. Logs hold and hash this form, so its bytes may never change. */
struct writer writer_json(struct bytes *out);
/* Returns a writer of JSON with both options set, as most commands print it. */
struct writer writer_spaced_json(struct bytes *out);
/* Returns a writer of CBOR with definite lengths, which decodes to the same values as the JSON. */
struct writer writer_cbor(struct bytes *out);

void writer_begin_object(struct writer *writer, const char *key);
void writer_end_object(struct writer *writer);
void writer_begin_array(struct writer *writer, const char *key);
void writer_end_array(struct writer *writer);

/* Writes a key by itself. The value that follows takes NULL for its key. */
void writer_key(struct writer *writer, const char *key, size_t size);

void writer_null(struct writer *writer, const char *key);
void writer_bool(struct writer *writer, const char *key, bool value);
void writer_int(struct writer *writer, const char *key, int64_t value);
/* Writes null for 0, as for an id that is not set. */
void writer_int_or_null(struct writer *writer, const char *key, int64_t value);
/* Writes value / 10^places, digit for digit. In CBOR that is an integer if it is whole, and
 * otherwise the nearest double. */
void writer_decimal(struct writer *writer, const char *key, int64_t value, int places);
/* Writes the fewest digits, from 15 up, that read back as the same number. In JSON, NaN is null and
 * infinity is 9e999. Needs the C locale's decimal point. Not for the deterministic layers. */
void writer_real(struct writer *writer, const char *key, double value);
/* Writes null for NULL. Each byte that is not UTF-8 becomes U+FFFD. JSON has every control
 * character escaped, DEL and C1 included, since a terminal obeys them. */
void writer_text(struct writer *writer, const char *key, const char *text);
/* Does the same for text that may hold NUL. */
void writer_sized_text(struct writer *writer, const char *key, const char *text, size_t size);
/* Writes [x, y, z] in metres. */
void writer_point(struct writer *writer, const char *key, struct point point);

/* Writes a value as its type describes it. A struct shows the members not at their default. */
void writer_value(struct writer *writer, const char *key, const struct type *type,
                  const void *value);
/* Adds a struct's members to the open object. Leaves out those at their default, those whose key is
 * below `first_key`, and annotations. A cue keeps its annotations, which are for the game. */
void writer_members(struct writer *writer, const struct type *type, const void *value,
                    unsigned first_key);

/* Writes a value that Jansson has read, or null for NULL. */
void writer_parsed(struct writer *writer, const char *key, struct json_t *value);

/* Copies one value that is already valid in the writer's format, such as a client's id. */
void writer_encoded(struct writer *writer, const char *key, struct span value);
/* Does the same for JSON in a C string, such as SQLite returns. Writes null for NULL. */
void writer_encoded_json(struct writer *writer, const char *key, const char *json);
/* Adds to the open object the members of an object that a writer of the same format has made. A
 * buffer that has failed makes this writer's fail. */
void writer_merge(struct writer *writer, const struct bytes *object);

/* Puts white space, such as "\n ", before the next value or closing bracket and after any comma.
 * `blank` must last until then. CBOR ignores it. */
void writer_break(struct writer *writer, const char *blank);
/* Ends a top-level value with a line feed, as in JSON Lines. CBOR ignores it. */
void writer_end_line(struct writer *writer);

/* ---- Shorthands that append one value to a buffer as compact JSON: for a column of the store, or
 * a value inside a message. */

/* See writer_value and writer_decimal. */
void json_put(struct bytes *out, const struct type *type, const void *value);
void json_put_decimal(struct bytes *out, int64_t number, int places);
/* Appends an object of the members that writer_members writes. */
void json_put_from(struct bytes *out, const struct type *type, const void *value,
                   unsigned first_key);
