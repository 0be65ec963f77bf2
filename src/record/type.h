/* Descriptions of plain data. One table a struct drives its encoding, its JSON and its copying.
 *
 * A member at its default (all zeroes, or an empty list) is left out of the encoding, so a release
 * can add members without changing any older hash. Keys are permanent. */
#ifndef TROUPE_RECORD_TYPE_H
#define TROUPE_RECORD_TYPE_H

#include "base/bytes.h"
#include "base/point.h"
#include "base/pool.h"

/* Every list has this shape. */
#define LIST_OF(type)                                                                              \
    struct {                                                                                       \
        const type *items; /* NOLINT(bugprone-macro-parentheses): a type */                        \
        size_t count;                                                                              \
    }

struct ints {
    const int64_t *items;
    size_t count;
};

struct maybe_int {
    bool set;
    int64_t value;
};

struct maybe_point {
    bool set;
    struct point value;
};

#define SOME_INT(number) ((struct maybe_int){true, number})
#define SOME_POINT(point) ((struct maybe_point){true, point})

/* What a variable holds. */
struct value {
    enum value_kind { VALUE_NONE, VALUE_NUMBER, VALUE_BOOL, VALUE_TEXT } kind;
    int64_t number; /* in thousandths; 0 or 1 for a boolean */
    const char *text;
};

/* How a value is held in C. */
enum form {
    FORM_INT,         /* int64_t, below 2^53 in size; an enumerator if the type has names */
    FORM_MAYBE_INT,   /* struct maybe_int */
    FORM_HASH,        /* uint64_t */
    FORM_BOOL,        /* bool */
    FORM_TEXT,        /* const char *, or NULL */
    FORM_BYTES,       /* struct span */
    FORM_CBOR,        /* struct span that holds one encoded item */
    FORM_POINT,       /* struct point */
    FORM_MAYBE_POINT, /* struct maybe_point */
    FORM_POINTS,      /* struct points */
    FORM_VALUE,       /* struct value */
    FORM_LIST,        /* LIST_OF(item) */
    FORM_STRUCT,
};

/* Keys from here up are notes, such as a line of the scenario: they come last in a record's table,
 * and are neither hashed nor compared. */
enum { FIRST_NOTE_KEY = 100 };

struct member {
    unsigned key;
    const char *name; /* in JSON, where times are milliseconds and lengths metres */
    const struct type *type;
    size_t offset;
};

struct type {
    const char *name;
    enum form form;
    size_t size;
    int places; /* where JSON puts an integer's decimal point */
    const char *const *names;
    const struct member *members;
    size_t count; /* of names or members */
    const struct type *item;
};

#define STRUCT_TYPE(tag, table)                                                                    \
    {                                                                                              \
        .name = #tag, .form = FORM_STRUCT, .size = sizeof(struct tag), .members = (table),         \
        .count = COUNT_OF(table)                                                                   \
    }
#define LIST_TYPE(title, item_type)                                                                \
    { .name = (title), .form = FORM_LIST, .size = sizeof(struct ints), .item = (item_type) }
#define ENUM_TYPE(title, table)                                                                    \
    {                                                                                              \
        .name = (title), .form = FORM_INT, .size = sizeof(int64_t), .names = (table),              \
        .count = COUNT_OF(table)                                                                   \
    }

/* `milli` is any number kept in thousandths: a length, a speed, an angle or a ratio. A
 * `maybe_bool` is a maybe_int of 0 or 1. */
extern const struct type type_int, type_time, type_milli, type_maybe_time, type_maybe_milli,
    type_hash, type_bool, type_maybe_bool, type_text, type_bytes, type_cbor, type_point,
    type_maybe_point, type_points, type_value, type_ints, type_times;

/* A list of any type, seen without its type. */
struct any_list {
    const void *items;
    size_t count;
};

struct any_list type_list(const void *value);

/* For type_is_default alone, which is asked of every member that is encoded. */
bool type_is_default_compound(const struct type *type, const void *value);

static inline bool type_is_default(const struct type *type, const void *value) {
    const unsigned flagged = 1U << FORM_BOOL | 1U << FORM_MAYBE_INT | 1U << FORM_MAYBE_POINT;
    if (type->form == FORM_INT || type->form == FORM_HASH)
        return *(const int64_t *)value == 0;
    if (type->form == FORM_TEXT)
        return !*(const char *const *)value;
    if (flagged >> type->form & 1)
        return !*(const bool *)value;
    return type_is_default_compound(type, value);
}

/* A deep copy into the pool, over whatever `copy` held; and its undoing, which leaves the default.
 */
void type_copy(struct pool *pool, const struct type *type, void *copy, const void *value);
void type_free(struct pool *pool, const struct type *type, void *value);

#endif
