/* The descriptors of the simple types, and copying and freeing by descriptor. */
#include "record/type.h"

#include <string.h>

#define SIMPLE_TYPE(title, its_form, c_type, its_places)                                           \
    const struct type type_##title = {                                                             \
        .name = #title, .form = (its_form), .size = sizeof(c_type), .places = (its_places)}

SIMPLE_TYPE(int, FORM_INT, int64_t, 0);
SIMPLE_TYPE(time, FORM_INT, int64_t, 3);
SIMPLE_TYPE(milli, FORM_INT, int64_t, 3);
SIMPLE_TYPE(maybe_int, FORM_MAYBE_INT, struct maybe_int, 0);
SIMPLE_TYPE(maybe_time, FORM_MAYBE_INT, struct maybe_int, 3);
SIMPLE_TYPE(maybe_milli, FORM_MAYBE_INT, struct maybe_int, 3);
SIMPLE_TYPE(maybe_bool, FORM_MAYBE_INT, struct maybe_int, 0);
SIMPLE_TYPE(hash, FORM_HASH, uint64_t, 0);
const struct type type_bool = {.name = "bool", .form = FORM_BOOL, .size = sizeof(bool)};
SIMPLE_TYPE(text, FORM_TEXT, const char *, 0);
SIMPLE_TYPE(bytes, FORM_BYTES, struct span, 0);
SIMPLE_TYPE(cbor, FORM_CBOR, struct span, 0);
SIMPLE_TYPE(point, FORM_POINT, struct point, 3);
SIMPLE_TYPE(maybe_point, FORM_MAYBE_POINT, struct maybe_point, 3);
SIMPLE_TYPE(points, FORM_POINTS, struct points, 3);
SIMPLE_TYPE(value, FORM_VALUE, struct value, 3);
const struct type type_values = LIST_TYPE("values", &type_value);
const struct type type_ints = LIST_TYPE("ints", &type_int);
const struct type type_levels = LIST_TYPE("levels", &type_milli);
const struct type type_times = LIST_TYPE("times", &type_time);

struct any_list type_list(const void *value) {
    struct any_list list;
    memcpy(&list, value, sizeof list);
    return list;
}

/* Returns an item's size for the forms that are a pointer and a count, and otherwise 0. */
static size_t item_size(const struct type *type) {
    if (type->form == FORM_LIST)
        return type->item->size;
    if (type->form == FORM_POINTS)
        return sizeof(struct point);
    return type->form == FORM_BYTES || type->form == FORM_CBOR;
}

bool type_is_default_compound(const struct type *type, const void *value) {
    switch (type->form) {
    case FORM_POINT:
        return point_equal(*(const struct point *)value, (struct point){0});
    case FORM_VALUE:
        return ((const struct value *)value)->kind == VALUE_NONE;
    case FORM_STRUCT:
        for (size_t i = 0; i < type->count; i++)
            if (!type_is_default(type->members[i].type,
                                 (const char *)value + type->members[i].offset))
                return false;
        return true;
    default:
        return type_list(value).count == 0;
    }
}

static const char **text_in(const struct type *type, void *value) {
    if (type->form == FORM_VALUE)
        return &((struct value *)value)->text;
    return type->form == FORM_TEXT ? value : NULL;
}

/* Most members of a cue are numbers, which copying and freeing pass over without a call. */
static bool may_point(const struct type *type) {
    const unsigned flat = 1U << FORM_INT | 1U << FORM_MAYBE_INT | 1U << FORM_HASH |
                          1U << FORM_BOOL | 1U << FORM_POINT | 1U << FORM_MAYBE_POINT;
    return !(flat >> type->form & 1);
}

/* Replaces every pointer in `value` with one to a copy. */
static void own(struct pool *pool, const struct type *type, void *value) {
    ENSURE(value);
    const char **text = text_in(type, value);
    if (text)
        *text = pool_copy_text(pool, *text);
    if (type->form == FORM_VALUE)
        own(pool, &type_values, &((struct value *)value)->list);
    for (size_t i = 0; type->members && i < type->count; i++)
        if (may_point(type->members[i].type))
            own(pool, type->members[i].type, (char *)value + type->members[i].offset);
    size_t size = item_size(type);
    if (!size)
        return;
    struct any_list list = type_list(value);
    char *items = list.count ? pool_copy(pool, list.items, list.count * size) : NULL;
    for (size_t i = 0; type->item && i < list.count; i++)
        own(pool, type->item, items + i * size);
    list.items = items;
    memcpy(value, &list, sizeof list);
}

void type_copy(struct pool *pool, const struct type *type, void *copy, const void *value) {
    memmove(copy, value, type->size);
    own(pool, type, copy);
}

void type_free(struct pool *pool, const struct type *type, void *value) {
    ENSURE(value);
    const char **text = text_in(type, value);
    if (text)
        pool_free(pool, *text);
    if (type->form == FORM_VALUE && ((struct value *)value)->list.count)
        type_free(pool, &type_values, &((struct value *)value)->list);
    for (size_t i = 0; type->members && i < type->count; i++)
        if (may_point(type->members[i].type))
            type_free(pool, type->members[i].type, (char *)value + type->members[i].offset);
    if (item_size(type)) {
        struct any_list list = type_list(value);
        for (size_t i = 0; type->item && i < list.count; i++)
            type_free(pool, type->item, (char *)list.items + i * type->item->size);
        pool_free(pool, list.items);
    }
    memset(value, 0, type->size);
}
