/* Stages derived rows in memory before they are written. Many rows then go in with one statement,
 * and a row that is amended while it is staged is written only once.
 *
 * A flush inserts all the new rows, and then runs the other statements in the order given. A
 * failure is kept in the store. */
#pragma once

#include "store/connection.h"

enum { STAGE_MOST_TABLES = 32 };

/* Initialise with `.store` and `.session`. Do not move it afterwards. */
struct row_stage {
    struct store *store;
    int64_t session;
    struct stage_table {
        const char *name;
        size_t width;       /* the number of columns, without `session` */
        struct bytes cells; /* an array of struct sql_value */
        sqlite3_stmt *one, *many;
    } tables[STAGE_MOST_TABLES];
    struct bytes later; /* an array of struct sql_value: a statement's text, and then its values */
    struct pool pool;
    struct arena texts;
    size_t size; /* roughly, in bytes */
};

/* Stages a new row. The cells are every column after `session`, and are copied with their text.
 * `table` must be a literal. The row is dropped if its key is already taken. */
void stage_add(struct row_stage *stage, const char *table, const struct sql_value *cells,
               size_t count);
/* Stages a statement to run after the inserts. `sql` must be a literal. Its ?1 is the session, and
 * the cells, which are copied, follow. */
void stage_later(struct row_stage *stage, const char *sql, const struct sql_value *cells,
                 size_t count);

#define STAGE_ADD(stage, table, ...) stage_add(stage, table, STORE_CELLS(__VA_ARGS__))
#define STAGE_LATER(stage, sql, ...) stage_later(stage, sql, STORE_CELLS(__VA_ARGS__))

/* Returns the staged row whose first cell is `id`, or NULL. The table's rows must have been added
 * in rising order of id. */
struct sql_value *stage_find(struct row_stage *stage, const char *table, int64_t id);
/* Returns the cell with a copy of its text, which lasts until the flush. */
struct sql_value stage_keep(struct row_stage *stage, struct sql_value cell);

void stage_flush(struct row_stage *stage);
void stage_release(struct row_stage *stage);
