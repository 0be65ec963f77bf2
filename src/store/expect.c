/* Running a session's expectations, within a budget. */
#include "store/expect.h"

#include "store/connection.h"

#include <stdlib.h>
#include <time.h>

/* The budget is in steps of SQLite's machine, so that a verdict does not depend on the computer.
 * The time is for the rare query whose single steps are slow. */
enum {
    STEPS_A_CALL = 1000,
    LEAST_CALLS = 100000,
    CALLS_AN_OP = 2,
    MOST_CPU_S = 60,
    MOST_VALUE_BYTES = 16 << 20,
    MOST_KEPT_CHARACTERS = 1000,
};

struct budget {
    int64_t calls;
    time_t until_s;
};

struct judgement {
    bool passed;
    sqlite3_value *value;
    struct bytes detail;
};

static time_t cpu_s(void) {
    struct timespec now = {0};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec;
}

static int is_spent(void *context) {
    struct budget *budget = context;
    return --budget->calls < 0 || cpu_s() > budget->until_s;
}

static enum status prepare(struct store *store, struct query *query, sqlite3_stmt **statement,
                           struct error *error) {
    if (query_next(store, query, statement, error))
        return error->status;
    if (!*statement)
        return query_fail_at(query, 0, "this expectation has no query", error);
    sqlite3_stmt *second = NULL;
    size_t end = query->offset;
    enum status status = query_next(store, query, &second, error);
    if (second)
        status = query_fail_at(query, end, "an expectation is one query; give each a name", error);
    sqlite3_finalize(second);
    return status;
}

enum status expect_check(struct store *store, struct query query, struct error *error) {
    sqlite3_stmt *statement = NULL;
    enum status status = prepare(store, &query, &statement, error);
    sqlite3_finalize(statement);
    return status;
}

/* False if memory ran out. The value is copied before reading it as a number can convert it. */
static bool keep_row(sqlite3_stmt *row, struct judgement *judgement) {
    sqlite3_value *value = sqlite3_value_dup(sqlite3_column_value(row, 0));
    bool truth = sqlite3_column_double(row, 0) != 0;
    if (!value || (truth && judgement->passed)) {
        sqlite3_value_free(value);
        return value != NULL;
    }
    sqlite3_value_free(judgement->value);
    judgement->value = value;
    judgement->passed = truth;
    judgement->detail.size = 0;
    for (int i = 1; i < sqlite3_column_count(row); i++) {
        const char *name = sqlite3_column_name(row, i);
        const char *text =
            sqlite3_column_type(row, i) == SQLITE_NULL ? "NULL" : store_column_text(row, i);
        if (!name || !text)
            return false;
        bytes_printf(&judgement->detail, "%s%s = %.*s", i > 1 ? ", " : "", name,
                     4 * MOST_KEPT_CHARACTERS, text);
    }
    return true;
}

static void fail(struct judgement *judgement, const char *why) {
    sqlite3_value_free(judgement->value);
    bytes_release(&judgement->detail);
    *judgement = (struct judgement){0};
    bytes_append_text(&judgement->detail, why);
}

/* Keeps the first row that is not true, or else the first. */
static enum status run_rows(struct store *store, const struct query *query, sqlite3_stmt *statement,
                            struct judgement *judgement, struct error *error) {
    int result = sqlite3_step(statement);
    if (result == SQLITE_DONE)
        fail(judgement, "it gave no row");
    for (; result == SQLITE_ROW; result = sqlite3_step(statement)) {
        if (!keep_row(statement, judgement))
            return error_no_memory(error);
        if (!judgement->passed)
            return STATUS_OK;
    }
    if (result == SQLITE_INTERRUPT)
        return error_set(error, STATUS_BAD_INPUT, "it ran past its budget, and may never end");
    return result == SQLITE_DONE ? STATUS_OK : query_explain(store, query, error);
}

static enum status judge(struct store *store, const char *text, int64_t ops,
                         struct judgement *judgement, struct error *error) {
    struct query query = {.name = "query", .text = text ? text : ""};
    struct budget budget = {LEAST_CALLS + CALLS_AN_OP * ops, cpu_s() + MOST_CPU_S};
    sqlite3_stmt *statement = NULL;
    struct error why;
    enum status status = prepare(store, &query, &statement, &why);
    sqlite3_progress_handler(store->db, STEPS_A_CALL, is_spent, &budget);
    if (!status)
        status = run_rows(store, &query, statement, judgement, &why);
    sqlite3_progress_handler(store->db, 0, NULL, NULL);
    sqlite3_finalize(statement);
    if (status == STATUS_BAD_INPUT)
        fail(judgement, why.message);
    else if (status)
        *error = why;
    return status == STATUS_BAD_INPUT ? STATUS_OK : status;
}

static enum status judge_all(struct store *store, int64_t session, struct expectations expectations,
                             struct judgement *judgements, struct error *error) {
    int64_t ops =
        STORE_NUMBER(store, "SELECT ops FROM sessions WHERE session = ?", cell_integer(session));
    enum status status = query_restrict(store, session, error);
    int length = sqlite3_limit(store->db, SQLITE_LIMIT_LENGTH, MOST_VALUE_BYTES);
    for (size_t i = 0; !status && i < expectations.count; i++)
        status = judge(store, expectations.items[i].query, ops, &judgements[i], error);
    sqlite3_limit(store->db, SQLITE_LIMIT_LENGTH, length);
    query_release(store);
    return status;
}

static bool is_judged(struct store *store, int64_t session) {
    return STORE_NUMBER(store, "SELECT 1 FROM expectations WHERE session = ?",
                        cell_integer(session));
}

static void put(struct store *store, int64_t session, const char *name,
                struct judgement *judgement) {
    sqlite3_stmt *insert = STORE_BIND(
        store,
        "INSERT INTO expectations SELECT session, ?2, ?3, "
        "iif(typeof(?6) IN ('text', 'blob'), substr(?6, 1, ?5), ?6), substr(?4, 1, ?5) "
        "FROM sessions WHERE session = ?1",
        cell_integer(session), cell_text(name ? name : ""), cell_integer(judgement->passed),
        cell_text(judgement->detail.size ? bytes_text(&judgement->detail) : NULL),
        cell_integer(MOST_KEPT_CHARACTERS), cell_null());
    if (judgement->detail.failed ||
        (insert && judgement->value && sqlite3_bind_value(insert, 6, judgement->value)))
        store_fail_no_memory(store);
    store_run(store, insert);
}

enum status expect_judge(struct store *store, int64_t session, struct expectations expectations,
                         struct error *error) {
    if (!expectations.count || is_judged(store, session))
        return store_outcome(store, error);
    struct judgement *judgements = calloc(expectations.count, sizeof *judgements);
    if (!judgements)
        return error_no_memory(error);
    enum status status = judge_all(store, session, expectations, judgements, error);
    if (!status) {
        store_begin(store);
        bool late = is_judged(store, session); /* another process may have imported it too */
        for (size_t i = 0; !late && i < expectations.count; i++)
            put(store, session, expectations.items[i].name, &judgements[i]);
        status = store_commit(store, error);
    }
    for (size_t i = 0; i < expectations.count; i++) {
        sqlite3_value_free(judgements[i].value);
        bytes_release(&judgements[i].detail);
    }
    free(judgements);
    return status;
}

struct reading {
    sqlite3_stmt *rows;
    struct store *store;
    struct pool *pool;
    VEC(struct verdict) verdicts;
};

static void read_rows(void *context) {
    struct reading *reading = context;
    struct pool *pool = reading->pool;
    sqlite3_stmt *row = reading->rows;
    while (store_step(reading->store, row))
        VEC_PUSH(pool, &reading->verdicts,
                 (struct verdict){pool_copy_text(pool, store_column_text(row, 0)),
                                  sqlite3_column_int(row, 1) != 0,
                                  pool_copy_text(pool, store_column_text(row, 2)),
                                  pool_copy_text(pool, store_column_text(row, 3))});
}

enum status expect_read(struct store *store, int64_t session, struct pool *pool,
                        struct verdicts *verdicts, struct error *error) {
    struct reading reading = {.store = store, .pool = pool};
    reading.rows = STORE_BIND(
        store,
        "SELECT name, passed, value, detail FROM expectations WHERE session = ? ORDER BY rowid",
        cell_integer(session));
    enum status status = pool_run(pool, read_rows, &reading, error);
    sqlite3_reset(reading.rows);
    *verdicts = (struct verdicts){reading.verdicts.items, reading.verdicts.count};
    return status ? status : store_outcome(store, error);
}
