/* What the checks of an inspection share. All of it runs inside pool_run. */
#ifndef TROUPE_CONTENT_CHECK_CHECKER_H
#define TROUPE_CONTENT_CHECK_CHECKER_H

#include "content/check/check.h"
#include "nav/nav.h"
#include "store/store.h"

struct inspector {
    struct inspection *inspection;
    struct pool *pool;
    const char *path;
    sample_checker *check_sample;
    struct content *content; /* NULL if it did not load ... */
    struct error refusal;    /* ... for this reason */
    struct outline outline;
    struct map mentioned; /* a set of the strings in the rules */
    bool rules_rearrange; /* they may open ways or move things, which no step shows */

    /* Not in the pool, so kept here to be freed after any failure. */
    struct store *checker;
    struct bytes strings; /* of the rules: for each, an int that is its line, and its text */
    struct world *world;
    struct nav *nav;
};

/* Copies its texts. */
void inspector_add(struct inspector *inspector, struct finding finding);
/* An error that keeps the scenario from running. */
void inspector_add_refusal(struct inspector *inspector, const char *check, struct error refusal);
void inspector_report(struct inspector *inspector, bool error, const char *check,
                      struct position at, const char *format, ...) PRINTF_LIKE(5, 6);

/* False if they do not load, so that what they mention is not known. */
bool inspect_rules(struct inspector *inspector);
void inspect_reach(struct inspector *inspector);
void inspect_channels(struct inspector *inspector);

#endif
