/* Judging expectations while SQLite's memory runs out. */
#include "store/expect.h"
#include "store/tape.h"

#include <sqlite3.h>

static sqlite3_mem_methods real;
/* The allocation that takes it to 0 fails. At 0, nothing is counted. */
static int countdown;

static void *allocate(int size) {
    return countdown && !--countdown ? NULL : real.xMalloc(size);
}

/* Gives how many allocations were still to come before the one that fails. */
static int judge_failing(int place) {
    static const struct expectation all_true = {
        .name = "it",
        .query = "SELECT op + 6, op * 14 AS twice, replace(kind, 'ou', '') AS k FROM ops"};
    struct store *store = NULL;
    struct error error;
    REQUIRE_OK(store_open(scratch_path("a.db"), STORE_WRITE, &store, &error), error);
    countdown = place;
    enum status status = expect_judge(store, 1, (struct expectations){&all_true, 1}, &error);
    int left = countdown;
    countdown = 0;
    store_close(store);
    REQUIRE(!status || (!left && error_is_no_memory(&error)), "%d: %s", place, error.message);
    REQUIRE_ROWS("a.db", "DELETE FROM expectations RETURNING passed, value, detail",
                 status ? "" : "1|7|twice = 14, k = rte");
    return left;
}

TEST(a_failed_allocation_gives_an_error_and_no_verdict) {
    sqlite3_shutdown();
    ck_assert_int_eq(sqlite3_config(SQLITE_CONFIG_GETMALLOC, &real), SQLITE_OK);
    sqlite3_mem_methods failing = real;
    failing.xMalloc = allocate;
    ck_assert_int_eq(sqlite3_config(SQLITE_CONFIG_MALLOC, &failing), SQLITE_OK);
    tape_record("a.db", 1, 3);
    int all = INT32_MAX - judge_failing(INT32_MAX);
    /* Most go to making the sandbox; the query's own are near the end. */
    for (int place = 1; place < all; place += place < all - 500 ? 499 : 5)
        judge_failing(place);
}
