/* Hash maps with linear probing, at most half full. */
#include "base/map.h"

#include "base/hash.h"

#include <string.h>

struct map_slot {
    uint64_t key; /* the number, or the hash of `text` */
    const char *text;
    const void *value;
};

static size_t home(const struct map *map, uint64_t key) {
    key = (key ^ key >> 32) * UINT64_C(0x9e3779b97f4a7c15);
    return (size_t)(key >> 32) & (map->capacity - 1);
}

/* The key's slot, or the empty one where it would go. */
static struct map_slot *find(const struct map *map, uint64_t key, const char *text) {
    for (size_t i = home(map, key);; i = (i + 1) & (map->capacity - 1)) {
        struct map_slot *slot = &map->slots[i];
        if (!slot->value || (slot->key == key && (!text || strcmp(slot->text, text) == 0)))
            return slot;
    }
}

static void grow(struct pool *pool, struct map *map) {
    struct map larger = {.count = map->count, .capacity = map->capacity ? map->capacity * 2 : 8};
    larger.slots = pool_alloc(pool, larger.capacity, sizeof *larger.slots);
    for (size_t i = 0; i < map->capacity; i++)
        if (map->slots[i].value)
            *find(&larger, map->slots[i].key, map->slots[i].text) = map->slots[i];
    pool_free(pool, map->slots);
    *map = larger;
}

/* Moves later slots of the same run back into the hole, so that no tombstones build up. */
static void erase(struct map *map, struct map_slot *slot) {
    size_t wrap = map->capacity - 1;
    size_t hole = (size_t)(slot - map->slots);
    for (size_t i = (hole + 1) & wrap; map->slots[i].value; i = (i + 1) & wrap) {
        if (((i - home(map, map->slots[i].key)) & wrap) >= ((i - hole) & wrap)) {
            map->slots[hole] = map->slots[i];
            hole = i;
        }
    }
    map->slots[hole] = (struct map_slot){0};
    map->count--;
}

static void put(struct pool *pool, struct map *map, struct map_slot entry) {
    if (entry.value && map->count >= map->capacity / 2 &&
        !(map->count && find(map, entry.key, entry.text)->value))
        grow(pool, map);
    if (!map->slots)
        return;
    struct map_slot *slot = find(map, entry.key, entry.text);
    if (entry.value) {
        map->count += !slot->value;
        *slot = entry;
    } else if (slot->value) {
        erase(map, slot);
    }
}

void *map_get(const struct map *map, uint64_t key) {
    return map->count ? (void *)find(map, key, NULL)->value : NULL;
}

void map_put(struct pool *pool, struct map *map, uint64_t key, const void *value) {
    put(pool, map, (struct map_slot){.key = key, .value = value});
}

void *map_get_text(const struct map *map, const char *key) {
    return map->count ? (void *)find(map, hash_text(0, key), key)->value : NULL;
}

void map_put_text(struct pool *pool, struct map *map, const char *key, const void *value) {
    put(pool, map, (struct map_slot){hash_text(0, key), key, value});
}

void map_release(struct pool *pool, struct map *map) {
    pool_free(pool, map->slots);
    *map = (struct map){0};
}
