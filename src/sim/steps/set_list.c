/* Appends to lists, and takes from them. */
#include "sim/steps/set_list.h"

#include "record/value.h"

#include <string.h>

static struct value *copy_items(struct sim *sim, struct values items, size_t more) {
    struct value *copy = SCRATCH(sim, struct value, items.count + more);
    for (size_t i = 0; i < items.count; i++)
        copy[i] = value_copy(&sim->scratch, items.items[i]);
    return copy;
}

struct value set_list_take(struct sim *sim, struct value list, struct value items) {
    if (list.kind != VALUE_LIST)
        return list;
    struct values taken = value_items(&items);
    struct value *left = copy_items(sim, list.list, 0);
    size_t count = list.list.count;
    for (size_t i = 0; i < taken.count; i++) {
        size_t k = 0;
        while (k < count && !value_matches(left[k], taken.items[i]))
            k++;
        if (k < count)
            memmove(&left[k], &left[k + 1], (--count - k) * sizeof *left);
    }
    return LIST_VALUE(left, count);
}

struct value set_list_append(struct sim *sim, struct value list, struct value items) {
    struct values added = value_items(&items);
    struct value *all = copy_items(sim, list.list, added.count);
    for (size_t i = 0; i < added.count; i++)
        all[list.list.count + i] = added.items[i];
    return LIST_VALUE(all, list.list.count + added.count);
}
