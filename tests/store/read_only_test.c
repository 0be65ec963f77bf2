/* A reader without write permission, while the owner comes, writes and goes. */
#include "store/connection.h"
#include "store/tape.h"

#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define DB "kept/a.db"

enum { ROWS = 2400 };

/* The reader and the owner may be one user, so the permissions say who may write just now. */
static void allow_writing(bool allowed) {
    ck_assert(!chmod(scratch_path(DB), allowed ? 0644 : 0444));
}

/* Each row of `mine` fills half a page, so rewriting them all makes a checkpoint due. */
static void make_database(void) {
    scratch_write(DB, "");
    tape_record(DB, 1, 5);
    ask(DB, scratch_printf("CREATE TABLE mine AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT "
                           "i + 1 FROM n WHERE i < %d) SELECT 0 AS age, zeroblob(4000) FROM n",
                           ROWS));
    ck_assert(!chmod(scratch_folder(), 0755) && !chmod(scratch_path("kept"), 0777));
    allow_writing(false);
}

/* Permissions mean nothing to root, so the reader gives that up. */
static struct store *open_as_reader(void) {
    struct store *store = NULL;
    struct error error;
    if ((!geteuid() && setuid(65534)) || store_open(DB, STORE_READ, &store, &error))
        _exit(99);
    return sqlite3_db_readonly(store->db, "main") ? store : NULL;
}

/* Prints the count and sum of the ages, twice. It stops itself halfway through the first scan. */
static int scan_with_a_pause(const char *const *arguments) {
    (void)arguments;
    struct store *store = open_as_reader();
    for (int scan = 0; scan < 2; scan++) {
        int count = 0;
        int sum = 0;
        struct error error;
        sqlite3_stmt *rows = store_bind(store, "SELECT age FROM mine", NULL, 0);
        while (store_step(store, rows)) {
            sum += sqlite3_column_int(rows, 0);
            if (++count == ROWS / 2 && !scan)
                (void)raise(SIGSTOP);
        }
        if (store_outcome(store, &error))
            printf("%s; ", error.message);
        else
            printf("%d %d; ", count, sum);
    }
    store_close(store);
    return fflush(stdout);
}

static struct process start_and_await_pause(void) {
    struct process reader = program_fork(scan_with_a_pause, (const char *const[]){NULL});
    int status = 0;
    ck_assert(waitpid(reader.pid, &status, WUNTRACED) == reader.pid && WIFSTOPPED(status));
    allow_writing(true);
    return reader;
}

static const char *resume(struct process reader) {
    kill(reader.pid, SIGCONT);
    reader = program_wait(reader);
    REQUIRE_EXIT(reader, 0);
    return reader.out;
}

static struct store *age_as_owner(void) {
    struct store *store = NULL;
    struct error error;
    REQUIRE_OK(store_open(scratch_path(DB), STORE_WRITE, &store, &error), error);
    store_execute(store, "UPDATE mine SET age = age + 1");
    REQUIRE_OK(store_shrink(store, &error), error);
    return store;
}

TEST_EACH(a_scan_keeps_its_rows_when_the_owner_comes_and_the_next_sees_the_new, 2) {
    make_database();
    struct process reader = start_and_await_pause();
    ck_assert(!scratch_exists(DB "-wal") && !scratch_exists(DB "-shm"));
    struct store *owner = age_as_owner();
    if (index)
        store_close(owner);
    ck_assert_str_eq(resume(reader), "2400 0; 2400 2400; ");
    if (!index)
        store_close(owner);
    store_close(age_as_owner());
    ck_assert(!scratch_exists(DB "-wal"));
    REQUIRE_ROWS(DB, "SELECT sum(age) FROM mine", "4800");
}

TEST(a_log_without_its_shared_memory_is_read_too) {
    make_database();
    allow_writing(true);
    sqlite3 *db = NULL;
    ck_assert(!sqlite3_open(scratch_path(DB), &db));
    sqlite3_db_config(db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    ck_assert(!sqlite3_exec(db, "UPDATE mine SET age = 1 WHERE rowid % 100 = 0", NULL, NULL, NULL));
    sqlite3_close(db);
    ck_assert(!unlink(scratch_path(DB "-shm")));
    allow_writing(false);
    ck_assert(!chmod(scratch_path(DB "-wal"), 0644));
    struct process reader = start_and_await_pause();
    store_close(age_as_owner());
    ck_assert_str_eq(resume(reader), "2400 24; 2400 2424; ");
}

TEST(another_programs_small_write_changes_no_scan) {
    make_database();
    struct process reader = start_and_await_pause();
    ask(DB, "UPDATE mine SET age = 1 WHERE rowid % 100 = 0");
    ck_assert_str_eq(resume(reader), "2400 0; 2400 24; ");
}

TEST(another_programs_checkpoint_gives_an_error_and_never_mixed_rows) {
    make_database();
    struct process reader = start_and_await_pause();
    ask(DB, "UPDATE mine SET age = 1000");
    ck_assert_str_eq(resume(reader), DB ": another program rewrote it while it was being read; "
                                        "try again; 2400 2400000; ");
}

/* Every commit of tape_walk has as many routes as ticks. */
static int read_again_and_again(const char *const *arguments) {
    (void)arguments;
    for (int64_t sessions = 0; sessions < 30;) {
        struct store *store = open_as_reader();
        struct error error;
        int64_t gap = store_number(store, store_bind(store,
                                                     "SELECT (SELECT sum(ticks) FROM sessions) - "
                                                     "(SELECT count(*) FROM routes)",
                                                     NULL, 0));
        sessions = store_number(store, store_bind(store, "SELECT count(*) FROM sessions", NULL, 0));
        if (store_outcome(store, &error) || gap)
            return fputs(gap ? "mixed rows" : error.message, stderr), 1;
        store_close(store);
    }
    return 0;
}

TEST(a_reader_is_right_however_owners_open_and_close) {
    if (geteuid())
        SKIP("it needs two users");
    make_database();
    allow_writing(true);
    struct process reader = program_fork(read_again_and_again, (const char *const[]){NULL});
    for (int number = 2; number <= 30; number++)
        tape_record(DB, number, 50);
    reader = program_wait(reader);
    REQUIRE_EXIT(reader, 0);
}
