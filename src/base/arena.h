/* Many small allocations that die together, carved from a pool's blocks. */
#ifndef TROUPE_BASE_ARENA_H
#define TROUPE_BASE_ARENA_H

#include "base/pool.h"

/* Set `pool`, and zero the rest. */
struct arena {
    struct pool *pool;
    struct arena_chunk *chunk;
    size_t used;
};

/* Zeroed memory, or NULL: an arena needs no pool_run. */
void *arena_try_alloc(struct arena *arena, size_t count, size_t size);
/* For use inside pool_run. */
void *arena_alloc(struct arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));
/* Forgets every allocation and keeps the largest chunk for the next ones. */
void arena_reset(struct arena *arena);
void arena_release(struct arena *arena);

#endif
