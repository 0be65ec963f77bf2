/* Session locks, and marking the sessions that have lost theirs. */
#include "store/session_lock.h"

#include <errno.h>
#include <string.h>

/* SQLite's name for the file is absolute and has its links followed. */
static char *lock_path(struct store *store, int64_t session) {
    return sqlite3_mprintf("%s-live-%lld", sqlite3_db_filename(store->db, "main"),
                           (long long)session);
}

bool store_is_temporary(struct store *store) {
    const char *file = sqlite3_db_filename(store->db, "main");
    return !file || !*file;
}

void session_lock_take(struct store *store, int64_t session, struct session_lock *lock) {
    if (store->failure.status || store_is_temporary(store))
        return;
    lock->path = lock_path(store, session);
    if (!lock->path) {
        store_fail_no_memory(store);
        return;
    }
    /* A file that is already there may be held for an earlier database of the same name. */
    file_remove(lock->path);
    if (!file_open(&lock->file, lock->path, FILE_CREATE) ||
        file_lock(lock->file, true) != FILE_LOCK_FREE)
        store_fail(store, STATUS_IO, "cannot lock %s: %s", lock->path, strerror(errno));
}

void session_lock_release(struct session_lock *lock) {
    if (lock->file.handle &&
        file_info_is_same(file_inspect_open(lock->file), file_inspect(lock->path)))
        file_remove(lock->path);
    file_close(&lock->file);
    sqlite3_free(lock->path);
    *lock = (struct session_lock){0};
}

bool store_is_running(struct store *store, int64_t session) {
    if (store_is_temporary(store))
        return false;
    char *path = lock_path(store, session);
    bool held = !path || file_probe_lock(path) != FILE_LOCK_FREE;
    sqlite3_free(path);
    return held;
}

/* Returns the next `running` session whose lock is held or free, as `held` asks, or 0. */
static int64_t next_session(struct store *store, int64_t session, bool held) {
    do
        session = STORE_NUMBER(
            store, "SELECT min(session) FROM sessions WHERE status = 'running' AND session > ?",
            cell_integer(session));
    while (session && store_is_running(store, session) != held);
    return session;
}

int64_t store_first_running(struct store *store) {
    return next_session(store, 0, true);
}

void store_mark_interrupted(struct store *store) {
    struct error ignored;
    if (!next_session(store, 0, false)) {
        store_outcome(store, &ignored);
        return;
    }
    int lock_wait_ms = store->lock_wait_ms;
    store->lock_wait_ms = CLEANUP_LOCK_WAIT_MS;
    store_begin(store);
    store->lock_wait_ms = lock_wait_ms;
    for (int64_t session = next_session(store, 0, false); session;
         session = next_session(store, session, false)) {
        STORE_RUN(store, "UPDATE sessions SET status = 'interrupted' WHERE session = ?",
                  cell_integer(session));
        char *path = lock_path(store, session);
        if (path)
            file_remove(path);
        sqlite3_free(path);
    }
    store_commit(store, &ignored);
}
