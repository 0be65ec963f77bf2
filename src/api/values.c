/* Copies variables for hosts, and finds values among the copies. */
#include "api/api.h"
#include "base/normal.h"
#include "record/writer.h"

#include <string.h>

/* troupe_value cannot grow, so a list's items are kept in front of its text. */
struct held_list {
    const troupe_value *items;
    char json[];
};

static troupe_value copy_item(struct arena *arena, struct value value) {
    if (value.kind == VALUE_ENTITY)
        return (troupe_value){TROUPE_TEXT, 1, api_text(arena, value.text)};
    return (troupe_value){(troupe_value_kind)value.kind, value.number, api_text(arena, value.text)};
}

static troupe_value copy_list(struct arena *arena, struct value list) {
    troupe_value *items = arena_alloc(arena, list.list.count, sizeof *items);
    for (size_t i = 0; i < list.list.count; i++)
        items[i] = copy_item(arena, list.list.items[i]);
    struct bytes json = {0};
    json_put(&json, &type_value, &list);
    struct held_list *held =
        json.failed ? NULL : arena_try_alloc(arena, 1, sizeof *held + json.size + 1);
    if (held)
        memcpy(held->json, json.data, json.size);
    bytes_release(&json);
    if (!held)
        pool_fail_no_memory(arena->pool);
    held->items = items;
    return (troupe_value){TROUPE_LIST, (int64_t)list.list.count, held->json};
}

static troupe_maybe maybe(struct maybe_int number) {
    return (troupe_maybe){number.set, number.set ? number.value : 0};
}

troupe_var *api_vars(struct arena *arena, struct vars vars, int64_t at_us) {
    troupe_var *copy = vars.count ? arena_alloc(arena, vars.count, sizeof *copy) : NULL;
    for (size_t i = 0; i < vars.count; i++) {
        struct var var = trend_advance(vars.items[i], at_us);
        copy[i] = (troupe_var){.name = api_text(arena, var.name),
                               .value = var.value.kind == VALUE_LIST ? copy_list(arena, var.value)
                                                                     : copy_item(arena, var.value),
                               .rate = maybe(var.trend.rate).value,
                               .min = maybe(var.trend.min),
                               .max = maybe(var.trend.max)};
    }
    return copy;
}

/* The variables are sorted by name. */
static troupe_value find(const troupe_var *vars, size_t count, const char *name) {
    struct normal_room room;
    name = normal_name(name, &room);
    for (size_t low = 0, high = count; name && low < high;) {
        size_t middle = (low + high) / 2;
        int order = strcmp(vars[middle].name, name);
        if (!order)
            return vars[middle].value;
        if (order < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return (troupe_value){TROUPE_NONE, 0, NULL};
}

troupe_value troupe_entity_var(const troupe_entity *entity, const char *name) {
    return entity ? find(entity->vars, entity->var_count, name) : find(NULL, 0, NULL);
}

troupe_value troupe_state_var(const troupe_state *state, const char *name) {
    return state ? find(state->vars, state->var_count, name) : find(NULL, 0, NULL);
}

troupe_value troupe_value_item(troupe_value list, size_t index) {
    if (list.kind != TROUPE_LIST || !list.text || index >= (uint64_t)list.number)
        return (troupe_value){TROUPE_NONE, 0, NULL};
    return OWNER_OF(list.text, struct held_list, json)->items[index];
}
