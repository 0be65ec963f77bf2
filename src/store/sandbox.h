/* A private database that holds one session, in which expect.c runs untrusted queries.
 *
 * The session's rows are copied into it as session 1. So a query can reach nothing else in the real
 * database, and that database's other sessions, indexes and statistics cannot change a query plan
 * or a verdict. */
#ifndef TROUPE_STORE_SANDBOX_H
#define TROUPE_STORE_SANDBOX_H

#include "store/store.h"

/* Creates a sandbox, and fills only the tables that the queries might read. The sandbox is
 * restricted by query_restrict and costly_guard, and its temporary files count on the meter. */
enum status sandbox_open(struct store *from, int64_t session, struct expectations queries,
                         struct store **sandbox, struct error *error);

/* Makes the connection refuse a call of an SQL function that might take more than a second or two.
 * One call of instr() on two long texts can take hours, and cannot be interrupted, so the worst
 * case is computed first. Other calls give SQLite's own result. A failure is kept in the store. */
void costly_guard(struct store *store);

#endif
