/* Runs a scenario's expectations, which are queries that a session must make true, and stores the
 * verdicts. The writer runs them when a session ends; runtime/test_run.c reads the verdicts. */
#pragma once

#include "store/query.h"

enum expectation_kind { EXPECT_QUERY, EXPECT_NEVER, EXPECT_SOMETIMES };

/* Returns "expect", "never" or "sometimes". */
const char *expectation_kind_name(enum expectation_kind kind);

/* A row of `expectations`, and where the scenario has it. */
struct verdict {
    const char *name;
    enum expectation_kind kind;
    bool passed;
    struct maybe_int at_us; /* when an invariant's condition first held */
    const char *value;      /* a query's, as text; NULL for NULL */
    /* An invariant's witness. A query's other columns, or why it has no value. Or NULL. */
    const char *detail;
    const char *file; /* NULL if it is not known */
    uint32_t line, column;
};

/* One session need not make a `sometimes` hold. */
static inline bool verdict_fails_session(const struct verdict *verdict) {
    return !verdict->passed && verdict->kind != EXPECT_SOMETIMES;
}

struct verdicts {
    struct verdict *items;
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
/* Reads the verdicts of a session's queries into `pool`, in the order in which they were written.
 */
enum status expect_read(struct store *store, int64_t session, struct pool *pool,
                        struct verdicts *verdicts, struct error *error);
