/* SQLite's WAL-reset race, with another writer let in at the two moments that it needs. */
#include "store/connection.h"
#include "store/tape.h"

#define REWRITE(letter) "UPDATE mine SET note = printf('%.4000c', '" letter "')"

static const sqlite3_io_methods *real;
static sqlite3_io_methods meddling;
static sqlite3 *rival;
static enum { WAITING, LOG_COPIED, LOG_RESET } moment;

static void let_rival(const char *sql) {
    REQUIRE(!sqlite3_exec(rival, sql, NULL, NULL, NULL), "%s", sqlite3_errmsg(rival));
}

/* Just before the checkpoint, the log is long and wholly copied, so the next write may reset it. */
static int lock_memory(sqlite3_file *file, int offset, int count, int flags) {
    enum { CHECKPOINT_LOCK = 1 };
    if (moment == WAITING && offset == CHECKPOINT_LOCK && (flags & SQLITE_SHM_LOCK)) {
        moment = LOG_COPIED;
        let_rival(REWRITE("b") "; PRAGMA wal_checkpoint");
    }
    return real->xShmLock(file, offset, count, flags);
}

/* The checkpoint calls this once it has read the length of the log. */
static int unfetch(sqlite3_file *file, sqlite3_int64 offset, void *page) {
    if (moment == LOG_COPIED) {
        moment = LOG_RESET;
        let_rival("UPDATE mine SET note = 'reset' WHERE rowid = 1");
    }
    return real->xUnfetch(file, offset, page);
}

static void meddle_with(struct store *store) {
    sqlite3_file *file = NULL;
    sqlite3_file_control(store->db, "main", SQLITE_FCNTL_FILE_POINTER, (void *)&file);
    real = file->pMethods;
    meddling = *real;
    meddling.xShmLock = lock_memory;
    meddling.xUnfetch = unfetch;
    file->pMethods = &meddling;
    moment = WAITING;
}

TEST_EACH(no_commit_is_lost_after_a_write_meets_the_start_of_a_checkpoint, 2) {
    struct store *store = NULL;
    struct error error;
    REQUIRE_OK(store_open(scratch_path("a.db"), STORE_CREATE, &store, &error), error);
    ck_assert(!sqlite3_open(scratch_path("a.db"), &rival));
    let_rival("PRAGMA wal_autocheckpoint = 0; PRAGMA synchronous = OFF; CREATE TABLE theirs (note);"
              "CREATE TABLE mine AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n "
              "WHERE i < 2200) SELECT printf('%.4000c', 'z') AS note FROM n");
    meddle_with(store);
    if (index)
        REQUIRE_OK(store_shrink(store, &error), error);
    else
        store_execute(store, REWRITE("a"));
    REQUIRE_OK(store_outcome(store, &error), error);
    ck_assert_int_eq(moment, LOG_RESET);
    let_rival("INSERT INTO theirs VALUES ('kept')");
    let_rival(REWRITE("c") ";" REWRITE("d") ";" REWRITE("e") ";" REWRITE("f"));
    let_rival("PRAGMA wal_checkpoint");
    sqlite3_close(rival);
    store_close(store);
    REQUIRE_ROWS("a.db", "SELECT * FROM theirs", "kept");
    REQUIRE_ROWS("a.db", "PRAGMA integrity_check", "ok");
}

TEST(the_log_stays_short_while_much_is_written) {
    struct store *store = NULL;
    struct error error;
    REQUIRE_OK(store_open(scratch_path("a.db"), STORE_CREATE, &store, &error), error);
    for (int i = 0; i < 30; i++)
        STORE_RUN(store, "INSERT INTO levels VALUES (?, zeroblob(1000000))", cell_integer(i));
    REQUIRE_OK(store_outcome(store, &error), error);
    ck_assert_uint_lt(scratch_read_bytes("a.db-wal").size, 12000000);
    store_close(store);
}
