/* Judges a query by its words and by the sessions that it sees. */
#include "store/caveats.h"

#include "store/connection.h"
#include "store/query.h"

#include <inttypes.h>
#include <string.h>

static void note_missing_coverage(struct store *store, struct bytes *lines) {
    sqlite3_stmt *row = store_bind(
        store,
        "SELECT count(*), min(session) FROM sessions WHERE status IN ('running', 'interrupted') "
        "OR session NOT IN (SELECT session FROM coverage_counts) "
        "OR session IN (SELECT session FROM coverage_counts WHERE list = 0) HAVING count(*)",
        NULL, 0);
    if (!store_step(store, row))
        return;
    int64_t others = sqlite3_column_int64(row, 0) - 1;
    bytes_printf(lines, "`coverage` lacks what ran in session %" PRId64,
                 (int64_t)sqlite3_column_int64(row, 1));
    if (others)
        bytes_printf(lines, " and %" PRId64 " more", others);
    bytes_append_text(lines, " (unfinished, from an older release, or with Lua too busy to count); "
                             "`troupe coverage` replays such sessions\n");
    sqlite3_reset(row);
}

/* Takes the text after a function's name. */
static bool has_second_argument(const char *text) {
    int depth = 0;
    for (text += strspn(text, " \t\r\n"); *text == '(' || (*text && depth); text++) {
        depth += (*text == '(') - (*text == ')');
        if (*text == ',' && depth == 1)
            return true;
    }
    return false;
}

/* To keep a table and state_at to one session, a query must name the session of each. */
static bool names_one_side_only(const char *sql) {
    int named = 0;
    bool takes_times = false;
    for (const char *at = sql; (at = query_after_word(at, "state_at"));) {
        char first = at[strspn(at, "( \t\r\n")];
        takes_times |= first < '0' || first > '9';
        named += has_second_argument(at);
    }
    for (const char *at = sql; (at = query_after_word(at, "session"));)
        named++;
    return takes_times && named == 1 && !query_after_word(sql, "USING") &&
           !query_after_word(sql, "NATURAL");
}

static void note_mixed_sessions(struct store *store, const char *sql, struct bytes *lines) {
    if (!store_number(store, store_bind(store, "SELECT 1 FROM sessions LIMIT 1, 1", NULL, 0)))
        return;
    sqlite3_stmt *tables =
        store_bind(store,
                   "SELECT name FROM main.sqlite_schema WHERE type IN ('table', 'view') "
                   "UNION ALL SELECT 'changes'",
                   NULL, 0);
    while (store_step(store, tables)) {
        const char *table = store_column_text(tables, 0);
        if (query_after_word(sql, table))
            bytes_printf(lines,
                         "`%s` has the rows of every session, whichever one state_at looks in; "
                         "to match them, write `%s JOIN state_at(...) USING (session)`\n",
                         table, table);
    }
}

enum status caveats_find(struct store *store, const char *sql, struct bytes *lines,
                         struct error *error) {
    if (query_after_word(sql, "coverage") || query_after_word(sql, "coverage_counts"))
        note_missing_coverage(store, lines);
    if (names_one_side_only(sql))
        note_mixed_sessions(store, sql, lines);
    if (lines->failed)
        store_fail_no_memory(store);
    return store_outcome(store, error);
}
