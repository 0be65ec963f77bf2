/* An arena is a chain of chunks, each at least 1.5 times as large as the one before. */
#include "base/arena.h"

#include <stdint.h>
#include <string.h>

enum { ALIGNMENT = sizeof(int64_t), FIRST_CHUNK_BYTES = 256 };

struct arena_chunk {
    struct arena_chunk *older;
    size_t size;
    _Alignas(ALIGNMENT) unsigned char memory[];
};

void *arena_try_alloc(struct arena *arena, size_t count, size_t size) {
    size_t total = 0;
    if (__builtin_mul_overflow(count, size, &total) || total > SIZE_MAX / 8)
        return NULL;
    total = (total + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (!arena->chunk || total > arena->chunk->size - arena->used) {
        size_t room = arena->chunk ? arena->chunk->size * 3 / 2 : FIRST_CHUNK_BYTES;
        room += total > room ? total : 0;
        struct arena_chunk *chunk = pool_try_alloc(arena->pool, sizeof *chunk + room);
        if (!chunk)
            return NULL;
        chunk->older = arena->chunk;
        chunk->size = room;
        arena->chunk = chunk;
        arena->used = 0;
    }
    arena->used += total;
    return arena->chunk->memory + arena->used - total;
}

void *arena_alloc(struct arena *arena, size_t count, size_t size) {
    void *memory = arena_try_alloc(arena, count, size);
    if (!memory)
        pool_fail_no_memory(arena->pool);
    return memory;
}

static void free_chunks(struct pool *pool, struct arena_chunk *chunk) {
    while (chunk) {
        struct arena_chunk *older = chunk->older;
        pool_free(pool, chunk);
        chunk = older;
    }
}

void arena_reset(struct arena *arena) {
    if (!arena->chunk)
        return;
    free_chunks(arena->pool, arena->chunk->older);
    arena->chunk->older = NULL;
    memset(arena->chunk->memory, 0, arena->used);
    arena->used = 0;
}

void arena_release(struct arena *arena) {
    free_chunks(arena->pool, arena->chunk);
    *arena = (struct arena){.pool = arena->pool};
}
