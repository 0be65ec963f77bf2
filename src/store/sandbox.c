/* Copying a session into a database of its own. */

#include "store/connection.h"
#include "store/meter.h"
#include "store/query.h"

/* Text that names the tables behind each view that the queries mention. `changes`, `state_at` and
 * `levels` also read other tables. */
static void gather_indirect(struct store *sandbox, struct expectations queries,
                            struct bytes *text) {
    sqlite3_stmt *view =
        store_bind(sandbox,
                   "SELECT name, sql FROM sqlite_schema WHERE type = 'view' UNION ALL "
                   "VALUES ('changes', 'sessions log_frames levels lives'), "
                   "('state_at', 'sessions log_frames levels lives'), ('levels', 'log_frames')",
                   NULL, 0);
    while (store_step(sandbox, view))
        if (query_any_has_word(queries, store_column_text(view, 0)))
            bytes_printf(text, "%s ", store_column_text(view, 1));
}

/* Text is not copied: the row outlasts the insertion. */
static int bind_column(sqlite3_stmt *insert, sqlite3_stmt *row, int column) {
    sqlite3_value *value = sqlite3_column_value(row, column);
    if (sqlite3_value_type(value) != SQLITE_TEXT || !sqlite3_value_bytes(value))
        return sqlite3_bind_value(insert, column + 1, value);
    return sqlite3_bind_text(insert, column + 1, sqlite3_value_blob(value),
                             sqlite3_value_bytes(value), SQLITE_STATIC);
}

static void copy_rows(struct store *from, sqlite3_stmt *rows, struct store *sandbox,
                      sqlite3_stmt *insert) {
    int columns = sqlite3_column_count(rows);
    while (insert && !sandbox->failure.status && store_step(from, rows)) {
        for (int i = 0; i < columns; i++)
            if (bind_column(insert, rows, i))
                store_fail_no_memory(sandbox);
        store_step(sandbox, insert);
    }
}

/* In the order of the table's first index, whatever others the real database has. */
static void copy_table(struct store *from, int64_t session, struct store *sandbox,
                       const char *table) {
    sqlite3_stmt *texts = STORE_BIND(
        sandbox,
        "SELECT printf('SELECT %s FROM main.%s WHERE %s ORDER BY %s rowid', "
        "group_concat(iif(name = 'session', 1, name)), ?1, CASE ?1 "
        "WHEN 'levels' THEN 'level IN (SELECT level FROM main.log_frames WHERE session = ?)' "
        "WHEN 'coverage_sites' "
        "THEN 'list IN (SELECT list FROM main.coverage_counts WHERE session = ?)' "
        "ELSE 'session = ?' END, "
        "(SELECT group_concat(name || ',', '') FROM pragma_index_info(?1 || '_key'))), "
        "printf('INSERT OR IGNORE INTO %s VALUES (%s)', ?1, group_concat('?')) "
        "FROM pragma_table_info(?1)",
        cell_text(table));
    if (!store_step(sandbox, texts))
        return;
    const char *select_text = store_column_text(texts, 0);
    const char *insert_text = store_column_text(texts, 1);
    if (!select_text || !insert_text)
        store_fail_no_memory(sandbox);
    sqlite3_stmt *insert = store_prepare(sandbox, insert_text);
    sqlite3_stmt *rows = insert ? store_prepare(from, select_text) : NULL;
    sqlite3_reset(texts);
    store_bind_from(from, rows, 1, STORE_CELLS(cell_integer(session)));
    copy_rows(from, rows, sandbox, insert);
    sqlite3_finalize(rows);
    sqlite3_finalize(insert);
}

static void copy_session(struct store *from, int64_t session, struct expectations queries,
                         struct store *sandbox) {
    struct bytes indirect = {0};
    gather_indirect(sandbox, queries, &indirect);
    const char *views = bytes_text(&indirect);
    if (indirect.failed)
        store_fail_no_memory(sandbox);
    sqlite3_stmt *tables = store_bind(
        sandbox, "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%'",
        NULL, 0);
    while (store_step(sandbox, tables)) {
        const char *table = store_column_text(tables, 0);
        if (!table)
            store_fail_no_memory(sandbox);
        else if (query_after_word(views, table) || query_any_has_word(queries, table))
            copy_table(from, session, sandbox, table);
    }
    bytes_release(&indirect);
}

enum status sandbox_open(struct store *from, int64_t session, struct expectations queries,
                         struct store **sandbox, struct error *error) {
    struct shim *shim = meter_create_shim();
    *sandbox = NULL;
    if (!shim)
        return error_no_memory(error);
    if (store_open_with(NULL, STORE_CREATE, shim, sandbox, error))
        return error->status;
    struct store *made = *sandbox;
    store_execute(made, "PRAGMA cache_size = -8192; BEGIN");
    store_execute(from, "BEGIN");
    copy_session(from, session, queries, made);
    store_commit(made, &made->failure);
    costly_guard(made);
    if (store_commit(from, error) || query_restrict(made, 1, error)) {
        store_close(made);
        *sandbox = NULL;
        return error->status;
    }
    return STATUS_OK;
}
