/* Recovery logs: a live session's log file beside the database, which may have frames that the
 * database lacks. */
#include "log/file.h"
#include "store/import.h"
#include "store/session_lock.h"

#include <errno.h>
#include <string.h>

bool store_recovery_log_path(struct store *store, const char *uid, struct bytes *path) {
    const char *file = store->origin ? store->origin : sqlite3_db_filename(store->db, "main");
    /* An imported session's uid is untrusted, so only hex digits may go into a path. */
    if (!file || !*file || !uid || uid[strspn(uid, "0123456789abcdef")])
        return false;
    bytes_printf(path, "%s-live-%s.log", file, uid);
    return true;
}

/* Commits are not synced, so sync the write-ahead log first. SQLite keeps no lock on that file, so
 * opening it is safe. */
void store_drop_recovery_log(struct store *store, const char *path) {
    const char *wal = sqlite3_filename_wal(sqlite3_db_filename(store->db, "main"));
    struct file file;
    if (file_open(&file, wal, FILE_READ) ? file_sync(file) : errno == ENOENT)
        file_remove(path);
    file_close(&file);
}

static void recover(struct store *store, int64_t session, const char *path) {
    struct log_source source;
    struct import_result result;
    struct error error;
    if (!file_exists(path) || store_is_running(store, session) ||
        log_file_source(path, &source, &error))
        return;
    int lock_wait_ms = store->lock_wait_ms;
    store->lock_wait_ms = CLEANUP_LOCK_WAIT_MS;
    enum status status = import_log(store, source, &result, &error);
    store->lock_wait_ms = lock_wait_ms;
    /* A process that holds the lock by now is importing the same log, and is ahead. */
    if ((!status || status == STATUS_DAMAGED) && result.session &&
        !store_is_running(store, session))
        store_drop_recovery_log(store, path);
}

void store_import_recovery_logs(struct store *store) {
    struct error ignored;
    for (int64_t session = 0;;) {
        struct bytes path = {0};
        sqlite3_stmt *row = STORE_BIND(store,
                                       "SELECT session, uid FROM sessions "
                                       "WHERE realtime AND session > ? ORDER BY session LIMIT 1",
                                       cell_integer(session));
        if (!store_step(store, row))
            break;
        session = sqlite3_column_int64(row, 0);
        bool named = store_recovery_log_path(store, store_column_text(row, 1), &path);
        sqlite3_reset(row);
        if (named)
            recover(store, session, bytes_text(&path));
        bytes_release(&path);
    }
    store_outcome(store, &ignored);
}
