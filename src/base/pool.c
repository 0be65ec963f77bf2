/* A pool is a list of malloc blocks, and a stack of setjmp guards, one for each active pool_run. */
#include "base/pool.h"

#include <setjmp.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

struct pool_guard {
    jmp_buf exit;
    struct error *error;
};

struct pool_block {
    struct link link;
    size_t size;
    _Alignas(sizeof(int64_t)) unsigned char memory[];
};

enum status pool_run(struct pool *pool, void (*work)(void *context), void *context,
                     struct error *error) {
    struct pool_guard *outer = pool->guard;
    struct pool_guard guard;
    guard.error = error;
    pool->guard = &guard;
    if (setjmp(guard.exit)) {
        pool->guard = outer;
        return error->status;
    }
    work(context);
    pool->guard = outer;
    return STATUS_OK;
}

void pool_fail_with(struct pool *pool, const struct error *error) {
    ENSURE(pool->guard && error->status != STATUS_OK);
    *pool->guard->error = *error;
    longjmp(pool->guard->exit, 1);
}

void pool_fail(struct pool *pool, enum status status, const char *format, ...) {
    struct error error;
    va_list arguments;
    va_start(arguments, format);
    error_set_list(&error, status, format, arguments);
    va_end(arguments);
    pool_fail_with(pool, &error);
}

void pool_fail_no_memory(struct pool *pool) {
    struct error error;
    error_no_memory(&error);
    pool_fail_with(pool, &error);
}

void *pool_try_alloc(struct pool *pool, size_t size) {
    /* Not calloc, which glibc does not serve from its fast per-thread cache. */
    struct pool_block *block = size < SIZE_MAX / 2 ? malloc(sizeof *block + size) : NULL;
    if (!block)
        return NULL;
    block->size = size;
    memset(block->memory, 0, size);
    list_append(&pool->blocks, &block->link);
    pool->live_bytes += size;
    return block->memory;
}

void *pool_alloc(struct pool *pool, size_t count, size_t size) {
    size_t total = 0;
    void *memory = __builtin_mul_overflow(count, size, &total) ? NULL : pool_try_alloc(pool, total);
    if (!memory)
        pool_fail_no_memory(pool);
    return memory;
}

void *pool_copy(struct pool *pool, const void *data, size_t size) {
    void *copy = pool_alloc(pool, 1, size);
    return size ? memcpy(copy, data, size) : copy;
}

char *pool_copy_text(struct pool *pool, const char *text) {
    return text ? pool_copy(pool, text, strlen(text) + 1) : NULL;
}

void *pool_grow(struct pool *pool, void *items, size_t *capacity, size_t size) {
    size_t larger = *capacity ? *capacity * 2 : 4;
    void *grown = pool_alloc(pool, larger, size);
    if (items)
        memcpy(grown, items, *capacity * size);
    pool_free(pool, items);
    *capacity = larger;
    return grown;
}

void pool_free(struct pool *pool, const void *memory) {
    struct pool_block *block = OWNER_OF(memory, struct pool_block, memory);
    if (!block)
        return;
    list_remove(&pool->blocks, &block->link);
    pool->live_bytes -= block->size;
    free(block);
}

void pool_release(struct pool *pool) {
    struct link *link = pool->blocks.first;
    *pool = (struct pool){.guard = pool->guard};
    while (link) {
        struct link *next = link->next;
        __builtin_prefetch(next);
        free(OWNER_OF(link, struct pool_block, link));
        link = next;
    }
}
