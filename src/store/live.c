/* The lock that a live session holds. */
#include "store/live.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* SQLite's name for the file is absolute and has its links followed. */
static char *lock_path(struct store *store, int64_t session) {
    return sqlite3_mprintf("%s-live-%lld", sqlite3_db_filename(store->db, "main"),
                           (long long)session);
}

static bool is_private(struct store *store) {
    const char *file = sqlite3_db_filename(store->db, "main");
    return !file || !*file;
}

void live_take(struct store *store, int64_t session, struct live_lock *lock) {
    if (store->failure.status || is_private(store))
        return;
    lock->path = lock_path(store, session);
    if (!lock->path) {
        store_fail_no_memory(store);
        return;
    }
    /* A file that is already there may be held for an earlier database of the same name. */
    unlink(lock->path);
    lock->descriptor = open(lock->path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
    int result = lock->descriptor;
    while (lock->descriptor >= 0 && (result = flock(lock->descriptor, LOCK_EX)) && errno == EINTR)
        continue;
    if (result < 0) {
        char cause[128] = "";
        (void)strerror_r(errno, cause, sizeof cause);
        store_fail(store, STATUS_IO, "cannot lock %s: %s", lock->path, cause);
    }
}

void live_release(struct live_lock *lock) {
    if (lock->path && lock->descriptor >= 0) {
        struct stat held;
        if (!fstat(lock->descriptor, &held) && held.st_nlink)
            unlink(lock->path);
        close(lock->descriptor);
    }
    sqlite3_free(lock->path);
    *lock = (struct live_lock){0};
}

bool live_is_held(struct store *store, int64_t session) {
    if (is_private(store))
        return false;
    char *path = lock_path(store, session);
    if (!path)
        return true;
    int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    bool held = descriptor < 0 ? errno != ENOENT : flock(descriptor, LOCK_SH | LOCK_NB) != 0;
    if (descriptor >= 0)
        close(descriptor);
    sqlite3_free(path);
    return held;
}

/* Of those marked `running`. 0 if there is none. */
static int64_t next_session(struct store *store, int64_t session, bool held) {
    do
        session = STORE_NUMBER(
            store, "SELECT min(session) FROM sessions WHERE status = 'running' AND session > ?",
            cell_integer(session));
    while (session && live_is_held(store, session) != held);
    return session;
}

static int64_t next_dead(struct store *store, int64_t session) {
    return next_session(store, session, false);
}

int64_t live_first_running(struct store *store) {
    return next_session(store, 0, true);
}

void live_finish_dead(struct store *store) {
    struct error ignored;
    if (!next_dead(store, 0)) {
        store_outcome(store, &ignored);
        return;
    }
    int patience_ms = store->patience_ms;
    store->patience_ms = TIDYING_PATIENCE_MS;
    store_begin(store);
    store->patience_ms = patience_ms;
    for (int64_t session = next_dead(store, 0); session; session = next_dead(store, session)) {
        STORE_RUN(store, "UPDATE sessions SET status = 'interrupted' WHERE session = ?",
                  cell_integer(session));
        char *path = lock_path(store, session);
        if (path)
            unlink(path);
        sqlite3_free(path);
    }
    store_commit(store, &ignored);
}
