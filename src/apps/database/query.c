/* Running SQL, and printing its rows. */
#include "store/query.h"
#include "store/lives.h"

#include "apps/database/database.h"
#include "apps/text/terminal.h"
#include "store/caveats.h"
#include "store/read_only.h"

#include <sqlite3.h>
#include <string.h>

#define EPISODES "(SELECT count(*) FROM drift_episodes e WHERE e.session = s.session) AS episodes"
#define DIVERGED "EXISTS (SELECT 1 FROM divergences d WHERE d.session = s.session) AS diverged"
#define BROKEN                                                                                     \
    "(SELECT count(*) FROM expectations x WHERE x.session = s.session AND kind = 'never' "         \
    "AND NOT passed)"

static const char for_people[] =
    "SELECT session, strftime('%Y-%m-%d %H:%M:%SZ', started_at) AS started, "
    "status || coalesce(', ' || nullif(" BROKEN ", 0) || ' broken', '') AS status, "
    "printf('%d:%02d', ticks / tick_rate / 60, ticks / tick_rate % 60) AS length, ops, " EPISODES
    ", iif(session IN (SELECT session FROM divergences), 'yes', 'no') AS diverged, "
    "seed, scenario, coalesce(label, '') AS label FROM sessions s ORDER BY session";
static const char for_programs[] =
    "SELECT *, " EPISODES ", " DIVERGED ", " BROKEN " AS broken FROM sessions s ORDER BY session";

static void put_value(struct rows *rows, sqlite3_stmt *statement, int column) {
    int type = sqlite3_column_type(statement, column);
    if (type == SQLITE_INTEGER) {
        rows_integer(rows, sqlite3_column_int64(statement, column));
    } else if (type == SQLITE_FLOAT) {
        rows_real(rows, sqlite3_column_double(statement, column));
    } else if (type == SQLITE_NULL) {
        rows_null(rows);
    } else {
        const void *data = type == SQLITE_TEXT ? sqlite3_column_text(statement, column)
                                               : sqlite3_column_blob(statement, column);
        size_t size = data ? (size_t)sqlite3_column_bytes(statement, column) : 0;
        if (type == SQLITE_TEXT)
            rows_sized_text(rows, data ? data : "", size);
        else
            rows_blob(rows, data ? data : "", size);
    }
}

/* A read-only connection fails once if a writer has opened the database since. The retry shares
 * the writer's locks; see read_only.h. */
static int first_step(sqlite3_stmt *statement) {
    int result = sqlite3_step(statement);
    if (sqlite3_extended_errcode(sqlite3_db_handle(statement)) != READ_ONLY_OVERTAKEN)
        return result;
    sqlite3_reset(statement);
    return sqlite3_step(statement);
}

/* Returns false if a step failed. Prints nothing if the first step did. */
static bool print_rows(sqlite3_stmt *statement, struct output *out, enum rows_format format) {
    int result = first_step(statement);
    if (result != SQLITE_ROW && result != SQLITE_DONE)
        return false;
    struct rows rows;
    int columns = sqlite3_column_count(statement);
    rows_begin(&rows, out, format);
    for (int i = 0; i < columns; i++) {
        const char *name = sqlite3_column_name(statement, i);
        rows_column(&rows, name ? name : "");
    }
    for (; result == SQLITE_ROW && !output_stopped(out); result = sqlite3_step(statement))
        for (int i = 0; i < columns; i++)
            put_value(&rows, statement, i);
    rows_end(&rows);
    return result == SQLITE_ROW || result == SQLITE_DONE;
}

enum status database_list(struct store *store, struct output *out, enum rows_format format,
                          struct error *error) {
    const char *sql = format == ROWS_TABLE ? for_people : for_programs;
    sqlite3_stmt *statement = NULL;
    enum status status = STATUS_OK;
    if (sqlite3_prepare_v2(store_connection(store), sql, -1, &statement, NULL) ||
        !print_rows(statement, out, format))
        status = store_explain(store, error);
    sqlite3_finalize(statement);
    return status;
}

static enum status check(struct store *store, struct query query, enum rows_format format,
                         struct error *error) {
    size_t count = 0;
    for (;; count++) {
        sqlite3_stmt *statement = NULL;
        if (query_next(store, &query, &statement, error))
            return error->status;
        if (!statement)
            break;
        sqlite3_finalize(statement);
    }
    if (!count)
        return error_set(error, STATUS_BAD_INPUT,
                         "the query is empty; try \"SELECT * FROM desyncs\"");
    if (count > 1 && format != ROWS_TABLE)
        return error_set(error, STATUS_BAD_INPUT,
                         "--json and --csv hold one result, but the query has %zu statements; "
                         "run them one at a time",
                         count);
    return STATUS_OK;
}

static enum status report_caveats(struct store *store, const char *sql, struct error *error) {
    struct bytes lines = {0};
    enum status status = caveats_find(store, sql, &lines, error);
    for (const char *line = bytes_text(&lines); !status && *line; line += strcspn(line, "\n") + 1)
        terminal_report("%.*s", (int)strcspn(line, "\n"), line);
    bytes_release(&lines);
    return status;
}

enum status database_query(struct store *store, int64_t session, const char *sql,
                           struct output *out, enum rows_format format, struct error *error) {
    struct query query = {.name = "query", .text = sql};
    lives_emulate(store, session, sql);
    if (query_restrict(store, session, error) || check(store, query, format, error))
        return error->status;
    enum status status = STATUS_OK;
    for (bool first = true; !status; first = false) {
        sqlite3_stmt *statement = NULL;
        status = query_next(store, &query, &statement, error);
        if (!statement)
            break;
        output_text(out, first ? "" : "\n");
        if (!print_rows(statement, out, format))
            status = query_explain(store, &query, error);
        sqlite3_finalize(statement);
    }
    return status ? status : report_caveats(store, sql, error);
}
