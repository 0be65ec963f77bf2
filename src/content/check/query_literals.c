/* The stand-ins for the tables, and reading comparisons out of SQLite's compiled program. */
#include "content/check/query_literals.h"

#include "base/map.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Each quoted text is replaced by this and its number, so that equal texts can be told apart. */
#define MARK "literal "
#define COLLATION "column"

struct stand_in {
    sqlite3_vtab base;
    const char *declaration;
    size_t first_column;
};

struct stand_in_column {
    const char *table, *name;
};

/* ---- The stand-ins. They are virtual tables, because only those can take arguments. */

static int connect_table(sqlite3 *db, void *context, int count, const char *const *arguments,
                         sqlite3_vtab **result, char **message) {
    (void)count, (void)arguments, (void)message;
    struct stand_in *table = context;
    *result = &table->base;
    return sqlite3_declare_vtab(db, table->declaration);
}

static int disconnect_table(sqlite3_vtab *table) {
    (void)table;
    return SQLITE_OK;
}

/* It takes no constraint, so the program has to test each one itself. */
static int plan(sqlite3_vtab *table, sqlite3_index_info *info) {
    (void)table, (void)info;
    return SQLITE_OK;
}

static int never_compare(void *context, int a_size, const void *a, int b_size, const void *b) {
    (void)context, (void)a_size, (void)a, (void)b_size, (void)b;
    return 0;
}

static void require(struct literal_finder *finder, int code) {
    if (code)
        pool_fail_no_memory(finder->pool);
}

static const char *built_sql(struct literal_finder *finder) {
    const char *text = bytes_text(&finder->sql);
    require(finder, finder->sql.failed);
    return text;
}

static void add_column(struct literal_finder *finder, const char *table, sqlite3_stmt *row) {
    char collation[sizeof COLLATION + 20];
    const char *name = pool_copy_text(finder->pool, store_column_text(row, 0));
    require(finder, !name);
    (void)snprintf(collation, sizeof collation, COLLATION "%zu", finder->columns.count);
    require(finder,
            sqlite3_create_collation(finder->db, collation, SQLITE_UTF8, NULL, never_compare));
    bytes_printf(&finder->sql, "%s\"%s\" %s COLLATE %s",
                 finder->sql.size ? ", " : "CREATE TABLE x (", name,
                 sqlite3_column_int(row, 1) == 1 ? "HIDDEN" : "", collation);
    VEC_PUSH(finder->pool, &finder->columns, (struct stand_in_column){table, name});
}

static void add_table(struct literal_finder *finder, struct store *store, const char *name) {
    static const sqlite3_module module = {
        .xConnect = connect_table, .xBestIndex = plan, .xDisconnect = disconnect_table};
    struct stand_in *table = POOL_NEW(finder->pool, struct stand_in);
    sqlite3_stmt *columns = STORE_BIND(
        store, "SELECT name, hidden FROM pragma_table_xinfo(?, 'main')", cell_text(name));
    table->first_column = finder->columns.count;
    finder->sql.size = 0;
    while (store_step(store, columns))
        add_column(finder, name, columns);
    bytes_append_text(&finder->sql, ")");
    table->declaration = pool_copy_text(finder->pool, built_sql(finder));
    VEC_PUSH(finder->pool, &finder->tables, table);
    require(finder, sqlite3_create_module(finder->db, name, &module, table));
}

void literal_finder_open(struct literal_finder *finder, struct store *store) {
    require(finder, sqlite3_open(":memory:", &finder->db));
    sqlite3_stmt *names =
        store_bind(store,
                   "SELECT name FROM main.sqlite_schema WHERE type IN ('table', 'view') "
                   "AND name NOT LIKE 'sqlite%' UNION ALL VALUES ('changes'), ('state_at')",
                   NULL, 0);
    while (store_step(store, names)) {
        const char *name = pool_copy_text(finder->pool, store_column_text(names, 0));
        require(finder, !name);
        add_table(finder, store, name);
    }
    struct error error;
    if (store_outcome(store, &error))
        pool_fail_with(finder->pool, &error);
}

void literal_finder_release(struct literal_finder *finder) {
    sqlite3_finalize(finder->statement);
    sqlite3_close(finder->db);
    bytes_release(&finder->sql);
}

/* ---- Marking the quoted texts. */

struct instruction {
    const char *opcode, *p4;
    int64_t p1, p2, p3;
};

struct query_reading {
    struct literal_finder *finder;
    struct arena arena;
    struct query_literals result;
    VEC(struct query_literal) literals;
    VEC(struct instruction) program;
    struct map constants; /* register -> the literal that it holds throughout */
    struct map openings;  /* cursor + 1 -> the instruction that last opened it */
};

static size_t size_through(const char *text, size_t from, const char *end) {
    const char *found = strstr(text + from, end);
    return found ? (size_t)(found - text) + strlen(end) : strlen(text);
}

/* Returns the size of the comment, word, quoted name or quoted text at the start, or else 1. */
static size_t token_size(const char *text) {
    static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
    static const char *const brackets[][2] = {{"--", "\n"}, {"/*", "*/"}, {"\"", "\""}, {"`", "`"},
                                              {"[", "]"},   {"x'", "'"},  {"X'", "'"}};
    for (size_t i = 0; i < COUNT_OF(brackets); i++)
        if (!strncmp(text, brackets[i][0], strlen(brackets[i][0])))
            return size_through(text, strlen(brackets[i][0]), brackets[i][1]);
    size_t size = 0;
    while (text[size] == '\'')
        size = size_through(text, size + 1, "'");
    size = size ? size : strspn(text, letters);
    return size ? size : 1;
}

static const char *unquoted(struct pool *pool, const char *token, size_t size) {
    char *text = pool_alloc(pool, size, 1);
    for (size_t from = 1, to = 0; from + 1 < size; from += token[from] == '\'' ? 2 : 1)
        text[to++] = token[from];
    return text;
}

static bool is_keyword(const char *token, size_t size, const char *keyword) {
    return size == strlen(keyword) && !sqlite3_strnicmp(token, keyword, (int)size);
}

static const char *marked(struct query_reading *reading, const char *query) {
    struct literal_finder *finder = reading->finder;
    bool is_alias = false; /* SQLite takes the 'x' of AS 'x' for a name */
    finder->sql.size = 0;
    bytes_append_text(&finder->sql, "EXPLAIN ");
    for (size_t at = 0, size = 0; query[at]; at += size) {
        const char *token = query + at;
        size = token_size(token);
        if (*token == '\'' && !is_alias) {
            bytes_printf(&finder->sql, "'" MARK "%zu'", reading->literals.count);
            VEC_PUSH(finder->pool, &reading->literals,
                     (struct query_literal){unquoted(finder->pool, token, size), .offset = at});
        } else {
            bytes_append(&finder->sql, token, size);
        }
        reading->result.has_union |= is_keyword(token, size, "UNION");
        is_alias = is_keyword(token, size, "AS") || (is_alias && strchr(" \t\r\n", *token));
    }
    return built_sql(finder);
}

/* ---- Reading the program. */

static const char *kept_column(struct query_reading *reading, int column) {
    const char *text = store_column_text(reading->finder->statement, column);
    size_t size = text ? strlen(text) : 0;
    return memcpy(arena_alloc(&reading->arena, size + 1, 1), text ? text : "", size);
}

/* A query that does not compile against the stand-ins, as with INDEXED BY, has no program. */
static void compile(struct query_reading *reading, const char *sql) {
    struct literal_finder *finder = reading->finder;
    int code = sqlite3_prepare_v2(finder->db, sql, -1, &finder->statement, NULL);
    sqlite3_stmt *row = finder->statement;
    while (row && (code = sqlite3_step(row)) == SQLITE_ROW) {
        struct instruction instruction = {.opcode = kept_column(reading, 1),
                                          .p1 = sqlite3_column_int64(row, 2),
                                          .p2 = sqlite3_column_int64(row, 3),
                                          .p3 = sqlite3_column_int64(row, 4)};
        instruction.p4 = kept_column(reading, 5);
        VEC_PUSH(finder->pool, &reading->program, instruction);
    }
    sqlite3_finalize(row);
    finder->statement = NULL;
    require(finder, code == SQLITE_NOMEM);
}

static bool is(const struct instruction *instruction, const char *opcode) {
    return !strcmp(instruction->opcode, opcode);
}

/* Returns the number after `prefix`, or SIZE_MAX if the text does not begin so. */
static size_t number_after(const char *text, const char *prefix) {
    size_t size = strlen(prefix);
    return strncmp(text, prefix, size) == 0 ? strtoul(text + size, NULL, 10) : SIZE_MAX;
}

static const struct query_literal *loaded_by(const struct query_reading *reading,
                                             const struct instruction *load) {
    size_t index = is(load, "String8") ? number_after(load->p4, MARK) : SIZE_MAX;
    return index < reading->literals.count ? &reading->literals.items[index] : NULL;
}

/* Other registers are reused, so a literal counts only if it is loaded just before its use. */
static const struct query_literal *literal_in(const struct query_reading *reading,
                                              const struct instruction *use, int64_t cell) {
    const struct query_literal *constant = map_get(&reading->constants, (uint64_t)cell);
    const struct instruction *load = use - 1;
    while (is(load, "Affinity") || is(load, "IsNull") || is(load, "Filter"))
        load--;
    return constant || load->p2 != cell ? constant : loaded_by(reading, load);
}

static void note(struct query_reading *reading, const struct query_literal *literal, size_t column,
                 bool is_json_key) {
    const struct literal_finder *finder = reading->finder;
    if (!literal || column >= finder->columns.count)
        return;
    VEC_PUSH(finder->pool, &reading->result.compared,
             (struct query_literal){literal->text, literal->offset,
                                    finder->columns.items[column].table,
                                    finder->columns.items[column].name, is_json_key});
}

static const char *opened_on(const struct query_reading *reading, int64_t cursor) {
    const struct instruction *opening = map_get(&reading->openings, (uint64_t)cursor + 1);
    return opening ? opening->p4 : "";
}

/* The values after IN are put in a temporary index, which has the column's collation. */
static size_t column_of_index(const struct query_reading *reading, int64_t cursor) {
    return number_after(opened_on(reading, cursor), "k(1," COLLATION);
}

static size_t column_read_by(const struct query_reading *reading, const struct instruction *read) {
    const struct literal_finder *finder = reading->finder;
    for (size_t i = 0; i < finder->tables.count; i++) {
        char address[32];
        sqlite3_snprintf(sizeof address, address, "vtab:%p", (void *)finder->tables.items[i]);
        if (!strcmp(opened_on(reading, read->p1), address))
            return finder->tables.items[i]->first_column + (size_t)read->p2;
    }
    return SIZE_MAX;
}

static void read_call(struct query_reading *reading, const struct instruction *call) {
    const struct query_literal *key = literal_in(reading, call, call->p2 + 1);
    const struct instruction *read = call - (is(call - 1, "String8") ? 2 : 1);
    bool is_lookup = !strncmp(call->p4, "->", 2) || strstr(call->p4, "json_extract(") == call->p4;
    if (key && is_lookup && is(read, "VColumn") && read->p3 == call->p2)
        note(reading, key, column_read_by(reading, read), true);
}

static void read_instruction(struct query_reading *reading, const struct instruction *next) {
    if (is(next, "OpenEphemeral") || is(next, "VOpen")) {
        map_put(reading->finder->pool, &reading->openings, (uint64_t)next->p1 + 1, next);
    } else if (is(next, "Eq") || is(next, "Ne")) {
        size_t column = number_after(next->p4, COLLATION);
        note(reading, literal_in(reading, next, next->p1), column, false);
        note(reading, literal_in(reading, next, next->p3), column, false);
    } else if (is(next, "IdxInsert") && is(next - 1, "MakeRecord")) {
        note(reading, literal_in(reading, next - 1, next[-1].p1),
             column_of_index(reading, next->p1), false);
    } else if (is(next, "Found") || is(next, "NotFound")) {
        note(reading, literal_in(reading, next, next->p3), column_of_index(reading, next->p1),
             false);
    } else if (is(next, "Function")) {
        read_call(reading, next);
    }
}

/* The first instruction jumps to the last part, which loads the constants and jumps back. */
static void read_program(struct query_reading *reading) {
    const struct instruction *program = reading->program.items;
    size_t count = reading->program.count;
    for (size_t i = count ? (size_t)program->p2 : 0; i < count; i++)
        if (loaded_by(reading, &program[i]))
            map_put(reading->finder->pool, &reading->constants, (uint64_t)program[i].p2,
                    loaded_by(reading, &program[i]));
    for (size_t i = 1; i < count && i < (size_t)program->p2; i++)
        read_instruction(reading, &program[i]);
}

struct query_literals literal_finder_run(struct literal_finder *finder, const char *query) {
    struct query_reading reading = {.finder = finder, .arena.pool = finder->pool};
    const char *sql = marked(&reading, query);
    if (reading.literals.count)
        compile(&reading, sql);
    read_program(&reading);
    arena_release(&reading.arena);
    VEC_RELEASE(finder->pool, &reading.program);
    VEC_RELEASE(finder->pool, &reading.literals);
    map_release(finder->pool, &reading.constants);
    map_release(finder->pool, &reading.openings);
    return reading.result;
}
