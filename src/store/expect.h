/* Expectations: queries that a session must make true, and how each came out. */
#ifndef TROUPE_STORE_EXPECT_H
#define TROUPE_STORE_EXPECT_H

#include "store/query.h"

/* A row of `expectations`. */
struct verdict {
    const char *name;
    bool passed;
    const char *value;  /* as text; NULL for NULL */
    const char *detail; /* the row's other columns, or why there is no value; or NULL */
};

struct verdicts {
    const struct verdict *items;
    size_t count;
};

/* Bad input unless the text is one read-only query that this store, once restricted, can run. */
enum status expect_check(struct store *store, struct query query, struct error *error);
/* Gives a session that has ended its rows, unless it has them. The queries see a copy of that
 * session alone. One that is wrong or passes a limit only fails its expectation. No lock is held
 * while the queries run. */
enum status expect_judge(struct store *store, int64_t session, struct expectations expectations,
                         struct error *error);
/* In the order written, and in the pool. */
enum status expect_read(struct store *store, int64_t session, struct pool *pool,
                        struct verdicts *verdicts, struct error *error);

#endif
