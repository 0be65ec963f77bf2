/* Finds the items of a growable array by name. Each item must begin with its name, a `const char *`
 * that lasts as long as it does. A short array is searched, so its map stays empty. */
#pragma once

#include "base/map.h"

struct named_items {
    void *items;
    size_t count, size;
};

#define NAMED_ITEMS(vec) ((struct named_items){(vec)->items, (vec)->count, sizeof *(vec)->items})

/* Returns the item, or NULL. */
void *name_index_find(const struct map *index, struct named_items array, const char *name);
/* Call after adding or moving an item to `place`. To remove one, put NULL in the map for its name.
 */
void name_index_put(struct pool *pool, struct map *index, struct named_items array, size_t place);
