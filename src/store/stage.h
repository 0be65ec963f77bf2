/* Rows on their way into the database. Many go in with one statement, and a row that is amended
 * while it is still here is written only once.
 *
 * A flush inserts all the new rows, then runs the other statements in the order given. Failure goes
 * to the store. */
#ifndef TROUPE_STORE_STAGE_H
#define TROUPE_STORE_STAGE_H

#include "store/connection.h"

enum { STAGE_MOST_TABLES = 24 };

/* Set `store` and `session`, and zero the rest. It must not move. */
struct stage {
    struct store *store;
    int64_t session;
    struct stage_table {
        const char *name;
        size_t width;       /* its columns, less `session` */
        struct bytes cells; /* an array of struct cell */
        sqlite3_stmt *one, *many;
    } tables[STAGE_MOST_TABLES];
    struct bytes later; /* an array of struct cell: a statement's text, and then its values */
    struct pool pool;
    struct arena texts;
    size_t size; /* roughly, in bytes */
};

/* Each copies the cells and their text. `table` and `sql` are literals. A row has every column
 * after `session`, and is dropped if its key is taken; a statement has the session as ?1. */
void stage_add(struct stage *stage, const char *table, const struct cell *cells, size_t count);
void stage_later(struct stage *stage, const char *sql, const struct cell *cells, size_t count);

#define STAGE_ADD(stage, table, ...) stage_add(stage, table, STORE_CELLS(__VA_ARGS__))
#define STAGE_LATER(stage, sql, ...) stage_later(stage, sql, STORE_CELLS(__VA_ARGS__))

/* The row whose first cell is `id`, if it is still here and its table's ids have risen. */
struct cell *stage_find(struct stage *stage, const char *table, int64_t id);
/* The cell, with its text copied so as to last until the flush. */
struct cell stage_keep(struct stage *stage, struct cell cell);

void stage_flush(struct stage *stage);
void stage_release(struct stage *stage);

#endif
