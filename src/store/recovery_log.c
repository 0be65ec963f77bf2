/* Recovery logs: a live session's log file beside the database, which may have frames that the
 * database lacks. */
#include "log/file.h"
#include "store/import.h"
#include "store/session_lock.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

enum { UID_SIZE = 32 };

static const char before_uid[] = "-live-";
static const char after_uid[] = ".log";
static const char uid_digits[] = "0123456789abcdef";

bool store_recovery_log_path(struct store *store, const char *uid, struct bytes *path) {
    const char *file = store->origin ? store->origin : sqlite3_db_filename(store->db, "main");
    /* An imported session's uid is untrusted, so only hex digits may go into a path. */
    if (!file || !*file || !uid || uid[strspn(uid, uid_digits)])
        return false;
    bytes_printf(path, "%s%s%s%s", file, before_uid, uid, after_uid);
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

/* Returns whether a log ends, or is damaged, before the first tick that is its own. */
static bool holds_no_tick(const char *path) {
    struct log_reader *reader = NULL;
    struct log_batch batch = {0};
    struct error error;
    enum status status = log_reader_open_file(path, &reader, &error);
    if (!status && log_reader_preamble(reader)->header.first_tick)
        status = log_reader_next(reader, &batch, &error);
    if (!status)
        status = log_reader_next(reader, &batch, &error);
    log_reader_destroy(reader);
    return status == STATUS_DAMAGED;
}

static void recover(struct store *store, int64_t session, const char *path) {
    struct log_source source;
    struct import_result result = {0};
    struct error error;
    if (!file_exists(path) || store_is_running(store, session))
        return;
    enum status status = log_file_source(path, &source, &error);
    if (!status)
        status = import_recovery_log(store, source, &result, &error);
    bool used_up = (!status || status == STATUS_DAMAGED) && (result.session || holds_no_tick(path));
    /* A process that holds the lock by now is importing the same log, and is ahead. */
    if (used_up && !store_is_running(store, session))
        store_drop_recovery_log(store, path);
    else if (status && status != STATUS_DAMAGED && file_exists(path))
        store_fail(store, status, "cannot recover the last ticks of session %" PRId64 ": %s",
                   session, error.message);
}

void store_import_recovery_log(struct store *store, int64_t session) {
    struct bytes path = {0};
    sqlite3_stmt *row =
        STORE_BIND(store, "SELECT uid FROM sessions WHERE session = ?", cell_integer(session));
    bool named =
        store_step(store, row) && store_recovery_log_path(store, store_column_text(row, 0), &path);
    sqlite3_reset(row);
    const char *text = named ? bytes_text(&path) : NULL;
    if (path.failed)
        store_fail_no_memory(store);
    else if (text)
        recover(store, session, text);
    bytes_release(&path);
}

void store_import_recovery_logs(struct store *store) {
    static const char next[] = "SELECT min(session) FROM sessions WHERE realtime AND session > ?";
    struct error ignored;
    int lock_wait_ms = store->lock_wait_ms;
    store->lock_wait_ms = CLEANUP_LOCK_WAIT_MS;
    for (int64_t session = 0; (session = STORE_NUMBER(store, next, cell_integer(session)));) {
        store_import_recovery_log(store, session);
        store_outcome(store, &ignored);
    }
    store->lock_wait_ms = lock_wait_ms;
    store_outcome(store, &ignored);
}

static bool is_recovery_log_of(const char *path, const char *database) {
    const char *name = file_name(path);
    size_t size = strlen(file_name(database));
    if (strncmp(name, file_name(database), size) != 0 ||
        strncmp(name + size, before_uid, strlen(before_uid)) != 0)
        return false;
    const char *uid = name + size + strlen(before_uid);
    return strspn(uid, uid_digits) == UID_SIZE && !strcmp(uid + UID_SIZE, after_uid);
}

/* A log that has ticks is kept, since it may be all that is left of an earlier database of this
 * name. So is an empty one, whose writer may be about to lock it. */
void store_drop_stray_recovery_logs(struct store *store) {
    const char *database = sqlite3_db_filename(store->db, "main");
    char folder[FILE_PATH_SIZE];
    struct pool pool = {0};
    path_folder(database, folder);
    for (const char **paths = folder_list(&pool, folder); paths && *paths; paths++)
        if (is_recovery_log_of(*paths, database) && file_inspect(*paths).size &&
            file_probe_lock(*paths) == FILE_LOCK_FREE && holds_no_tick(*paths))
            file_remove(*paths);
    pool_release(&pool);
}
