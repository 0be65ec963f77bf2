/* Users' SQL: read-only, perhaps seeing one session alone, and with errors that say where. */
#ifndef TROUPE_STORE_QUERY_H
#define TROUPE_STORE_QUERY_H

#include "store/store.h"

struct sqlite3_stmt;

/* Makes the connection read-only, and adds the table `changes`. With a session other than
 * 0, every table and view shows that session alone. */
enum status query_restrict(struct store *store, int64_t session, struct error *error);

struct query {
    const char *name; /* in messages */
    const char *text;
    size_t offset; /* of the next statement */
    /* For text that is part of a file: where one of its bytes is in that. */
    void (*locate)(const void *context, size_t offset, size_t *line, size_t *column);
    const void *context;
};

/* Prepares the next statement, which the caller finalizes; NULL when there are no more. One that is
 * wrong or would write is bad input at NAME:LINE:COLUMN. */
enum status query_next(struct store *store, struct query *query, struct sqlite3_stmt **statement,
                       struct error *error);
/* Bad input at that byte of the text. */
enum status query_fail_at(const struct query *query, size_t offset, const char *cause,
                          struct error *error);
/* Why a step of such a statement failed. */
enum status query_explain(struct store *store, const struct query *query, struct error *error);

#endif
