/* A pool owns all of a module's memory, and gives the module a single error exit.
 *
 * The module's entry point calls pool_run. Inside it, allocation never returns NULL: running out of
 * memory, or calling pool_fail, jumps back (longjmp) and makes pool_run return the error. The
 * module's data is then unusable, but nothing leaks, because pool_release frees all of it. So code
 * inside pool_run must hold no resource except pool memory across a call that may fail.
 *
 * Only one thread may use a pool at a time. A zeroed pool is empty. */
#pragma once

#include "base/error.h"
#include "base/list.h"

#include <stddef.h>

struct pool {
    struct list blocks;
    size_t live_bytes;
    struct pool_guard *guard;
};

/* Calls work(context), and returns STATUS_OK or the status of its failure. Calls may nest: a
 * failure returns from the innermost. */
enum status pool_run(struct pool *pool, void (*work)(void *context), void *context,
                     struct error *error);
_Noreturn void pool_fail(struct pool *pool, enum status status, const char *format, ...)
    PRINTF_LIKE(3, 4);
/* Fails with an error that another call has returned. */
_Noreturn void pool_fail_with(struct pool *pool, const struct error *error);
_Noreturn void pool_fail_no_memory(struct pool *pool);

/* New memory is zeroed. Only pool_try_alloc may be called outside pool_run. */
void *pool_try_alloc(struct pool *pool, size_t size);
void *pool_alloc(struct pool *pool, size_t count, size_t size) __attribute__((returns_nonnull));
void *pool_copy(struct pool *pool, const void *data, size_t size) __attribute__((returns_nonnull));
char *pool_copy_text(struct pool *pool, const char *text); /* NULL for NULL */
void pool_free(struct pool *pool, const void *memory);
void pool_release(struct pool *pool);

#define POOL_NEW(pool, type) ((type *)pool_alloc(pool, 1, sizeof(type)))

/* A growable array in a pool. A zeroed array is empty. */
#define VEC(type)                                                                                  \
    struct {                                                                                       \
        type *items; /* NOLINT(bugprone-macro-parentheses): a type */                              \
        size_t count, capacity;                                                                    \
    }

void *pool_grow(struct pool *pool, void *items, size_t *capacity, size_t size)
    __attribute__((returns_nonnull));

/* Frees the items, and leaves the VEC empty. */
#define VEC_RELEASE(pool, vec)                                                                     \
    (pool_free(pool, (vec)->items), (vec)->items = NULL, (vec)->count = (vec)->capacity = 0)

#define VEC_PUSH(pool, vec, ...)                                                                   \
    do {                                                                                           \
        if ((vec)->count == (vec)->capacity) /* NOLINTNEXTLINE(bugprone-sizeof-expression) */      \
            (vec)->items = pool_grow(pool, (vec)->items, &(vec)->capacity, sizeof *(vec)->items);  \
        (vec)->items[(vec)->count] = __VA_ARGS__;                                                  \
        (vec)->count++;                                                                            \
    } while (0)
