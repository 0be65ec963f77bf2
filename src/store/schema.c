/* Reading schema/store.sql as any of its versions. Its first comment gives the rules of layout. */
#include "store/connection.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { APPLICATION_ID = 0x54524f50, WORD_SIZE = 32 };

static const unsigned char schema[] = {
#include "embed/schema/store.sql.inc"
    0};

struct schema_line {
    const char *code; /* without indentation or comment */
    int size;
    int since; /* the first version that has it */
};

struct statement {
    const char *start, *end;
    int since;
    char kind[WORD_SIZE], name[WORD_SIZE]; /* of what it creates */
};

static struct schema_line next_line(const char **at) {
    static const char mark[] = "-- since version ";
    struct schema_line line = {.code = *at + strspn(*at, " "), .since = 1};
    const char *end = line.code;
    while (*end && *end != '\n' && strncmp(end, "--", 2) != 0)
        end++;
    if (!strncmp(end, mark, sizeof mark - 1))
        line.since = (int)strtol(end + sizeof mark - 1, NULL, 10);
    *at = end + strcspn(end, "\n");
    *at += **at == '\n';
    while (end > line.code && end[-1] == ' ')
        end--;
    line.size = (int)(end - line.code);
    return line;
}

/* Begin with all zeroes. False after the last. */
static bool next_statement(struct statement *statement) {
    const char *at = statement->end ? statement->end : (const char *)schema;
    *statement = (struct statement){0};
    while (*at && !statement->end) {
        struct schema_line line = next_line(&at);
        if (line.size && !statement->start)
            *statement = (struct statement){.start = line.code, .since = line.since};
        if (line.size && line.code[line.size - 1] == ';')
            statement->end = at;
    }
    if (statement->end &&
        sscanf(statement->start, "CREATE UNIQUE %31s %31s", statement->kind, statement->name) < 1)
        (void)sscanf(statement->start, "CREATE %31s %31s", statement->kind, statement->name);
    return statement->end;
}

static bool makes_table_or_view(const struct statement *statement) {
    return !strcmp(statement->kind, "TABLE") || !strcmp(statement->kind, "VIEW");
}

int schema_version(struct store *store) {
    sqlite3_stmt *row = store_bind(store,
                                   "SELECT application_id, user_version, "
                                   "(SELECT count(*) FROM sqlite_schema) "
                                   "FROM pragma_application_id, pragma_user_version",
                                   NULL, 0);
    if (!store_step(store, row))
        return 0;
    int id = sqlite3_column_int(row, 0);
    int version = sqlite3_column_int(row, 1);
    bool blank = !id && !version && !sqlite3_column_int(row, 2);
    sqlite3_reset(row);
    if (!blank && (id != APPLICATION_ID || version < 1))
        store_fail(store, STATUS_BAD_INPUT, "%s is an SQLite database, but not one of troupe's",
                   store->name);
    if (version > SCHEMA_VERSION)
        store_fail(store, STATUS_NEWER,
                   "%s was made by a newer release of troupe (its schema is version %d, and this "
                   "release reads %d)",
                   store->name, version, SCHEMA_VERSION);
    return version;
}

void schema_create(struct store *store) {
    store_execute(store, (const char *)schema);
}

/* Leaves out comments, spaces and commas, which ALTER TABLE lays out in its own way. */
static void append_normalised(struct bytes *out, const char *sql, const char *end, int version) {
    while (sql < end) {
        struct schema_line line = next_line(&sql);
        for (int i = 0; line.since <= version && i < line.size; i++)
            if (!strchr(" ,;", line.code[i]))
                bytes_append(out, &line.code[i], 1);
    }
}

/* SQLite keeps the text of the statement that made a table, and ALTER TABLE rewrites it. */
static void check_table(struct store *store, const struct statement *statement, int version) {
    struct bytes expected = {0};
    struct bytes found = {0};
    append_normalised(&expected, statement->start, statement->end, version);
    sqlite3_stmt *row = STORE_BIND(store, "SELECT sql FROM main.sqlite_schema WHERE name = ?",
                                   cell_text(statement->name));
    const char *sql = store_step(store, row) ? store_column_text(row, 0) : NULL;
    if (sql)
        append_normalised(&found, sql, sql + strlen(sql), version);
    sqlite3_reset(row);
    if (expected.failed || found.failed)
        store_fail_no_memory(store);
    else if (found.size != expected.size || !found.size ||
             memcmp(found.data, expected.data, found.size) != 0)
        store_fail(store, STATUS_BAD_INPUT,
                   "%s: its table %s is %s; `troupe import %s --db new.db` makes the tables again "
                   "from its recordings",
                   store->name, statement->name,
                   found.size ? "not as this release makes it" : "missing", store->name);
    bytes_release(&expected);
    bytes_release(&found);
}

void schema_check(struct store *store, int version) {
    for (struct statement statement = {0}; next_statement(&statement);)
        if (makes_table_or_view(&statement) && statement.since <= version)
            check_table(store, &statement, version);
}

/* Renaming the user's would make their queries read troupe's table without a word. */
static void check_name_is_free(struct store *store, const char *name) {
    if (STORE_NUMBER(store,
                     "SELECT 1 FROM main.sqlite_schema "
                     "WHERE name = ? COLLATE NOCASE AND type <> 'trigger'",
                     cell_text(name)))
        store_fail(store, STATUS_BAD_INPUT,
                   "%s cannot be upgraded: this release needs the name %s, which a table, view or "
                   "index of your own has; give yours another name",
                   store->name, name);
}

void schema_upgrade(struct store *store, int version) {
    struct bytes sql = {0};
    for (struct statement statement = {0}; next_statement(&statement);) {
        if (statement.since > version)
            check_name_is_free(store, statement.name);
        if (statement.since > version || !*statement.kind) {
            bytes_append(&sql, statement.start, (size_t)(statement.end - statement.start));
            continue;
        }
        for (const char *at = statement.start; at < statement.end;) {
            struct schema_line line = next_line(&at);
            if (line.since > version)
                bytes_printf(&sql, "ALTER TABLE %s ADD COLUMN %.*s;", statement.name,
                             line.size - (line.code[line.size - 1] == ','), line.code);
        }
    }
    store_execute_built(store, &sql);
}

/* Appends a column that the table lacks, as its default. */
static void append_padding(struct bytes *out, struct schema_line line) {
    static const char keyword[] = " DEFAULT ";
    const char *found = strstr(line.code, keyword);
    const char *value = found && found < line.code + line.size ? found + strlen(keyword) : "NULL";
    bytes_printf(out, ", %.*s AS %.*s", (int)strcspn(value, ", "), value,
                 (int)strcspn(line.code, " "), line.code);
}

/* It names each column, so that it stays the same if the database is upgraded meanwhile. */
static void append_padded_view(struct store *store, const struct statement *statement, int version,
                               struct bytes *sql) {
    struct bytes added = {0};
    for (const char *at = statement->start; at < statement->end;) {
        struct schema_line line = next_line(&at);
        if (line.since > version)
            append_padding(&added, line);
    }
    sql->failed |= added.failed;
    sqlite3_stmt *view =
        !added.size ? NULL
                    : STORE_BIND(store,
                                 "SELECT printf('CREATE TEMP VIEW %s AS SELECT "
                                 "%s%s FROM main.%s;', ?1, group_concat(name), "
                                 "?2, ?1) FROM pragma_table_info(?1, 'main')",
                                 cell_text(statement->name), cell_text(bytes_text(&added)));
    store_append_rows(store, view, sql);
    bytes_release(&added);
}

void schema_emulate(struct store *store, int version) {
    struct bytes sql = {0};
    for (struct statement statement = {0}; next_statement(&statement);) {
        if (!makes_table_or_view(&statement))
            continue;
        const char *rest = statement.start + strlen("CREATE");
        if (statement.since > version)
            bytes_printf(&sql, "CREATE TEMP%.*s", (int)(statement.end - rest), rest);
        else
            append_padded_view(store, &statement, version, &sql);
    }
    store_execute_built(store, &sql);
}
