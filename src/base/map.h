/* Hash maps from a number or a string to a pointer. A map cannot be iterated, so no result can
 * depend on its order. A zeroed map is empty. Do not mix numbers and strings as keys of one map. */
#pragma once

#include "base/pool.h"

#include <stdint.h>

struct map {
    struct map_slot *slots;
    size_t count, capacity;
};

/* A missing key gives NULL, and putting NULL removes the key. Only a new key allocates. */
void *map_get(const struct map *map, uint64_t key);
void map_put(struct pool *pool, struct map *map, uint64_t key, const void *value);

/* The map keeps the pointer to `key`, not a copy. */
void *map_get_text(const struct map *map, const char *key);
void map_put_text(struct pool *pool, struct map *map, const char *key, const void *value);

void map_release(struct pool *pool, struct map *map);
