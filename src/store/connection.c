/* Statements, transactions, and what SQLite's failures mean to a user. */
#include "store/connection.h"

#include "platform/clock.h"
#include "store/read_only.h"

#include <errno.h>
#include <string.h>

struct sqlite3 *store_connection(struct store *store) {
    return store->db;
}

/* SQLite keeps the errno with the file, and sqlite3_system_errno often misses it. */
static int last_errno(sqlite3 *db) {
    int number = 0;
    sqlite3_file *wal = NULL;
    sqlite3_file_control(db, "main", SQLITE_FCNTL_JOURNAL_POINTER, (void *)&wal);
    if (wal && wal->pMethods)
        wal->pMethods->xFileControl(wal, SQLITE_FCNTL_LAST_ERRNO, &number);
    if (!number)
        sqlite3_file_control(db, "main", SQLITE_FCNTL_LAST_ERRNO, &number);
    return number ? number : sqlite3_system_errno(db);
}

static enum status explain_io(struct store *store, int code, struct error *error) {
    if (sqlite3_extended_errcode(store->db) == READ_ONLY_OVERTAKEN)
        return error_set(error, STATUS_IO,
                         "%s: another program rewrote it while it was being read; try again",
                         store->name);
    int number = code == SQLITE_FULL ? ENOSPC : last_errno(store->db);
    return error_set(error, STATUS_IO, "%s: %s; what was already stored is unharmed", store->name,
                     number ? strerror(number) : "input or output failed");
}

enum status store_explain(struct store *store, struct error *error) {
    const char *name = store->name;
    int code = sqlite3_errcode(store->db);
    switch (code) {
    case SQLITE_NOMEM:
        return error_no_memory(error);
    case SQLITE_NOTADB:
        return error_set(error, STATUS_BAD_INPUT, "%s is not a troupe database", name);
    case SQLITE_CORRUPT:
        return error_set(error, STATUS_DAMAGED,
                         "%s: the database is damaged or cut short; `troupe import %s --db new.db` "
                         "saves all that can be read",
                         name, name);
    case SQLITE_BUSY:
    case SQLITE_PROTOCOL:
        return error_set(error, STATUS_IO,
                         "%s: another program has kept the database locked for %d seconds; end "
                         "its transaction and try again",
                         name, store->lock_wait_ms / 1000);
    case SQLITE_READONLY:
        return error_set(error, STATUS_IO, "%s: cannot write: the file or its folder is read-only",
                         name);
    case SQLITE_FULL:
    case SQLITE_IOERR:
    case SQLITE_CANTOPEN:
        return explain_io(store, code, error);
    default:
        return error_set(error, STATUS_BAD_INPUT, "%s: %s", name, sqlite3_errmsg(store->db));
    }
}

static bool check(struct store *store, int result) {
    if (result != SQLITE_OK && !store->failure.status)
        store_explain(store, &store->failure);
    return result == SQLITE_OK;
}

void store_fail(struct store *store, enum status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (!store->failure.status)
        error_set_list(&store->failure, status, format, arguments);
    va_end(arguments);
}

void store_fail_no_memory(struct store *store) {
    if (!store->failure.status)
        error_no_memory(&store->failure);
}

enum status store_outcome(struct store *store, struct error *error) {
    if (error == &store->failure)
        return error->status;
    enum status status = error_copy(error, &store->failure);
    store->failure.status = STATUS_OK;
    return status;
}

sqlite3_stmt *store_prepare(struct store *store, const char *sql) {
    sqlite3_stmt *prepared = NULL;
    if (!store->failure.status)
        check(store,
              sqlite3_prepare_v3(store->db, sql, -1, SQLITE_PREPARE_PERSISTENT, &prepared, NULL));
    return prepared;
}

static sqlite3_stmt *prepare_once(struct store *store, const char *sql) {
    for (size_t i = 0; i < store->statement_count; i++)
        if (store->statements[i].sql == sql)
            return store->statements[i].prepared;
    ENSURE(store->statement_count < STORE_MOST_STATEMENTS);
    sqlite3_stmt *prepared = store_prepare(store, sql);
    if (prepared)
        store->statements[store->statement_count++] = (struct store_statement){sql, prepared};
    return prepared;
}

static int bind_cell(sqlite3_stmt *statement, int place, const struct sql_value *cell) {
    switch (cell->kind) {
    case CELL_INTEGER:
        return sqlite3_bind_int64(statement, place, cell->number);
    case CELL_THOUSANDTHS:
        return sqlite3_bind_double(statement, place, (double)cell->number / FIXED_ONE);
    case CELL_TEXT:
        return sqlite3_bind_text(statement, place, cell->data, -1, SQLITE_STATIC);
    case CELL_BLOB:
        return sqlite3_bind_blob64(statement, place, cell->data, (uint64_t)cell->number,
                                   SQLITE_STATIC);
    default:
        return sqlite3_bind_null(statement, place);
    }
}

void store_bind_from(struct store *store, sqlite3_stmt *statement, int place,
                     const struct sql_value *cells, size_t count) {
    for (size_t i = 0; i < count && !store->failure.status; i++)
        check(store, bind_cell(statement, place + (int)i, &cells[i]));
}

sqlite3_stmt *store_bind(struct store *store, const char *sql, const struct sql_value *cells,
                         size_t count) {
    sqlite3_stmt *statement = prepare_once(store, sql);
    store_bind_from(store, statement, 1, cells, count);
    return store->failure.status ? NULL : statement;
}

bool store_step(struct store *store, sqlite3_stmt *statement) {
    int result = statement && !store->failure.status ? sqlite3_step(statement) : SQLITE_DONE;
    if (result == SQLITE_ROW)
        return true;
    if (result != SQLITE_DONE)
        check(store, result);
    sqlite3_reset(statement);
    return false;
}

int64_t store_run(struct store *store, sqlite3_stmt *statement) {
    while (store_step(store, statement))
        continue;
    return store->failure.status ? 0 : sqlite3_changes64(store->db);
}

int64_t store_number(struct store *store, sqlite3_stmt *statement) {
    int64_t number = store_step(store, statement) ? sqlite3_column_int64(statement, 0) : 0;
    sqlite3_reset(statement);
    return number;
}

void store_execute(struct store *store, const char *sql) {
    if (!store->failure.status)
        check(store, sqlite3_exec(store->db, sql, NULL, NULL, NULL));
}

void store_execute_built(struct store *store, struct bytes *sql) {
    const char *text = bytes_text(sql);
    if (sql->failed)
        store_fail_no_memory(store);
    store_execute(store, text);
    bytes_release(sql);
}

void store_append_rows(struct store *store, sqlite3_stmt *rows, struct bytes *text) {
    while (store_step(store, rows)) {
        const char *part = store_column_text(rows, 0);
        text->failed |= !part;
        bytes_append_text(text, part ? part : "");
    }
}

bool store_is_unfinished(struct store *store, int64_t session) {
    return STORE_NUMBER(
        store, "SELECT status IN ('running', 'interrupted') FROM main.sessions WHERE session = ?",
        cell_integer(session));
}

void store_copy_divergences(struct store *from, sqlite3_stmt *rows, struct store *into) {
    while (store_step(from, rows))
        STORE_RUN(into, "INSERT INTO divergences VALUES (?, ?, ?, ?, ?, ?)",
                  cell_integer(sqlite3_column_int64(rows, 0)),
                  cell_integer(sqlite3_column_int64(rows, 1)),
                  cell_text(store_column_text(rows, 2)), cell_text(store_column_text(rows, 3)),
                  cell_text(store_column_text(rows, 4)), cell_text(store_column_text(rows, 5)));
}

bool store_has_table(struct store *store, const char *name) {
    return STORE_NUMBER(store, "SELECT 1 FROM sqlite_schema WHERE name = ?", cell_text(name));
}

void store_begin(struct store *store) {
    store_execute(store, "BEGIN IMMEDIATE");
}

enum status store_commit(struct store *store, struct error *error) {
    store_execute(store, "COMMIT");
    if (!sqlite3_get_autocommit(store->db))
        sqlite3_exec(store->db, "ROLLBACK", NULL, NULL, NULL);
    return store_outcome(store, error);
}

/* In some builds of SQLite, sqlite3_sleep rounds up to a whole second. */
void store_sleep(int64_t duration_ms) {
    clock_sleep_until(clock_now_us() + duration_ms * 1000);
}

/* A waiting process tries once a millisecond. */
void store_yield_lock(void) {
    store_sleep(3);
}
