/* Runs users' SQL, for `troupe sql` and for expectations. The SQL is read-only, may be limited to
 * one session, and gets errors with a line and column. */
#pragma once

#include "store/store.h"

struct sqlite3_stmt;

/* Makes the connection read-only, and adds `changes` and `state_at`. With a session other than
 * 0, every table and view shows that session alone. */
enum status query_restrict(struct store *store, int64_t session, struct error *error);

struct query {
    const char *name; /* in messages */
    const char *text;
    size_t offset; /* where the next statement begins in `text` */
    /* If the text is part of a file, converts an offset in the text to a place in the file.
     * Otherwise NULL. */
    void (*locate)(const void *context, size_t offset, size_t *line, size_t *column);
    const void *context;
};

/* Prepares the next statement, which the caller finalizes, or sets NULL after the last. A statement
 * that is wrong or would write is bad input at NAME:LINE:COLUMN. */
enum status query_next(struct store *store, struct query *query, struct sqlite3_stmt **statement,
                       struct error *error);
/* Returns the text that follows the first use of a whole word, in any case; or NULL. SQL has no
 * escapes in names, so a query that reads a table spells it out. The authorizer would not tell: it
 * does not hear of a table whose only use is in a USING clause. */
const char *query_after_word(const char *text, const char *word);
bool query_any_has_word(struct expectations queries, const char *word);
/* Reports bad input at byte `offset` of the text. */
enum status query_fail_at(const struct query *query, size_t offset, const char *cause,
                          struct error *error);
/* Reports why sqlite3_step failed on a statement from query_next. */
enum status query_explain(struct store *store, const struct query *query, struct error *error);

/* Adds the virtual table `changes`, which computes every field's history from the logs on demand.
 * query_restrict calls it. A failure, here or in a later query, is kept in the store. */
void changes_register(struct store *store);
/* Adds the table-valued function `state_at` in the same way. With a session other than 0, that is
 * the one that it shows unless its second argument names another. */
void state_at_register(struct store *store, int64_t session);
