/* From SQLite's values to rows. */
#include "apps/cli/results.h"

#include "store/read_only.h"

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

/* A reader that was overtaken shares the owner's locks from its next transaction on. */
static int first_step(sqlite3_stmt *statement) {
    int result = sqlite3_step(statement);
    if (sqlite3_extended_errcode(sqlite3_db_handle(statement)) != READ_ONLY_OVERTAKEN)
        return result;
    sqlite3_reset(statement);
    return sqlite3_step(statement);
}

bool results_write(const struct cli *cli, sqlite3_stmt *statement) {
    int result = first_step(statement);
    if (result != SQLITE_ROW && result != SQLITE_DONE)
        return false;
    struct rows rows;
    int columns = sqlite3_column_count(statement);
    rows_begin(&rows, cli->out, rows_format_asked(cli));
    for (int i = 0; i < columns; i++) {
        const char *name = sqlite3_column_name(statement, i);
        rows_column(&rows, name ? name : "");
    }
    for (; result == SQLITE_ROW && !output_stopped(cli->out); result = sqlite3_step(statement))
        for (int i = 0; i < columns; i++)
            put_value(&rows, statement, i);
    rows_end(&rows);
    return result == SQLITE_ROW || result == SQLITE_DONE;
}
