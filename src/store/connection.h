/* The inside of a store: its connection, and statements with their values.
 *
 * The first failure sticks, and makes every later statement do nothing, so that a run of them is
 * checked once: by store_outcome or store_commit, which clear it. */
#ifndef TROUPE_STORE_CONNECTION_H
#define TROUPE_STORE_CONNECTION_H

#include "store/store.h"

#include <sqlite3.h>

enum { STORE_MOST_STATEMENTS = 96 };

struct store {
    sqlite3 *db;
    struct shim *shim; /* the connection's own file layer, or NULL */
    char *name;        /* for messages */
    char *origin;      /* of a temporary store: the damaged file that it was filled from, or NULL */
    int patience_ms;   /* how long to wait for another process's lock */
    struct error failure;
    struct store_statement {
        const char *sql;
        sqlite3_stmt *prepared;
    } statements[STORE_MOST_STATEMENTS];
    size_t statement_count;
};

/* As store_open_temporary, with that file layer, which it takes over. */
enum status store_open_shimmed(struct shim *shim, struct store **store, struct error *error);

/* A value for a statement. */
struct cell {
    enum { CELL_NULL, CELL_INTEGER, CELL_THOUSANDTHS, CELL_TEXT, CELL_BLOB } kind;
    int64_t number;
    const void *data;
};

static inline struct cell cell_null(void) {
    return (struct cell){.kind = CELL_NULL};
}

static inline struct cell cell_integer(int64_t number) {
    return (struct cell){.kind = CELL_INTEGER, .number = number};
}

/* For what is numbered from 1: 0 is NULL. */
static inline struct cell cell_id(int64_t id) {
    return (struct cell){.kind = id ? CELL_INTEGER : CELL_NULL, .number = id};
}

/* Microseconds as milliseconds, or millimetres as metres. */
static inline struct cell cell_milli(int64_t number) {
    return (struct cell){.kind = CELL_THOUSANDTHS, .number = number};
}

static inline struct cell cell_maybe_milli(struct maybe_int number) {
    return number.set ? cell_milli(number.value) : cell_null();
}

static inline struct cell cell_text(const char *text) {
    return (struct cell){.kind = text ? CELL_TEXT : CELL_NULL, .data = text};
}

static inline struct cell cell_blob(struct span bytes) {
    return (struct cell){.kind = CELL_BLOB, .number = (int64_t)bytes.size, .data = bytes.data};
}

/* Binds the cells, which it does not copy. `sql` is a literal: it is prepared once, and found again
 * by its address. NULL after a failure. */
sqlite3_stmt *store_bind(struct store *store, const char *sql, const struct cell *cells,
                         size_t count);
/* For text that is no literal. The caller finalizes the statement. */
sqlite3_stmt *store_prepare(struct store *store, const char *sql);
void store_bind_from(struct store *store, sqlite3_stmt *statement, int place,
                     const struct cell *cells, size_t count);
/* Whether there is another row. A caller that stops before the last must call sqlite3_reset. */
bool store_step(struct store *store, sqlite3_stmt *statement);
/* Runs it to its end, and gives the number of rows that it changed. */
int64_t store_run(struct store *store, sqlite3_stmt *statement);
/* The first column of the first row; 0 if there is none. */
int64_t store_number(struct store *store, sqlite3_stmt *statement);

#define STORE_CELLS(...)                                                                           \
    (const struct cell[]){__VA_ARGS__},                                                            \
        sizeof((const struct cell[]){__VA_ARGS__}) / sizeof(struct cell)
#define STORE_BIND(store, sql, ...) store_bind(store, sql, STORE_CELLS(__VA_ARGS__))
#define STORE_RUN(store, ...) store_run(store, STORE_BIND(store, __VA_ARGS__))
#define STORE_NUMBER(store, ...) store_number(store, STORE_BIND(store, __VA_ARGS__))

static inline const char *store_column_text(sqlite3_stmt *statement, int column) {
    return (const char *)sqlite3_column_text(statement, column);
}

/* Any number of statements, with no values. */
void store_execute(struct store *store, const char *sql);
/* The same, and releases the text. */
void store_execute_built(struct store *store, struct bytes *sql);
/* Runs the statements that are the rows of `query`, with `?1` in it bound to the session. */
void store_execute_each(struct store *store, const char *query, int64_t session);

bool store_has_table(struct store *store, const char *name);

/* Does nothing if there has already been a failure. */
void store_fail(struct store *store, enum status status, const char *format, ...) PRINTF_LIKE(3, 4);
void store_fail_no_memory(struct store *store);
/* With `&store->failure` for `error`, the failure stays. */
enum status store_outcome(struct store *store, struct error *error);

/* Takes the write lock. */
void store_begin(struct store *store);
/* Rolls back instead if anything has failed. */
enum status store_commit(struct store *store, struct error *error);
/* Between one long transaction and the next: lets a process that waits for the lock take it. */
void store_give_way(void);
void store_sleep(long duration_ms);

#endif
