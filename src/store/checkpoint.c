/* Checkpoints under the guard of a reader. */
#include "store/checkpoint.h"

#include "platform/file.h"

enum { DUE_PAGES = 1000 }; /* SQLite's own default */

int checkpoint_now(sqlite3 *db) {
    const char *path = sqlite3_db_filename(db, "main");
    if (!path || !*path || file_is_being_read(path))
        return SQLITE_OK;
    sqlite3 *guard = NULL;
    int result = SQLITE_OK;
    if (!sqlite3_open_v2(path, &guard, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL) &&
        !sqlite3_exec(guard, "BEGIN; PRAGMA user_version", NULL, NULL, NULL))
        result = sqlite3_wal_checkpoint_v2(db, "main", SQLITE_CHECKPOINT_PASSIVE, NULL, NULL);
    sqlite3_close(guard);
    return result == SQLITE_BUSY ? SQLITE_OK : result;
}

/* The commit stands whatever becomes of the checkpoint, and the next commit tries again. */
static int after_commit(void *context, sqlite3 *db, const char *name, int pages) {
    (void)context, (void)name;
    if (pages >= DUE_PAGES)
        (void)checkpoint_now(db);
    return SQLITE_OK;
}

void checkpoint_when_due(sqlite3 *db) {
    sqlite3_wal_hook(db, after_commit, NULL);
}
