/* Comparing and copying the values of variables. record/type.h declares `struct value`. */
#pragma once

#include "base/arena.h"
#include "record/structs.h"

/* The name under which a scenario's top-level `vars` are kept. */
#define WORLD_NAME "world"

enum { VALUE_ITEM_LIMIT = 1000 }; /* in one list */

#define NUMBER_VALUE(thousandths) ((struct value){.kind = VALUE_NUMBER, .number = (thousandths)})
#define BOOL_VALUE(truth) ((struct value){.kind = VALUE_BOOL, .number = (truth) != 0})
#define TEXT_VALUE(its_text) ((struct value){.kind = VALUE_TEXT, .text = (its_text)})
#define ENTITY_VALUE(name) ((struct value){.kind = VALUE_ENTITY, .text = (name)})
#define LIST_VALUE(items, count) ((struct value){.kind = VALUE_LIST, .list = {(items), (count)}})

/* Returns a list's items. Any other value is its own one item, except that null has none. */
static inline struct values value_items(const struct value *value) {
    return value->kind == VALUE_LIST ? value->list
                                     : (struct values){value, value->kind != VALUE_NONE};
}

/* Returns whether the two have the same kind and contents. */
bool value_equal(struct value a, struct value b);
/* Like value_equal, but an entity also matches the text of its name, which is what users see. */
bool value_matches(struct value a, struct value b);
/* Returns whether the value is an entity, or a list that has one. */
bool value_has_entity(struct value value);
bool vars_have_entity(struct vars vars);
/* Returns the length of its text, or of all the texts in its list. Entities' names do not count. */
size_t value_text_bytes(struct value value);
uint64_t value_hash(struct value value);
/* Returns a deep copy. Call inside pool_run. */
struct value value_copy(struct arena *arena, struct value value);
