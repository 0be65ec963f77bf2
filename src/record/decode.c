/* Decodes values from CBOR. Every size is checked against the input before it is allocated. */
#include "base/text.h"
#include "record/token.h"

#include <string.h>

/* No real record decodes to GROWTH_LIMIT times its size, so a record that does is damaged. */
enum { GROWTH_LIMIT = 64, DEPTH_LIMIT = 16 };
#define INT_LIMIT (UINT64_C(1) << 53)

struct decoder {
    struct span in;
    struct arena *arena;
    uint64_t budget;
    int depth;
    bool no_memory;
};

static bool get(struct decoder *decoder, const struct type *type, void *value);

static void *allocate(struct decoder *decoder, uint64_t count, size_t size) {
    if (count > decoder->budget / size)
        return NULL;
    decoder->budget -= count * size;
    void *memory = arena_try_alloc(decoder->arena, (size_t)count, size);
    decoder->no_memory = !memory;
    return memory;
}

static bool as_int(const struct token *token, int64_t *number) {
    if ((token->kind != TOKEN_UNSIGNED && token->kind != TOKEN_NEGATIVE) ||
        token->number >= INT_LIMIT)
        return false;
    *number = token->kind == TOKEN_NEGATIVE ? -1 - (int64_t)token->number : (int64_t)token->number;
    return true;
}

static bool as_text(struct decoder *decoder, const struct token *token, const char **text) {
    size_t size = (size_t)token->number;
    if (token->kind != TOKEN_TEXT || text_valid_prefix((const char *)token->data, size) != size)
        return false;
    char *copy = allocate(decoder, size + 1, 1);
    *text = copy;
    return copy && memcpy(copy, token->data, size);
}

static bool add_coordinate(struct decoder *decoder, int32_t *coordinate) {
    struct token token;
    int64_t change = 0;
    if (token_take(&decoder->in, &token) || !as_int(&token, &change) ||
        fixed_abs(*coordinate + change) > POINT_LIMIT_MM)
        return false;
    *coordinate = (int32_t)(*coordinate + change);
    return true;
}

static bool add_point(struct decoder *decoder, struct point *point) {
    return add_coordinate(decoder, &point->x) && add_coordinate(decoder, &point->y) &&
           add_coordinate(decoder, &point->z);
}

static bool as_point(struct decoder *decoder, const struct token *token, struct point *point) {
    return token->kind == TOKEN_ARRAY && token->number == 3 && add_point(decoder, point);
}

static bool as_points(struct decoder *decoder, const struct token *token, struct points *points) {
    if (token->kind != TOKEN_ARRAY || token->number % 3 || token->number > decoder->in.size)
        return false;
    struct point *items = allocate(decoder, token->number / 3, sizeof *items);
    if (!items)
        return false;
    *points = (struct points){items, (size_t)token->number / 3};
    struct point point = {0};
    for (size_t i = 0; i < points->count; items[i++] = point)
        if (!add_point(decoder, &point))
            return false;
    return true;
}

static bool as_list(struct decoder *decoder, const struct token *token, const struct type *item,
                    void *value) {
    if (token->kind != TOKEN_ARRAY || token->number > decoder->in.size)
        return false;
    char *items = allocate(decoder, token->number, item->size);
    if (!items)
        return false;
    struct any_list list = {items, (size_t)token->number};
    memcpy(value, &list, sizeof list);
    for (size_t i = 0; i < list.count; i++)
        if (!get(decoder, item, items + i * item->size))
            return false;
    return true;
}

/* Members come in their table's order, so one pass over the table finds them all. */
static bool as_struct(struct decoder *decoder, const struct type *type, void *value) {
    size_t next = 0;
    struct token key;
    while (!token_take(&decoder->in, &key) && key.kind == TOKEN_UNSIGNED) {
        size_t i = next;
        while (i < type->count && type->members[i].key != key.number)
            i++;
        struct span unknown;
        if (i == type->count) {
            if (codec_take_item(&decoder->in, &unknown))
                return false;
            continue;
        }
        if (!get(decoder, type->members[i].type, (char *)value + type->members[i].offset))
            return false;
        next = i + 1;
    }
    return key.kind == TOKEN_BREAK;
}

static bool as_entity(struct decoder *decoder, struct value *value) {
    static const struct member name[] = {{0, "entity", &type_text, offsetof(struct value, text)}};
    static const struct type entity = STRUCT_TYPE(value, name);
    value->kind = VALUE_ENTITY;
    return as_struct(decoder, &entity, value) && value->text;
}

static bool as_items(struct decoder *decoder, const struct token *token, struct value *value) {
    value->kind = VALUE_LIST;
    if (!as_list(decoder, token, &type_value, &value->list))
        return false;
    for (size_t i = 0; i < value->list.count; i++)
        if (value->list.items[i].kind == VALUE_NONE || value->list.items[i].kind == VALUE_LIST)
            return false;
    return true;
}

static bool as_value(struct decoder *decoder, const struct token *token, struct value *value) {
    if (token->kind == TOKEN_MAP)
        return as_entity(decoder, value);
    if (token->kind == TOKEN_ARRAY)
        return as_items(decoder, token, value);
    if (token->kind == TOKEN_BOOL) {
        *value = (struct value){.kind = VALUE_BOOL, .number = (int64_t)token->number};
        return true;
    }
    value->kind = token->kind == TOKEN_TEXT ? VALUE_TEXT : VALUE_NUMBER;
    return as_int(token, &value->number) || as_text(decoder, token, &value->text);
}

static bool as_type(struct decoder *decoder, const struct token *token, const struct type *type,
                    void *value) {
    switch (type->form) {
    case FORM_INT:
        return as_int(token, value) && (!type->names || *(uint64_t *)value < type->count);
    case FORM_MAYBE_INT:
        *(bool *)value = true;
        return as_int(token, &((struct maybe_int *)value)->value);
    case FORM_HASH:
        *(uint64_t *)value = token->number;
        return token->kind == TOKEN_UNSIGNED;
    case FORM_BOOL:
        *(bool *)value = token->number != 0;
        return token->kind == TOKEN_BOOL;
    case FORM_TEXT:
        return as_text(decoder, token, value);
    case FORM_BYTES:
        *(struct span *)value = (struct span){token->data, (size_t)token->number};
        return token->kind == TOKEN_BYTES;
    case FORM_POINT:
        return as_point(decoder, token, value);
    case FORM_MAYBE_POINT:
        *(bool *)value = true;
        return as_point(decoder, token, &((struct maybe_point *)value)->value);
    case FORM_POINTS:
        return as_points(decoder, token, value);
    case FORM_VALUE:
        return as_value(decoder, token, value);
    case FORM_LIST:
        return as_list(decoder, token, type->item, value);
    default:
        return token->kind == TOKEN_MAP && as_struct(decoder, type, value);
    }
}

/* `value` must be zeroed. */
static bool get(struct decoder *decoder, const struct type *type, void *value) {
    if (type->form == FORM_CBOR)
        return codec_take_item(&decoder->in, value) == CODEC_OK;
    struct token token;
    if (decoder->depth == DEPTH_LIMIT || token_take(&decoder->in, &token))
        return false;
    decoder->depth++;
    bool good = token.kind == TOKEN_NULL || as_type(decoder, &token, type, value);
    decoder->depth--;
    return good;
}

enum status codec_get(struct span in, const struct type *type, struct arena *arena, void *value,
                      struct error *error) {
    struct decoder decoder = {
        .in = in, .arena = arena, .budget = ((uint64_t)in.size + GROWTH_LIMIT) * GROWTH_LIMIT};
    memset(value, 0, type->size);
    if (get(&decoder, type, value) && decoder.in.size == 0)
        return STATUS_OK;
    memset(value, 0, type->size);
    if (decoder.no_memory)
        return error_no_memory(error);
    return error_set(error, STATUS_DAMAGED, "a malformed %s is in the recording", type->name);
}

enum status codec_get_new(struct span in, const struct type *type, struct arena *arena,
                          void **value, struct error *error) {
    *value = arena_try_alloc(arena, 1, type->size);
    if (!*value)
        return error_no_memory(error);
    return in.size ? codec_get(in, type, arena, *value, error) : STATUS_OK;
}
