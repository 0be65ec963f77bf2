/* Opening a database: checking that it is ours before anything is written, and making a new one
 * while other processes may be doing the same. */
#include "store/lives.h"
#include "store/read_only.h"
#include "store/session_lock.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { LOCK_WAIT_MS = 300000 };

/* SQLite's own handler backs off to 100 ms, and so loses every race with a busy writer. */
static int wait_for_lock(void *context, int tries) {
    const struct store *store = context;
    if (tries >= store->lock_wait_ms)
        return 0;
    store_sleep(1);
    return 1;
}

static void disconnect(struct store *store) {
    while (store->statement_count)
        sqlite3_finalize(store->statements[--store->statement_count].prepared);
    sqlite3_close_v2(store->db);
    shim_destroy(store->shim);
    store->db = NULL;
    store->shim = NULL;
}

/* Connects by URI, so that no file name (":memory:", "file:x") has a special meaning. With no path,
 * the database is temporary. */
static void connect_to(struct store *store, const char *path, const char *parameters) {
    struct bytes uri = {0};
    if (path) {
        bytes_append_text(&uri, path_is_absolute(path) ? "file://" : "file:./");
        for (const char *at = path; *at; at++)
            bytes_printf(&uri, strchr("%?#", *at) ? "%%%02x" : "%c", *at);
        bytes_printf(&uri, "?%s", parameters);
    }
    const char *name = bytes_text(&uri);
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX;
    if (uri.failed) {
        store_fail_no_memory(store);
    } else if (sqlite3_open_v2(name, &store->db, flags, store->shim ? store->shim->name : NULL)) {

        int number = store->db ? sqlite3_system_errno(store->db) : ENOMEM;

        store_fail(store, STATUS_IO, "cannot open %s: %s", store->name, strerror(number));
    } else {
        sqlite3_busy_handler(store->db, wait_for_lock, store);
        checkpoint_when_due(store->db);
        sqlite3_db_config(store->db, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
        sqlite3_db_config(store->db, SQLITE_DBCONFIG_ENABLE_FTS3_TOKENIZER, 0, NULL);
    }
    bytes_release(&uri);
}

static void check_recordings(struct store *store) {
    static const char *const tables[] = {"sessions", "levels", "log_frames"};
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        if (!store_has_table(store, tables[i]))
            store_fail(store, STATUS_BAD_INPUT,
                       "%s has lost its table %s, and with it every recording", store->name,
                       tables[i]);
    store_execute(
        store,
        "SELECT session, status FROM sessions LIMIT 0; SELECT level, bytes FROM levels LIMIT 0;"
        "SELECT session, position, size, level, bytes FROM log_frames LIMIT 0");
}

/* Returns the version. It uses one transaction, since another process may be upgrading the
 * tables. */
static int check_tables(struct store *store, enum store_mode mode) {
    store_execute(store, "BEGIN");
    int version = schema_version(store);
    if (version && mode == STORE_SALVAGE)
        check_recordings(store);
    else if (version)
        schema_check(store, version);
    store_commit(store, &store->failure);
    return version;
}

/* Changing the journal mode needs the file to itself, and may give up without calling the busy
 * handler. */
static void use_write_ahead_log(struct store *store) {
    static const char *const pragma = "PRAGMA journal_mode = WAL";
    for (int tries = 0; !store->failure.status; tries++) {
        int result = sqlite3_exec(store->db, pragma, NULL, NULL, NULL);
        if (result == SQLITE_OK)
            return;
        if (result != SQLITE_BUSY || !wait_for_lock(store, tries))
            store_explain(store, &store->failure);
    }
}

static void prepare_to_write(struct store *store, bool blank) {
    char layout[64];
    sqlite3_snprintf(sizeof layout, layout,
                     "PRAGMA page_size = %d; PRAGMA auto_vacuum = INCREMENTAL", SCHEMA_PAGE_SIZE);
    if (blank)
        store_execute(store, layout);
    use_write_ahead_log(store);
    store_execute(store, "PRAGMA synchronous = NORMAL; PRAGMA cache_size = -8192;"
                         "PRAGMA journal_size_limit = 33554432");
}

/* An older release's INSERTs would fail on tables with more columns, and end its session. */
static void make_current(struct store *store) {
    store_begin(store);
    int version = schema_version(store);
    int64_t running = version && version < SCHEMA_VERSION ? store_first_running(store) : 0;
    if (running)
        store_fail(store, STATUS_IO,
                   "%s cannot be upgraded while an older release of troupe is recording session "
                   "%" PRId64 " into it; let that end, or name another database with --db",
                   store->name, running);
    else if (!version)
        schema_create(store);
    else if (version < SCHEMA_VERSION)
        schema_upgrade(store, version);
    if (version == 1)
        lives_fill(store);
    store_commit(store, &store->failure);
}

/* A reader does not need the upgrade, so it neither waits long nor fails. */
static void try_to_upgrade(struct store *store) {
    struct error ignored;
    store->lock_wait_ms = CLEANUP_LOCK_WAIT_MS;
    make_current(store);
    store->lock_wait_ms = LOCK_WAIT_MS;
    store_outcome(store, &ignored);
}

/* Returns whether the tables are older than this release's. */
static bool emulate_if_old(struct store *store) {
    store_execute(store, "BEGIN");
    int version = schema_version(store);
    if (version < SCHEMA_VERSION)
        schema_emulate(store, version);
    store_commit(store, &store->failure);
    return version < SCHEMA_VERSION;
}

static void connect_temporary(struct store *store) {
    connect_to(store, NULL, NULL);
    schema_create(store);
}

static bool can_write(const struct store *store) {
    char folder[FILE_PATH_SIZE];
    path_folder(sqlite3_db_filename(store->db, "main"), folder);
    return !sqlite3_db_readonly(store->db, "main") && file_is_writable(folder);
}

static void reconnect_read_only(struct store *store, const char *path) {
    disconnect(store);
    store->shim = read_only_create_shim();
    if (store->shim)
        connect_to(store, path, "mode=ro&readonly_shm=1");
    else
        store_fail_no_memory(store);
}

static void check_file(struct store *store, const char *path, enum store_mode mode) {
    struct file_info file = file_inspect(path);
    if (!*path) {
        store_fail(store, STATUS_BAD_INPUT, "the database's name is empty");
    } else if (file.kind == FILE_MISSING) {
        if (mode != STORE_CREATE && (errno == ENOENT || errno == ENOTDIR))
            store_fail(store, STATUS_BAD_INPUT,
                       "there is no database %s: record a session with `troupe run`, or name "
                       "another with --db",
                       path);
    } else if (file.kind == FILE_FOLDER) {
        store_fail(store, STATUS_BAD_INPUT, "%s is a folder, not a database", path);
    } else if (file.kind != FILE_PLAIN || file.size == 1) { /* SQLite takes one byte for none */
        store_fail(store, STATUS_BAD_INPUT, "%s is not a troupe database", path);
    }
}

/* Upgrades the tables, or else makes them look current, and finishes dead sessions. */
static void prepare_tables(struct store *store, enum store_mode mode, int version, bool writable) {
    if (mode >= STORE_WRITE)
        prepare_to_write(store, !version);
    if (version < SCHEMA_VERSION && mode >= STORE_WRITE)
        make_current(store);
    else if (version < SCHEMA_VERSION && writable)
        try_to_upgrade(store);
    if (writable && !store->failure.status)
        store_mark_interrupted(store);
    bool old = version < SCHEMA_VERSION && !store->failure.status && emulate_if_old(store);
    if (writable && !old && !store->failure.status)
        store_import_recovery_logs(store);
    if (mode >= STORE_WRITE && !store->failure.status)
        store_drop_stray_recovery_logs(store);
}

static void connect_file(struct store *store, const char *path, enum store_mode mode) {
    check_file(store, path, mode);
    if (!store->failure.status)
        connect_to(store, path, mode == STORE_CREATE ? "mode=rwc" : "mode=rw");
    if (store->failure.status)
        return;
    bool writable = can_write(store);
    if (!writable && mode >= STORE_WRITE)
        store_fail(store, STATUS_IO, "%s: cannot write: the file or its folder is read-only", path);
    else if (!writable)
        reconnect_read_only(store, path);
    if (store->failure.status)
        return;
    /* With this, SQLite opens a file that is shorter than its header says. */
    sqlite3_db_config(store->db, SQLITE_DBCONFIG_WRITABLE_SCHEMA, mode == STORE_SALVAGE, NULL);
    bool logged = file_exists(sqlite3_filename_wal(sqlite3_db_filename(store->db, "main")));
    int version = check_tables(store, mode);
    /* Even a checkpoint would change a file that is someone else's, or may be damaged. */
    if (store->failure.status || mode == STORE_SALVAGE)
        sqlite3_db_config(store->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, logged, NULL);
    if (store->failure.status)
        return;
    if (!version && mode < STORE_WRITE) {
        disconnect(store);
        connect_temporary(store);
    } else if (mode != STORE_SALVAGE) {
        prepare_tables(store, mode, version, writable);
    }
}

enum status store_open_with(const char *path, enum store_mode mode, struct shim *shim,
                            struct store **store, struct error *error) {
    *store = NULL;
    struct store *made = calloc(1, sizeof *made);
    if (!made) {
        shim_destroy(shim);
        return error_no_memory(error);
    }
    made->shim = shim;
    made->lock_wait_ms = LOCK_WAIT_MS;
    made->name = strdup(path ? path : "the temporary database");
    if (!made->name)
        store_fail_no_memory(made);
    else if (path)
        connect_file(made, path, mode);
    else
        connect_temporary(made);
    enum status status = store_outcome(made, error);
    if (status)
        store_close(made);
    else
        *store = made;
    return status;
}

enum status store_open(const char *path, enum store_mode mode, struct store **store,
                       struct error *error) {
    return store_open_with(path, mode, NULL, store, error);
}

enum status store_open_temporary(struct store **store, struct error *error) {
    return store_open(NULL, STORE_CREATE, store, error);
}

void store_close(struct store *store) {
    if (!store)
        return;
    disconnect(store);
    free(store->name);
    free(store->origin);
    free(store);
}
