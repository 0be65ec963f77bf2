/* Finds which column each quoted text in an SQL query is compared with.
 *
 * SQLite does the parsing. The query is compiled against empty stand-ins for the tables, in which
 * every column has a collation of its own. A collation follows its column through aliases,
 * subqueries and WITH, and the compiled program (EXPLAIN) names it at each `=`, `<>`, IS, IN and
 * CASE. It does not pass through a function, so the result of one is never taken for a column.
 *
 * Call these inside pool_run on the finder's pool, except for the last. */
#pragma once

#include "store/connection.h"

struct query_literal {
    const char *text; /* without its quotes */
    size_t offset;    /* of the opening quote in the query */
    const char *table, *column;
    bool is_json_key; /* it is looked up in the column, as in `vars ->> 'mood'` */
};

struct query_literals {
    VEC(struct query_literal) compared; /* one text may be here more than once */
    bool has_union;                     /* so a column may also have another column's values */
};

/* Initialise with `.pool`. */
struct literal_finder {
    struct pool *pool;
    sqlite3 *db;
    sqlite3_stmt *statement;
    struct bytes sql;
    VEC(struct stand_in *) tables;
    VEC(struct stand_in_column) columns; /* the index is in the collation's name */
};

/* Makes a stand-in for each table of the store, which has been through query_restrict. */
void literal_finder_open(struct literal_finder *finder, struct store *store);
/* The query must have passed expect_check. */
struct query_literals literal_finder_run(struct literal_finder *finder, const char *query);
void literal_finder_release(struct literal_finder *finder);
