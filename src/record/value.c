/* Comparing and copying the values of variables. */
#include "record/value.h"

#include "base/hash.h"
#include "base/text.h"

#include <string.h>

static enum value_kind kind_of(struct value value, bool as_shown) {
    return as_shown && value.kind == VALUE_ENTITY ? VALUE_TEXT : value.kind;
}

static bool same(struct value a, struct value b, bool as_shown) {
    if (kind_of(a, as_shown) != kind_of(b, as_shown) || a.number != b.number ||
        a.list.count != b.list.count || !text_equal(a.text, b.text))
        return false;
    for (size_t i = 0; i < a.list.count; i++)
        if (!same(a.list.items[i], b.list.items[i], as_shown))
            return false;
    return true;
}

bool value_equal(struct value a, struct value b) {
    return same(a, b, false);
}

bool value_matches(struct value a, struct value b) {
    return same(a, b, true);
}

bool value_has_entity(struct value value) {
    struct values all = value_items(&value);
    for (size_t i = 0; i < all.count; i++)
        if (all.items[i].kind == VALUE_ENTITY)
            return true;
    return false;
}

bool vars_have_entity(struct vars vars) {
    for (size_t i = 0; i < vars.count; i++)
        if (value_has_entity(vars.items[i].value))
            return true;
    return false;
}

size_t value_text_bytes(struct value value) {
    struct values all = value_items(&value);
    size_t bytes = 0;
    for (size_t i = 0; i < all.count; i++)
        bytes += all.items[i].kind == VALUE_TEXT ? strlen(all.items[i].text) : 0;
    return bytes;
}

uint64_t value_hash(struct value value) {
    uint64_t hash =
        hash_text(hash_number((uint64_t)value.kind, (uint64_t)value.number), value.text);
    for (size_t i = 0; i < value.list.count; i++)
        hash = hash_number(hash, value_hash(value.list.items[i]));
    return hash;
}

struct value value_copy(struct arena *arena, struct value value) {
    if (value.text) {
        size_t size = strlen(value.text) + 1;
        value.text = memcpy(arena_alloc(arena, size, 1), value.text, size);
    }
    struct value *items =
        value.list.count ? arena_alloc(arena, value.list.count, sizeof *items) : NULL;
    for (size_t i = 0; i < value.list.count; i++)
        items[i] = value_copy(arena, value.list.items[i]);
    value.list.items = items;
    return value;
}
