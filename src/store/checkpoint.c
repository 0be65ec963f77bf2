/* Checkpoints, which copy the write-ahead log (WAL) into the database file. Every connection uses
 * these in place of SQLite's own, to avoid SQLite's WAL-reset race.
 *
 * Before SQLite 3.51.3, a checkpoint does not notice if another connection restarts the WAL just as
 * the checkpoint begins. It then marks the new WAL's frames as copied, and they are lost. So every
 * checkpoint here runs while a second connection is reading. If that reader uses the WAL, nobody
 * can restart the WAL. If it does not, the checkpoint copies and marks nothing. No writer has to
 * wait. The checkpoint on closing needs no guard, since no other connection is open. */
#include "store/connection.h"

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
