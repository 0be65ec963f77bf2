/* The inside of a store, and helpers that run SQL on it. They are for store/, and for apps that
 * query the tables.
 *
 * The store keeps its first failure, and every later statement then does nothing. So a series of
 * statements needs only one check, by store_outcome or store_commit, which also clear the
 * failure. */
#pragma once

#include "store/store.h"

#include <sqlite3.h>

enum { STORE_MOST_STATEMENTS = 128 };

struct store {
    sqlite3 *db;
    struct shim *shim; /* the connection's own VFS, or NULL */
    char *name;        /* for messages */
    char *origin;      /* for a salvaged store, the path of the damaged file; else NULL */
    int lock_wait_ms;  /* how long to wait for another process's lock */
    struct error failure;
    struct store_statement {
        const char *sql;
        sqlite3_stmt *prepared;
    } statements[STORE_MOST_STATEMENTS];
    size_t statement_count;
};

/* Opens a store as store_open does, or a temporary one if `path` is NULL. Takes ownership of the
 * VFS `shim`, which may be NULL. */
enum status store_open_with(const char *path, enum store_mode mode, struct shim *shim,
                            struct store **store, struct error *error);

/* A value to bind to a statement. */
struct sql_value {
    enum { CELL_NULL, CELL_INTEGER, CELL_THOUSANDTHS, CELL_TEXT, CELL_BLOB } kind;
    int64_t number;
    const void *data;
};

static inline struct sql_value cell_null(void) {
    return (struct sql_value){.kind = CELL_NULL};
}

static inline struct sql_value cell_integer(int64_t number) {
    return (struct sql_value){.kind = CELL_INTEGER, .number = number};
}

/* Makes a cell for an id that counts from 1. An id of 0 becomes NULL. */
static inline struct sql_value cell_id(int64_t id) {
    return (struct sql_value){.kind = id ? CELL_INTEGER : CELL_NULL, .number = id};
}

/* Makes a cell of `number` ÷ 1000: microseconds as milliseconds, or millimetres as metres. */
static inline struct sql_value cell_milli(int64_t number) {
    return (struct sql_value){.kind = CELL_THOUSANDTHS, .number = number};
}

static inline struct sql_value cell_maybe_milli(struct maybe_int number) {
    return number.set ? cell_milli(number.value) : cell_null();
}

static inline struct sql_value cell_text(const char *text) {
    return (struct sql_value){.kind = text ? CELL_TEXT : CELL_NULL, .data = text};
}

static inline struct sql_value cell_blob(struct span bytes) {
    return (struct sql_value){.kind = CELL_BLOB, .number = (int64_t)bytes.size, .data = bytes.data};
}

/* Returns the statement for `sql` with the cells bound, or NULL after a failure. The cells' data is
 * not copied. `sql` must be a string literal: it is prepared once, and found again by its
 * address. */
sqlite3_stmt *store_bind(struct store *store, const char *sql, const struct sql_value *cells,
                         size_t count);
/* Prepares SQL that is not a literal. The caller finalizes the statement. */
sqlite3_stmt *store_prepare(struct store *store, const char *sql);
/* Binds the cells to the parameters from number `place` on. */
void store_bind_from(struct store *store, sqlite3_stmt *statement, int place,
                     const struct sql_value *cells, size_t count);
/* Steps to the next row, and returns whether there is one. To stop before the last row, call
 * sqlite3_reset. */
bool store_step(struct store *store, sqlite3_stmt *statement);
/* Runs the statement to its end, and returns the number of rows that it changed. */
int64_t store_run(struct store *store, sqlite3_stmt *statement);
/* Returns the first column of the first row, or 0 if there is no row. */
int64_t store_number(struct store *store, sqlite3_stmt *statement);

#define STORE_CELLS(...)                                                                           \
    (const struct sql_value[]){__VA_ARGS__},                                                       \
        sizeof((const struct sql_value[]){__VA_ARGS__}) / sizeof(struct sql_value)
#define STORE_BIND(store, sql, ...) store_bind(store, sql, STORE_CELLS(__VA_ARGS__))
#define STORE_RUN(store, ...) store_run(store, STORE_BIND(store, __VA_ARGS__))
#define STORE_NUMBER(store, ...) store_number(store, STORE_BIND(store, __VA_ARGS__))

static inline const char *store_column_text(sqlite3_stmt *statement, int column) {
    return (const char *)sqlite3_column_text(statement, column);
}

/* Runs any number of statements that have no parameters. */
void store_execute(struct store *store, const char *sql);
/* Runs the statements in `sql`, and releases `sql`. */
void store_execute_built(struct store *store, struct bytes *sql);
/* Runs a query, and appends the first column of each row to `text`. */
void store_append_rows(struct store *store, sqlite3_stmt *rows, struct bytes *text);

bool store_has_table(struct store *store, const char *name);
/* Returns whether the session is running or was interrupted, so that its log has no end. */
bool store_is_unfinished(struct store *store, int64_t session);
/* Inserts the rows of a query on `from`, which has the columns of `divergences`, into `into`. */
void store_copy_divergences(struct store *from, sqlite3_stmt *rows, struct store *into);

/* Sets the store's failure, unless it already has one. */
void store_fail(struct store *store, enum status status, const char *format, ...) PRINTF_LIKE(3, 4);
void store_fail_no_memory(struct store *store);
/* Returns the store's failure, and clears it. If `error` is `&store->failure`, the failure is
 * kept. */
enum status store_outcome(struct store *store, struct error *error);

/* Begins a transaction, and takes the write lock. */
void store_begin(struct store *store);
/* Commits, or rolls back if anything has failed. Returns as store_outcome does. */
enum status store_commit(struct store *store, struct error *error);
/* Sleeps just long enough for a waiting process to take the lock. Call it between long
 * transactions. */
void store_yield_lock(void);
void store_sleep(int64_t duration_ms);

/* ---- Checkpoints (checkpoint.c) */

/* Replaces SQLite's automatic checkpoints on this connection. */
void checkpoint_when_due(sqlite3 *db);
/* Copies as much as the readers allow, and returns SQLite's result code. Being blocked is not a
 * failure. */
int checkpoint_now(sqlite3 *db);

/* ---- A session's stored log (frames.c) */

/* Returns the size of the seal (see log/frame.h) at the start of `bytes`, or 0 if there is none. */
size_t frames_seal_size(struct span bytes);
/* Stores a frame at byte `position` of the log. A level's frame may still have its seal in front. A
 * failure is kept in the store. */
void frames_put(struct store *store, int64_t session, uint64_t position,
                const struct log_frame *frame);
/* Returns how many bytes of the session's log are stored. */
uint64_t frames_stored_size(struct store *store, int64_t session);
/* Returns whether the stored log has `bytes` at `position`. */
bool frames_match(struct store *store, int64_t session, uint64_t position, struct span bytes);

/* ---- A private database that holds one session, in which expect.c runs untrusted queries.
 *
 * The session's rows are copied into it as session 1. So a query can reach nothing else in the real
 * database, and that database's other sessions, indexes and statistics cannot change a query plan
 * or a verdict. */

/* Creates a sandbox, and fills only the tables that the queries might read. The sandbox is
 * restricted by query_restrict and costly_guard, and its temporary files count on the meter. */
enum status sandbox_open(struct store *from, int64_t session, struct expectations queries,
                         struct store **sandbox, struct error *error);

/* Makes the connection refuse a call of an SQL function that might take more than a second or two.
 * One call of instr() on two long texts can take hours, and cannot be interrupted, so the worst
 * case is computed first. Other calls give SQLite's own result. A failure is kept in the store. */
void costly_guard(struct store *store);

/* ---- Creates, checks and upgrades the tables of schema/store.sql, for store_open. Every function
 * keeps its failure in the store. */

enum { SCHEMA_VERSION = 2, SCHEMA_PAGE_SIZE = 8192 };

/* Returns the version of the tables, or 0 for an empty database. Fails for another program's
 * database, or a newer release's. */
int schema_version(struct store *store);
void schema_create(struct store *store);
/* Fails unless the tables and views are those of `version`. A user's own are allowed. */
void schema_check(struct store *store, int version);
/* Adds what versions after `version` have, without rewriting any row. Call it inside a
 * transaction. */
void schema_upgrade(struct store *store, int version);
/* Makes a database that cannot be upgraded look current, on this connection only: missing columns
 * read as their defaults, and missing tables as empty. */
void schema_emulate(struct store *store, int version);
