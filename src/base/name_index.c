/* An index by name over an array. The map holds each item's place plus one. */
#include "base/name_index.h"

#include <string.h>

enum { MOST_SEARCHED = 8 };

static const char **item_at(struct named_items array, size_t place) {
    return (const char **)(void *)((char *)array.items + place * array.size);
}

void *name_index_find(const struct map *index, struct named_items array, const char *name) {
    if (index->count) {
        uintptr_t found = (uintptr_t)map_get_text(index, name);
        return found ? (void *)item_at(array, found - 1) : NULL;
    }
    for (size_t i = 0; i < array.count; i++)
        if (strcmp(*item_at(array, i), name) == 0)
            return (void *)item_at(array, i);
    return NULL;
}

static void put(struct pool *pool, struct map *index, struct named_items array, size_t place) {
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): a map holds only pointers */
    map_put_text(pool, index, *item_at(array, place), (const void *)(uintptr_t)(place + 1));
}

void name_index_put(struct pool *pool, struct map *index, struct named_items array, size_t place) {
    if (index->count)
        put(pool, index, array, place);
    else if (array.count > MOST_SEARCHED)
        for (size_t i = 0; i < array.count; i++)
            put(pool, index, array, i);
}
