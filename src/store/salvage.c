/* Telling a damaged database from a sound one, and gathering its recordings from its pages. Every
 * frame of a log has a checksum, so a damaged row is caught when the log is imported. */
#include "store/salvage.h"

#include "base/hash.h"
#include "platform/file.h"
#include "store/connection.h"

#include <stdlib.h>
#include <string.h>

/* A user's table may need a function that is not here. That is no damage. */
static bool passes(struct store *store, const char *pragma) {
    sqlite3_stmt *row = store_bind(store, pragma, NULL, 0);
    const char *answer = store_step(store, row) ? store_column_text(row, 0) : NULL;
    bool ok = answer && !strcmp(answer, "ok");
    sqlite3_reset(row);
    struct error error;
    return store_outcome(store, &error) == STATUS_BAD_INPUT || ok;
}

/* SQLite pads a cut page with zeroes and reports nothing. But if there is a write-ahead log, the
 * page may be in the middle of being written. */
static bool ends_within_a_page(struct store *store) {
    const char *file = sqlite3_db_filename(store->db, "main");
    int64_t page_size = store_number(store, store_bind(store, "PRAGMA page_size", NULL, 0));
    return page_size && file_inspect(file).size % page_size &&
           !file_inspect(sqlite3_filename_wal(file)).size;
}

static bool is_list_sound(struct store *store) {
    return passes(store, "PRAGMA integrity_check(sessions)");
}

static bool is_sound(struct store *store) {
    return !ends_within_a_page(store) && passes(store, "PRAGMA quick_check(1)") &&
           is_list_sound(store) && passes(store, "PRAGMA integrity_check(levels)") &&
           passes(store, "PRAGMA integrity_check(log_frames)");
}

static void add_session(struct store *into, int64_t session) {
    STORE_RUN(into,
              "INSERT OR IGNORE INTO sessions (session, uid, content_hash, seed, tick_rate, "
              "realtime) SELECT ?1, ?1, '', 0, 0, 0 WHERE ?1 > 0",
              cell_integer(session));
}

/* Copies the rows that have no checksum and no recognisable shape, as far as SQLite can read
 * them. */
static void copy_readable(struct store *from, struct store *into) {
    struct error ignored;
    sqlite3_stmt *row = store_bind(from, "SELECT session FROM sessions NOT INDEXED", NULL, 0);
    while (store_step(from, row))
        add_session(into, sqlite3_column_int64(row, 0));
    store_outcome(from, &ignored);
    row = store_bind(
        from, "SELECT session, tick, entity, field, recorded, replayed FROM divergences", NULL, 0);
    store_copy_divergences(from, row, into);
    store_outcome(from, &ignored);
}

static void take_level(struct store *into, const struct page_row *row) {
    struct span name = row->values[0];
    struct span bytes = row->values[1];
    char hash[HASH_TEXT_SIZE];
    hash_format(hash_bytes(0, bytes.data, bytes.size), hash);
    if (name.size == strlen(hash) && !memcmp(name.data, hash, name.size))
        STORE_RUN(into, "INSERT OR IGNORE INTO levels VALUES (?, ?)", cell_text(hash),
                  cell_blob(bytes));
}

static void take_frame(struct store *into, const struct page_row *row, const char *level) {
    if (row->integers[1] > INT64_MAX / 2 || row->integers[2] > INT32_MAX)
        return;
    add_session(into, row->integers[0]);
    STORE_RUN(into, "INSERT OR IGNORE INTO log_frames VALUES (?, ?, ?, ?, ?)",
              cell_integer(row->integers[0]), cell_integer(row->integers[1]),
              cell_integer(row->integers[2]), cell_text(level),
              level ? cell_null() : cell_blob(row->values[4]));
}

/* No other table of troupe's has rows of these shapes. */
static void take_row(void *context, const struct page_row *row) {
    char level[HASH_TEXT_SIZE] = "";
    if (!strcmp(row->shape, "TB")) {
        take_level(context, row);
    } else if (!strcmp(row->shape, "IIINB") && (int64_t)row->values[4].size == row->integers[2]) {
        take_frame(context, row, NULL);
    } else if (!strcmp(row->shape, "IIITN") && row->values[3].size == sizeof level - 1) {
        memcpy(level, row->values[3].data, sizeof level - 1);
        take_frame(context, row, level);
    }
}

static bool has_recording(struct store *store) {
    return store_number(store,
                        store_bind(store, "SELECT 1 FROM log_frames WHERE position = 0", NULL, 0));
}

/* The header that gives the size of a page may be damaged too. */
static void gather(struct store *into) {
    static const size_t page_sizes[] = {0, SCHEMA_PAGE_SIZE};
    struct error error;
    for (size_t i = 0; i < COUNT_OF(page_sizes) && !has_recording(into); i++)
        if (pages_visit(into->origin, page_sizes[i], (struct page_visitor){take_row, into}, &error))
            store_fail(into, error.status, "%s", error.message);
}

/* Closes `from`, which may be NULL. */
static enum status rebuild(const char *path, struct store *from, struct store **store,
                           struct error *error) {
    if (store_open_temporary(store, error)) {
        store_close(from);
        return error->status;
    }
    struct store *into = *store;
    store_begin(into);
    if (from)
        copy_readable(from, into);
    store_close(from);
    into->origin = path_real(path);
    if (into->origin)
        gather(into);
    char *name = strdup(path);
    if (!name)
        store_fail_no_memory(into);
    if (store_commit(into, error)) {
        free(name);
        return error->status;
    }
    free(into->name);
    into->name = name;
    return STATUS_OK;
}

enum status salvage_open(const char *path, struct salvage *salvage, struct error *error) {
    struct store *from = NULL;
    struct error refusal = {0};
    enum status opened = store_open(path, STORE_SALVAGE, &from, &refusal);
    *salvage = (struct salvage){0};
    if (from && is_sound(from)) {
        sqlite3_db_config(from->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, NULL);
        salvage->store = from;
        return STATUS_OK;
    }
    if (opened && opened != STATUS_DAMAGED && opened != STATUS_BAD_INPUT)
        return error_copy(error, &refusal);
    salvage->damaged = true;
    salvage->list_damaged = !from || !is_list_sound(from);
    enum status status = rebuild(path, from, &salvage->store, error);
    if (!status && opened == STATUS_BAD_INPUT && !has_recording(salvage->store))
        status = error_copy(error, &refusal);
    if (status) {
        store_close(salvage->store);
        salvage->store = NULL;
    }
    return status;
}
