/* The cache of programs that have been compiled for groups of particular sizes. Compiling always
 * gives the same program, so no decision depends on what the cache holds. */
#include "sim/schedule/group.h"

#include "base/decimal.h"

#include <stdio.h>

/* Programs that nothing uses are kept up to this much memory, and the latest whatever its size. */
enum { UNUSED_BYTES = 4 << 20 };

struct sized_program {
    struct pool pool;
    const struct program *program;
    const char *key;
    size_t users;
    struct link in_all, in_unused;
};

struct sized_programs {
    struct map by_key, by_address;
    struct list all;
    struct list unused; /* oldest first */
    size_t unused_bytes;
};

/* The key has the address of the written program, since a reload has two of each name. */
static const char *key_of(struct sim *sim, const struct program *written, const size_t *sizes) {
    size_t count = written->grouping->groups.count;
    size_t room = (count + 1) * (DECIMAL_TEXT_SIZE + 1);
    char *key = SCRATCH(sim, char, room);
    size_t size = (size_t)snprintf(key, room, "%p", (const void *)written);
    for (size_t i = 0; i < count; i++)
        size += (size_t)snprintf(key + size, room - size, " %zu", sizes[i]);
    return key;
}

static void note_unused(struct sized_programs *cache, struct sized_program *entry) {
    list_append(&cache->unused, &entry->in_unused);
    cache->unused_bytes += entry->pool.live_bytes;
}

static void note_used(struct sized_programs *cache, struct sized_program *entry) {
    list_remove(&cache->unused, &entry->in_unused);
    cache->unused_bytes -= entry->pool.live_bytes;
}

static void destroy(struct sim *sim, struct sized_program *entry) {
    list_remove(&sim->sized->all, &entry->in_all);
    pool_release(&entry->pool);
    pool_free(&sim->pool, entry->key);
    pool_free(&sim->pool, entry);
}

static bool are_all_one(const size_t *sizes, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (sizes[i] != 1)
            return false;
    return true;
}

const struct program *sized_program_find(struct sim *sim, const struct content *content,
                                         const struct program *written, const size_t *sizes,
                                         struct error *error) {
    if (are_all_one(sizes, written->grouping->groups.count))
        return written;
    if (!sim->sized)
        sim->sized = POOL_NEW(&sim->pool, struct sized_programs);
    struct sized_programs *cache = sim->sized;
    const char *key = key_of(sim, written, sizes);
    struct sized_program *entry = map_get_text(&cache->by_key, key);
    if (entry)
        return entry->program;
    entry = POOL_NEW(&sim->pool, struct sized_program);
    list_append(&cache->all, &entry->in_all);
    if (groups_compile_sized(content, written, sizes, &entry->pool, &entry->program, error)) {
        destroy(sim, entry);
        if (error_is_no_memory(error))
            pool_fail_with(&sim->pool, error);
        return NULL;
    }
    entry->key = pool_copy_text(&sim->pool, key);
    map_put_text(&sim->pool, &cache->by_key, entry->key, entry);
    map_put(&sim->pool, &cache->by_address, (uintptr_t)entry->program, entry);
    note_unused(cache, entry);
    return entry->program;
}

static struct sized_program *entry_of(const struct sim *sim, const struct program *program) {
    return sim->sized ? map_get(&sim->sized->by_address, (uintptr_t)program) : NULL;
}

void sized_program_hold(struct sim *sim, const struct program *program) {
    struct sized_program *entry = entry_of(sim, program);
    if (entry && !entry->users++)
        note_used(sim->sized, entry);
}

void sized_program_drop(struct sim *sim, const struct program *program) {
    struct sized_program *entry = entry_of(sim, program);
    if (!entry || --entry->users)
        return;
    struct sized_programs *cache = sim->sized;
    while (cache->unused_bytes > UNUSED_BYTES) {
        struct sized_program *oldest =
            OWNER_OF(cache->unused.first, struct sized_program, in_unused);
        note_used(cache, oldest);
        map_put_text(&sim->pool, &cache->by_key, oldest->key, NULL);
        map_put(&sim->pool, &cache->by_address, (uintptr_t)oldest->program, NULL);
        destroy(sim, oldest);
    }
    note_unused(cache, entry);
}

size_t sized_programs_bytes(const struct sim *sim) {
    size_t bytes = 0;
    if (!sim->sized)
        return 0;
    LIST_EACH (entry, &sim->sized->all, struct sized_program, in_all) {
        bytes += entry->pool.live_bytes;
    }
    return bytes;
}

void sized_programs_release(struct sim *sim) {
    while (sim->sized && sim->sized->all.first)
        destroy(sim, OWNER_OF(sim->sized->all.first, struct sized_program, in_all));
}
