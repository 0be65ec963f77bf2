/* A private database in which one session is all there is, for running other people's queries.
 *
 * The session's rows are copied into it, as session 1. So no query can reach anything else of the
 * real database, whose other sessions, indexes and statistics cannot change a plan or a verdict. */
#ifndef TROUPE_STORE_SANDBOX_H
#define TROUPE_STORE_SANDBOX_H

#include "store/store.h"

/* Only the tables that the queries might read are filled. The sandbox is restricted as by
 * query_restrict, its costly functions are guarded, and its temporary files count on the meter. */
enum status sandbox_open(struct store *from, int64_t session, struct expectations queries,
                         struct store **sandbox, struct error *error);

#endif
