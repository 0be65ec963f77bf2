/* The journals of live sessions: logs beside the database, which may hold more than it does. */
#include "log/file.h"
#include "store/import.h"
#include "store/live.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

bool store_recovery_log_path(struct store *store, const char *uid, struct bytes *path) {
    const char *file = store->origin ? store->origin : sqlite3_db_filename(store->db, "main");
    /* An imported session's uid is not to be trusted with a path. */
    if (!file || !*file || !uid || uid[strspn(uid, "0123456789abcdef")])
        return false;
    bytes_printf(path, "%s-live-%s.log", file, uid);
    return true;
}

/* A commit is not synced. SQLite keeps no lock on its write-ahead log, so opening that is safe. */
void store_drop_recovery_log(struct store *store, const char *path) {
    const char *wal = sqlite3_filename_wal(sqlite3_db_filename(store->db, "main"));
    int descriptor = open(wal, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0 ? errno == ENOENT : !fdatasync(descriptor))
        (void)unlink(path);
    if (descriptor >= 0)
        (void)close(descriptor);
}

static void recover(struct store *store, int64_t session, const char *path) {
    struct log_source source;
    struct import_result result;
    struct error error;
    if (access(path, F_OK) || live_is_held(store, session) ||
        log_file_source(path, &source, &error))
        return;
    int patience_ms = store->patience_ms;
    store->patience_ms = TIDYING_PATIENCE_MS;
    enum status status = import_log(store, source, &result, &error);
    store->patience_ms = patience_ms;
    /* Whoever holds it now is importing it too, and is ahead. */
    if ((!status || status == STATUS_DAMAGED) && result.session && !live_is_held(store, session))
        store_drop_recovery_log(store, path);
}

void live_import_recovery_logs(struct store *store) {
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
