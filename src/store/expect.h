/* Runs a scenario's expectations, which are queries that a session must make true, and stores the
 * verdicts. The writer runs them when a session ends; runtime/test_run.c reads the verdicts. */
#pragma once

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

/* Fails with bad input unless the text is exactly one read-only query that `store` can run. Call
 * query_restrict on the store first. */
enum status expect_check(struct store *store, struct query query, struct error *error);
/* Runs the expectations on a session that has ended, and stores the verdicts, unless it already has
 * some. The queries see a copy of that session alone, and no lock is held while they run. A query
 * that is wrong, or exceeds a limit, only fails its own expectation. */
enum status expect_judge(struct store *store, int64_t session, struct expectations expectations,
                         struct error *error);
/* Reads a session's verdicts into `pool`, in the order in which the expectations were written. */
enum status expect_read(struct store *store, int64_t session, struct pool *pool,
                        struct verdicts *verdicts, struct error *error);
