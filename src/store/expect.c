/* Running a session's expectations, within a budget. */
#include "store/expect.h"

#include "platform/clock.h"
#include "store/connection.h"
#include "store/meter.h"

#include <stdlib.h>
#include <string.h>

/* The budget is in steps of SQLite's machine, so that a verdict does not depend on the computer.
 * The time is for the rare query whose single steps are slow. */
enum {
    LEAST_STEPS = 100000000,
    STEPS_AN_OP = 2000,
    LEAST_US = 15 * SECOND_US,
    US_AN_OP = 100,
    MOST_US = 60 * SECOND_US,
    SHARES = 4, /* all of a session's queries together get this many times the time of one */
    MOST_QUERY_KIB = 64, /* SQLite's compiler recurses once for each table of a WITH */
    MOST_VALUE_BYTES = 16 << 20,
    MOST_KEPT_CHARACTERS = 1000,
    MOST_KEPT_BYTES = 4 * MOST_KEPT_CHARACTERS,
};

struct budget {
    int64_t steps, each_us;
    int64_t until_us; /* for all the queries, by clock_thread_cpu_us */
};

struct judgement {
    bool passed;
    int type; /* SQLite's, of the value; 0 if there is none */
    int64_t integer;
    double real;
    struct bytes text, detail;
};

const char *expectation_kind_name(enum expectation_kind kind) {
    static const char *const names[] = {"expect", "never", "sometimes"};
    return names[kind];
}

static struct budget budget_for(int64_t ops) {
    int64_t each_us = fixed_min(LEAST_US + US_AN_OP * ops, MOST_US);
    return (struct budget){LEAST_STEPS + STEPS_AN_OP * ops, each_us,
                           clock_thread_cpu_us() + SHARES * each_us};
}

/* Stops the meter. Returns the exceeded limit as an error, or else `status`. */
static enum status stop_meter(struct store *store, enum status status, struct error *error) {
    enum excess excess = meter_stop(store->db);
    if (!excess)
        return status;
    store_outcome(store, error);
    if (excess == EXCESS_MEMORY)
        return error_set(error, STATUS_BAD_INPUT, "it needs more than its %d MiB of memory",
                         METER_MEMORY_MIB);
    if (excess == EXCESS_FILES)
        return error_set(error, STATUS_BAD_INPUT,
                         "it needs more than its %d MiB of temporary files", METER_FILES_MIB);
    return error_set(error, STATUS_BAD_INPUT, "it ran past its budget of %s, and may never end",
                     excess == EXCESS_STEPS ? "steps" : "time");
}

static enum status prepare(struct store *store, struct query *query, sqlite3_stmt **statement,
                           struct error *error) {
    if (strlen(query->text) > (size_t)MOST_QUERY_KIB << 10)
        return query_fail_at(query, 0, "an expectation's query is at most 64 KiB long", error);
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
    meter_start(store->db, LEAST_STEPS, LEAST_US);
    enum status prepared = prepare(store, &query, &statement, error);
    sqlite3_finalize(statement);
    bool spent = meter_is_spent();
    enum status status = stop_meter(store, prepared, error);
    if (!spent)
        return status;
    struct error cause = *error;
    return query_fail_at(&query, 0, cause.message, error);
}

static void release(struct judgement *judgement) {
    bytes_release(&judgement->text);
    bytes_release(&judgement->detail);
    *judgement = (struct judgement){0};
}

static void append_start(struct bytes *kept, const void *data, size_t size) {
    size_t room = MOST_KEPT_BYTES - kept->size;
    if (size)
        bytes_append(kept, data, size < room ? size : room);
}

/* This and the next two return false if memory runs out. They keep only as much as will be
 * stored. */
static bool keep_value(sqlite3_stmt *row, struct judgement *judgement) {
    judgement->type = sqlite3_column_type(row, 0);
    judgement->integer = sqlite3_column_int64(row, 0);
    judgement->real = sqlite3_column_double(row, 0);
    if (judgement->type != SQLITE_TEXT && judgement->type != SQLITE_BLOB)
        return true;
    const void *data = sqlite3_column_blob(row, 0);
    size_t size = (size_t)sqlite3_column_bytes(row, 0);
    append_start(&judgement->text, data, data ? size : 0);
    return data || !size;
}

static bool keep_detail(sqlite3_stmt *row, struct bytes *detail) {
    for (int i = 1; i < sqlite3_column_count(row) && detail->size < MOST_KEPT_BYTES; i++) {
        const char *name = sqlite3_column_name(row, i);
        const char *text =
            sqlite3_column_type(row, i) == SQLITE_NULL ? "NULL" : store_column_text(row, i);
        if (!name || !text)
            return false;
        const char *const parts[] = {i > 1 ? ", " : "", name, " = ", text};
        for (size_t k = 0; k < COUNT_OF(parts); k++)
            append_start(detail, parts[k], strnlen(parts[k], MOST_KEPT_BYTES));
    }
    return true;
}

/* SQLite would take "3 faults" for true. The value is copied, since the test converts it. */
static bool keep_row(sqlite3_stmt *row, struct judgement *judgement) {
    sqlite3_value *value = sqlite3_value_dup(sqlite3_column_value(row, 0));
    if (!value)
        return false;
    int type = sqlite3_value_numeric_type(value);
    bool truth =
        (type == SQLITE_INTEGER || type == SQLITE_FLOAT) && sqlite3_value_double(value) != 0;
    sqlite3_value_free(value);
    if (truth && judgement->passed)
        return true;
    release(judgement);
    judgement->passed = truth;
    return keep_value(row, judgement) && keep_detail(row, &judgement->detail);
}

static void fail(struct judgement *judgement, const char *why) {
    release(judgement);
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
    return result == SQLITE_DONE ? STATUS_OK : query_explain(store, query, error);
}

/* SQLite asks the meter only where its program jumps, and each step between may pass over a whole
 * value. So the larger the program, the smaller its values must be. */
static int most_value_bytes(sqlite3_stmt *statement) {
    enum { ORDINARY_PROGRAM_BYTES = 32 << 10 };
    int64_t program_bytes = sqlite3_stmt_status(statement, SQLITE_STMTSTATUS_MEMUSED, 0);
    return (int)((int64_t)MOST_VALUE_BYTES * ORDINARY_PROGRAM_BYTES /
                 fixed_max(program_bytes, ORDINARY_PROGRAM_BYTES));
}

static enum status judge(struct store *sandbox, const char *text, struct budget budget,
                         struct judgement *judgement, struct error *error) {
    int64_t left_us = budget.until_us - clock_thread_cpu_us();
    if (left_us <= 0) {
        fail(judgement,
             "it was not run: the queries before it used up the session's budget of time");
        return STATUS_OK;
    }
    struct query query = {.name = "query", .text = text ? text : ""};
    sqlite3_stmt *statement = NULL;
    struct error why;
    sqlite3_limit(sandbox->db, SQLITE_LIMIT_LENGTH, MOST_VALUE_BYTES);
    meter_start(sandbox->db, budget.steps, fixed_min(budget.each_us, left_us));
    enum status status = prepare(sandbox, &query, &statement, &why);
    if (!status) {
        sqlite3_limit(sandbox->db, SQLITE_LIMIT_LENGTH, most_value_bytes(statement));
        status = run_rows(sandbox, &query, statement, judgement, &why);
    }
    sqlite3_finalize(statement);
    status = stop_meter(sandbox, status, &why);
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
    struct store *sandbox = NULL;
    enum status status = sandbox_open(store, session, expectations, &sandbox, error);
    struct budget budget = budget_for(ops);
    for (size_t i = 0; !status && i < expectations.count; i++)
        status = judge(sandbox, expectations.items[i].query, budget, &judgements[i], error);
    store_close(sandbox);
    return status;
}

static bool is_judged(struct store *store, int64_t session) {
    return STORE_NUMBER(store, "SELECT 1 FROM expectations WHERE session = ? AND kind = 'expect'",
                        cell_integer(session));
}

static int bind_value(sqlite3_stmt *insert, int place, struct judgement *judgement) {
    int size = (int)judgement->text.size;
    const char *text = size ? (const char *)judgement->text.data : "";
    switch (judgement->type) {
    case SQLITE_INTEGER:
        return sqlite3_bind_int64(insert, place, judgement->integer);
    case SQLITE_FLOAT:
        return sqlite3_bind_double(insert, place, judgement->real);
    case SQLITE_TEXT:
        return sqlite3_bind_text(insert, place, text, size, SQLITE_STATIC);
    case SQLITE_BLOB:
        return sqlite3_bind_blob(insert, place, text, size, SQLITE_STATIC);
    default:
        return SQLITE_OK;
    }
}

static void put(struct store *store, int64_t session, const char *name,
                struct judgement *judgement) {
    sqlite3_stmt *insert = STORE_BIND(
        store,
        "INSERT INTO expectations (session, name, passed, value, detail) SELECT session, ?2, ?3, "
        "iif(typeof(?6) IN ('text', 'blob'), substr(?6, 1, ?5), ?6), substr(?4, 1, ?5) "
        "FROM sessions WHERE session = ?1",
        cell_integer(session), cell_text(name ? name : ""), cell_integer(judgement->passed),
        cell_text(judgement->detail.size ? bytes_text(&judgement->detail) : NULL),
        cell_integer(MOST_KEPT_CHARACTERS), cell_null());
    if (judgement->text.failed || judgement->detail.failed ||
        (insert && bind_value(insert, 6, judgement)))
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
    for (size_t i = 0; i < expectations.count; i++)
        release(&judgements[i]);
    free(judgements);
    return status;
}

struct verdict_reading {
    sqlite3_stmt *rows;
    struct store *store;
    struct pool *pool;
    VEC(struct verdict) verdicts;
};

static void read_rows(void *context) {
    struct verdict_reading *reading = context;
    struct pool *pool = reading->pool;
    sqlite3_stmt *row = reading->rows;
    while (store_step(reading->store, row))
        VEC_PUSH(pool, &reading->verdicts,
                 (struct verdict){.name = pool_copy_text(pool, store_column_text(row, 0)),
                                  .passed = sqlite3_column_int(row, 1) != 0,
                                  .value = pool_copy_text(pool, store_column_text(row, 2)),
                                  .detail = pool_copy_text(pool, store_column_text(row, 3))});
}

enum status expect_read(struct store *store, int64_t session, struct pool *pool,
                        struct verdicts *verdicts, struct error *error) {
    struct verdict_reading reading = {.store = store, .pool = pool};
    reading.rows =
        STORE_BIND(store,
                   "SELECT name, passed, value, detail FROM expectations WHERE session = ? "
                   "AND kind = 'expect' ORDER BY rowid",
                   cell_integer(session));
    enum status status = pool_run(pool, read_rows, &reading, error);
    sqlite3_reset(reading.rows);
    *verdicts = (struct verdicts){reading.verdicts.items, reading.verdicts.count};
    return status ? status : store_outcome(store, error);
}
