/* An arena allocator, for many small allocations that are freed together, such as the decoded
 * records of one tick. Its memory comes from a pool. */
#pragma once

#include "base/pool.h"

/* Initialise as (struct arena){.pool = pool}. */
struct arena {
    struct pool *pool;
    struct arena_chunk *chunk;
    size_t used;
};

/* Returns zeroed memory, or NULL when there is none. May be called outside pool_run. */
void *arena_try_alloc(struct arena *arena, size_t count, size_t size);
/* Returns zeroed memory. Call inside pool_run, which fails when there is none. */
void *arena_alloc(struct arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));
/* Frees every allocation, but keeps the largest chunk for reuse. */
void arena_reset(struct arena *arena);
void arena_release(struct arena *arena);
