/* Type descriptors: tables that describe plain C data. One descriptor for a struct drives its CBOR
 * encoding, its JSON and its deep copy. Everything that is logged, hashed or sent has one.
 *
 * A member at its default (all zeroes, or an empty list) is left out of the encoding, so a release
 * can add members without changing any older hash. Keys are permanent. */
#pragma once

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

struct values {
    const struct value *items;
    size_t count;
};

/* The value of a scenario variable. The members that its kind does not use are zero. See value.h.
 */
struct value {
    enum value_kind {
        VALUE_NONE,
        VALUE_NUMBER,
        VALUE_BOOL,
        VALUE_TEXT,
        VALUE_LIST,
        VALUE_ENTITY
    } kind;
    int64_t number;     /* in thousandths; 0 or 1 for a boolean */
    const char *text;   /* or an entity's name */
    struct values list; /* no item is null or a list */
};

/* How a value is held in C. */
enum form {
    FORM_INT,         /* int64_t, of magnitude below 2^53; an enumerator if the type has names */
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

/* Members with this key or a higher one are annotations, such as a scenario line number. They come
 * last in a record, and are neither hashed nor compared. */
enum { FIRST_NOTE_KEY = 100 };

struct member {
    unsigned key;     /* in CBOR */
    const char *name; /* in JSON, where times are milliseconds and lengths metres */
    const struct type *type;
    size_t offset;
};

struct type {
    const char *name; /* permanent for a field's type, because recordings store it */
    enum form form;
    size_t size;
    int places; /* decimal places in JSON: with 3, the integer 1500 is written 1.5 */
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

/* Declares a descriptor for use in the manifests, and `c_DESCRIPTOR`, the C type it describes. */
#define MANIFEST_TYPE(descriptor, ...)                                                             \
    extern const struct type descriptor;                                                           \
    typedef __VA_ARGS__ c_##descriptor

MANIFEST_TYPE(type_int, int64_t);
MANIFEST_TYPE(type_time, int64_t);  /* microseconds */
MANIFEST_TYPE(type_milli, int64_t); /* thousandths: of a length, speed, angle or ratio */
MANIFEST_TYPE(type_bool, bool);
MANIFEST_TYPE(type_text, const char *);
MANIFEST_TYPE(type_point, struct point);
MANIFEST_TYPE(type_value, struct value);
MANIFEST_TYPE(type_values, struct values);
MANIFEST_TYPE(type_maybe_int, struct maybe_int);
MANIFEST_TYPE(type_maybe_time, struct maybe_int);
MANIFEST_TYPE(type_maybe_milli, struct maybe_int);
MANIFEST_TYPE(type_maybe_bool, struct maybe_int); /* 0 or 1 */
MANIFEST_TYPE(type_maybe_point, struct maybe_point);
MANIFEST_TYPE(type_points, struct points);
MANIFEST_TYPE(type_ints, struct ints);
MANIFEST_TYPE(type_times, struct ints);
MANIFEST_TYPE(type_levels, struct ints);          /* in thousandths */
MANIFEST_TYPE(type_maybe_nano, struct maybe_int); /* billionths */
MANIFEST_TYPE(type_hash, uint64_t);
MANIFEST_TYPE(type_bytes, struct span);
MANIFEST_TYPE(type_cbor, struct span);

/* A list whose item type is known only from a descriptor. */
struct any_list {
    const void *items;
    size_t count;
};

/* Returns the pointer and count of any list, list of points or span. */
struct any_list type_list(const void *value);

/* Handles the rarer forms for type_is_default, which is inline because encoding calls it for every
 * member. */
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

/* Makes a deep copy of `value` in the pool. Overwrites `copy` without freeing what it held. */
void type_copy(struct pool *pool, const struct type *type, void *copy, const void *value);
/* Frees what type_copy allocated, and resets the value to its default. */
void type_free(struct pool *pool, const struct type *type, void *value);
