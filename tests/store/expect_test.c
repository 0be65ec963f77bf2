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

/* Counting begins within the query, since the views before it take thousands of allocations. */
static void begin_counting(sqlite3_context *context, int count, sqlite3_value **values) {
    (void)count, (void)values;
    countdown = *(int *)sqlite3_user_data(context);
    sqlite3_result_int(context, 7);
}

static void judge_failing(struct store *store, int place) {
    static const struct expectation all_true = {
        .name = "it",
        .query = "SELECT column1, column1 * 2 AS twice FROM (VALUES (begin_counting()), (8), (9))"};
    struct error error;
    sqlite3_create_function(store_connection(store), "begin_counting", 0, SQLITE_UTF8, &place,
                            begin_counting, NULL, NULL);
    enum status status = expect_judge(store, 1, (struct expectations){&all_true, 1}, &error);
    countdown = 0;
    REQUIRE(place || !status, "%s", error.message);
    REQUIRE_ROWS("a.db", "DELETE FROM expectations RETURNING passed, value, detail",
                 status ? "" : "1|7|twice = 14");
}

TEST(a_failed_allocation_gives_an_error_and_no_verdict) {
    sqlite3_shutdown();
    ck_assert_int_eq(sqlite3_config(SQLITE_CONFIG_GETMALLOC, &real), SQLITE_OK);
    sqlite3_mem_methods failing = real;
    failing.xMalloc = allocate;
    ck_assert_int_eq(sqlite3_config(SQLITE_CONFIG_MALLOC, &failing), SQLITE_OK);
    tape_record("a.db", 1, 1);
    for (int place = 0; place < 20; place++) {
        struct store *store = NULL;
        struct error error;
        REQUIRE_OK(store_open(scratch_path("a.db"), STORE_WRITE, &store, &error), error);
        judge_failing(store, place);
        store_close(store);
    }
}
