/* Pools, arenas and byte buffers, and what each does when memory runs out. */
#include "base/arena.h"
#include "base/bytes.h"
#include "support/test.h"

static void ask_too_much(void *pool) {
    pool_alloc(pool, 10, 10);
    pool_alloc(pool, SIZE_MAX / 2, 4);
    ck_abort_msg("the allocation returned");
}

static void fail_twice(void *pool) {
    struct error inner;
    ck_assert_int_eq(pool_run(pool, ask_too_much, pool, &inner), STATUS_FAILED);
    pool_fail(pool, STATUS_DAMAGED, "after: %s", inner.message);
}

TEST(a_failure_leaves_through_the_innermost_run) {
    struct pool pool = {0};
    struct error error;
    ck_assert_int_eq(pool_run(&pool, fail_twice, &pool, &error), STATUS_DAMAGED);
    ck_assert_str_eq(error.message, "after: out of memory");
    ck_assert_uint_eq(pool.live_bytes, 100);
    pool_release(&pool);
    ck_assert_uint_eq(pool.live_bytes, 0);
}

TEST(a_vector_keeps_its_items_as_it_grows) {
    struct pool pool = {0};
    VEC(size_t) squares = {0};
    for (size_t i = 0; i < 1000; i++)
        VEC_PUSH(&pool, &squares, i * i);
    for (size_t i = 0; i < 1000; i++)
        REQUIRE(squares.items[i] == i * i, "item %zu", i);
    ck_assert_uint_eq(pool.live_bytes, squares.capacity * sizeof(size_t));
    pool_release(&pool);
}

TEST(an_arena_gives_zeroed_aligned_memory_after_a_reset_too) {
    struct pool pool = {0};
    struct arena arena = {.pool = &pool};
    static const uint8_t zeroes[300];
    for (int round = 0; round < 3; round++) {
        for (size_t size = 0; size < sizeof zeroes; size++) {
            void *memory = arena_alloc(&arena, size, 1);
            REQUIRE((uintptr_t)memory % 8 == 0 && memcmp(memory, zeroes, size) == 0, "%zu", size);
            memset(memory, 0xff, size);
        }
        arena_reset(&arena);
    }
    ck_assert_ptr_null(arena_try_alloc(&arena, SIZE_MAX / 2, 4));
    arena_release(&arena);
    ck_assert_uint_eq(pool.live_bytes, 0);
}

TEST(a_buffer_grows_and_remembers_a_failure) {
    struct bytes text = {0};
    for (int i = 0; i < 1000; i++)
        bytes_printf(&text, "%03d,", i);
    ck_assert_str_eq(bytes_text(&text) + 3992, "998,999,");
    ck_assert_ptr_null(bytes_reserve(&text, SIZE_MAX / 2));
    bytes_append_text(&text, "more");
    ck_assert(text.failed);
    ck_assert_str_eq(bytes_text(&text), "");
    bytes_release(&text);
}
