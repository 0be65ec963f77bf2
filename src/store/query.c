/* Confining users' SQL, and explaining its faults.
 *
 * Three things keep it from writing: the authorizer refuses what reaches outside the database or
 * changes the connection, a statement that SQLite does not call read-only is never run, and
 * `query_only` stands behind both. */
#include "store/query.h"

#include "store/connection.h"
#include "store/episode_places.h"

#include <string.h>

enum { LIST_LIMIT = 500 };

#define TABLES                                                                                     \
    "SELECT name FROM main.sqlite_schema WHERE type IN ('table', 'view') "                         \
    "AND name NOT LIKE 'sqlite%' UNION ALL SELECT 'changes'"
#define TABLES_AND_FUNCTIONS TABLES " UNION ALL SELECT 'state_at'"

/* The inspecting pragmas take an argument, but it only says what to look at. */
static const char *const inspecting_pragmas[] = {
    "table_info", "table_xinfo", "table_list",      "index_info",       "index_xinfo",
    "index_list", "quick_check", "integrity_check", "foreign_key_list", "foreign_key_check",
};
static const char *const reporting_pragmas[] = {
    "application_id", "user_version",    "schema_version", "journal_mode",
    "auto_vacuum",    "page_count",      "page_size",      "freelist_count",
    "encoding",       "database_list",   "function_list",  "module_list",
    "pragma_list",    "compile_options", "collation_list", "data_version",
};

static bool is_among(const char *name, const char *const *names, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!sqlite3_stricmp(name, names[i]))
            return true;
    return false;
}

static int authorize(void *context, int action, const char *first, const char *second,
                     const char *database, const char *view) {
    (void)context, (void)database, (void)view;
    bool allowed = action == SQLITE_SELECT || action == SQLITE_READ || action == SQLITE_FUNCTION ||
                   action == SQLITE_RECURSIVE;
    if (action == SQLITE_PRAGMA)
        allowed = is_among(first, inspecting_pragmas, COUNT_OF(inspecting_pragmas)) ||
                  (!second && is_among(first, reporting_pragmas, COUNT_OF(reporting_pragmas)));
    /* SQLite asks this, and does nothing, on the first use of a virtual table such as json_each. */
    if (action == SQLITE_UPDATE)
        allowed = !strcmp(first, "sqlite_master");
    return allowed ? SQLITE_OK : SQLITE_DENY;
}

/* Appends SQL for a temporary view that hides a table of the same name, and shows one session.
 * SQLite prefers any index with an equality, even on `session` alone, to building the index that a
 * join needs. The IN and the CAST hide every such equality from it. */
static void append_view(struct store *store, const char *table, int64_t session,
                        struct bytes *script) {
    sqlite3_stmt *row = STORE_BIND(
        store,
        "SELECT iif(?1 IN (SELECT name FROM temp.sqlite_schema), "
        "printf('DROP VIEW temp.\"%w\";', ?1), '') || printf('CREATE TEMP VIEW \"%w\" AS "
        "SELECT %s FROM main.\"%w\" WHERE session IN (%d, %d);', ?1, "
        "group_concat(CASE WHEN name = 'session' THEN 'CAST(session AS INTEGER) AS session' "
        "WHEN name IN (SELECT name FROM pragma_table_info(?1, 'main')) "
        "THEN printf('\"%w\"', name) ELSE 'NULL AS ' || name END), ?1, ?2, ?2) "
        "FROM pragma_table_info(?1) GROUP BY NULL HAVING max(name = 'session')",
        cell_text(table), cell_integer(session));
    store_append_rows(store, row, script);
    /* A user's view that does not compile is an error only for a query that uses it. */
    if (store->failure.status == STATUS_BAD_INPUT)
        store->failure.status = STATUS_OK;
}

/* What schema_emulate has made is replaced if it is a view, and left if it is an empty table. */
static void show_alone(struct store *store, int64_t session) {
    struct bytes script = {0};
    sqlite3_stmt *tables = store_bind(store,
                                      "SELECT name FROM (" TABLES ") WHERE lower(name) NOT IN "
                                      "(SELECT name FROM temp.sqlite_schema WHERE type = 'table')",
                                      NULL, 0);
    while (store_step(store, tables)) {
        const char *table = store_column_text(tables, 0);
        script.failed |= !table;
        append_view(store, table, session, &script);
    }
    store_execute_built(store, &script);
    store_execute(store, "CREATE TEMP VIEW levels AS SELECT * FROM main.levels "
                         "WHERE level IN (SELECT level FROM log_frames)");
    if (store_has_table(store, "coverage_sites"))
        store_execute(store, "CREATE TEMP VIEW coverage_sites AS SELECT * FROM main.coverage_sites "
                             "WHERE list IN (SELECT list FROM coverage_counts)");
}

enum status query_restrict(struct store *store, int64_t session, struct error *error) {
    changes_register(store);
    state_at_register(store, session);
    if (session)
        show_alone(store, session);
    if (schema_version(store) == 1)
        episode_places_emulate(store, session);
    store_execute(store, "PRAGMA query_only = ON");
    /* Otherwise a misspelt "name" is taken for text. */
    sqlite3_db_config(store->db, SQLITE_DBCONFIG_DQS_DML, 0, NULL);
    sqlite3_set_authorizer(store->db, authorize, NULL);
    return store_outcome(store, error);
}

enum status query_fail_at(const struct query *query, size_t offset, const char *cause,
                          struct error *error) {
    size_t line = 1;
    size_t start = 0;
    size_t end = strnlen(query->text, offset);
    for (size_t i = 0; i < end; i++) {
        if (query->text[i] == '\n') {
            line++;
            start = i + 1;
        }
    }
    size_t column = 1 + text_count_characters(query->text + start, end - start);
    if (query->locate)
        query->locate(query->context, offset, &line, &column);
    return error_set(error, STATUS_BAD_INPUT, "%s:%zu:%zu: %s", query->name, line, column, cause);
}

/* Each lists the names that might have been meant. ?1 is the query. */
static const struct {
    const char *message, *candidates;
} unknown_names[] = {
    {"no such table: ", TABLES_AND_FUNCTIONS " WHERE ?1 NOTNULL"},
    {"no such column: ",
     "SELECT DISTINCT c.name FROM (" TABLES_AND_FUNCTIONS ") t, pragma_table_info(t.name) c "
     "WHERE ' ' || lower(?1) || ' ' GLOB '*[^a-z_]' || t.name || '[^a-z_]*'"},
    {"no such function: ", "SELECT name FROM pragma_function_list WHERE ?1 NOTNULL ORDER BY 1"},
};

/* Each name is followed by a NUL. */
static void list_candidates(struct store *store, const struct query *query, const char *sql,
                            struct bytes *names) {
    sqlite3_stmt *rows = STORE_BIND(store, sql, cell_text(query->text));
    while (store_step(store, rows)) {
        const char *name = store_column_text(rows, 0);
        if (name)
            bytes_append(names, name, strlen(name) + 1);
    }
    struct error ignored;
    store_outcome(store, &ignored);
}

/* Suggests the shortest name that begins with the word (`lag_ms` for `lag`), or else the nearest
 * name. If that is far off and there are few names, lists them all. */
static void suggest(struct span names, const char *word, struct bytes *message) {
    struct nearest nearest = {.word = word};
    struct nearest longer = {.word = word};
    struct bytes all = {0};
    size_t size = strlen(word);
    for (size_t at = 0; at < names.size;) {
        const char *name = (const char *)names.data + at;
        nearest_offer(&nearest, name);
        if (!sqlite3_strnicmp(name, word, (int)size))
            nearest_offer(&longer, name);
        bytes_printf(&all, "%s%s", at ? ", " : "", name);
        at += strlen(name) + 1;
    }
    if (nearest.best && !sqlite3_stricmp(nearest.best, word))
        bytes_append_text(message, "; check which table it is taken from");
    else if (nearest.best && !longer.best && 2 * nearest.edits > size && all.size < LIST_LIMIT)
        bytes_printf(message, "; there are %s", bytes_text(&all));
    else if (nearest.best)
        bytes_printf(message, "; did you mean %s?", longer.best ? longer.best : nearest.best);
    bytes_release(&all);
}

static bool is_word_character(char c) {
    return c == '_' || (c >= '0' && c <= '9') || ((c | ' ') >= 'a' && (c | ' ') <= 'z');
}

const char *query_after_word(const char *text, const char *word) {
    size_t size = word ? strlen(word) : 0;
    for (const char *at = text; size && at && *at; at++)
        if ((at == text || !is_word_character(at[-1])) && !sqlite3_strnicmp(at, word, (int)size) &&
            !is_word_character(at[size]))
            return at + size;
    return NULL;
}

bool query_any_has_word(struct expectations queries, const char *word) {
    for (size_t i = 0; i < queries.count; i++)
        if (query_after_word(queries.items[i].query, word))
            return true;
    return false;
}

/* Returns the offset of `word` as a whole word, from `start` on, or else `start`. */
static size_t find_word(const char *text, size_t start, const char *word) {
    const char *after = query_after_word(text + start, word);
    return after ? (size_t)(after - text) - strlen(word) : start;
}

static enum status refuse_writing(const struct query *query, struct error *error) {
    return query_fail_at(query, query->offset,
                         "queries are read-only, and this statement would change the database, the "
                         "connection or a file",
                         error);
}

/* Later releases of SQLite put such a name in quotes, and add advice of their own. */
static void unquote_name(char *message) {
    static const char start[] = "no such column: \"";
    if (strncmp(message, start, sizeof start - 1) != 0)
        return;
    char *name = message + sizeof start - 1;
    size_t size = strcspn(name, "\"");
    memmove(name - 1, name, size);
    name[size - 1] = 0;
}

static void advise_on_quotes(const char *text, const char *word, struct bytes *message) {
    size_t size = strlen(word);
    for (const char *at = text; (at = strchr(at, '"')); at++) {
        if (!strncmp(at + 1, word, size) && at[size + 1] == '"') {
            bytes_printf(message, " (if you meant text, write '%s': double quotes are for names)",
                         word);
            return;
        }
    }
}

static enum status explain_wrong(struct store *store, const struct query *query,
                                 struct error *error) {
    struct error cause;
    error_set(&cause, STATUS_BAD_INPUT, "%s", sqlite3_errmsg(store->db));
    if (sqlite3_errcode(store->db) == SQLITE_AUTH || strstr(cause.message, "may not be modified") ||
        strstr(cause.message, "cannot modify") == cause.message)
        return refuse_writing(query, error);
    unquote_name(cause.message);
    int known = sqlite3_error_offset(store->db);
    size_t offset = query->offset + (size_t)(known < 0 ? 0 : known);
    if (offset > strlen(query->text) || !strcmp(cause.message, "incomplete input"))
        offset = strlen(query->text);
    struct bytes message = {0};
    bytes_append_text(&message, cause.message);
    for (size_t i = 0; i < COUNT_OF(unknown_names); i++) {
        size_t size = strlen(unknown_names[i].message);
        if (strncmp(cause.message, unknown_names[i].message, size) != 0)
            continue;
        const char *word = cause.message + size;
        const char *dot = strrchr(word, '.');
        if (known < 0)
            offset = find_word(query->text, offset, word);
        struct bytes names = {0};
        list_candidates(store, query, unknown_names[i].candidates, &names);
        if (!names.failed)
            suggest(bytes_span(&names), dot ? dot + 1 : word, &message);
        bytes_release(&names);
        if (strstr(unknown_names[i].message, "column"))
            advise_on_quotes(query->text + query->offset, word, &message);
    }
    if (strstr(query->text + query->offset, "\u00a0"))
        bytes_append_text(&message,
                          " (the query has a no-break space, which SQL takes for a letter)");
    query_fail_at(query, offset, bytes_text(&message), error);
    bytes_release(&message);
    return STATUS_BAD_INPUT;
}

static bool is_fault_of_query(struct store *store) {
    int code = sqlite3_errcode(store->db);
    return code == SQLITE_ERROR || code == SQLITE_AUTH || code == SQLITE_TOOBIG ||
           code == SQLITE_MISMATCH;
}

enum status query_next(struct store *store, struct query *query, struct sqlite3_stmt **statement,
                       struct error *error) {
    *statement = NULL;
    while (!*statement && query->text[query->offset]) {
        query->offset += strspn(query->text + query->offset, " \t\r\n");
        const char *rest = NULL;
        if (sqlite3_prepare_v2(store->db, query->text + query->offset, -1, statement, &rest))
            return is_fault_of_query(store) ? explain_wrong(store, query, error)
                                            : store_explain(store, error);
        if (*statement && !sqlite3_stmt_readonly(*statement)) {
            sqlite3_finalize(*statement);
            *statement = NULL;
            return refuse_writing(query, error);
        }
        query->offset = (size_t)(rest - query->text);
    }
    return STATUS_OK;
}

enum status query_explain(struct store *store, const struct query *query, struct error *error) {
    if (store->failure.status)
        return store_outcome(store, error);
    if (!is_fault_of_query(store))
        return store_explain(store, error);
    return error_set(error, STATUS_BAD_INPUT, "%s: %s", query->name, sqlite3_errmsg(store->db));
}
