/* What the checks of an inspection share. All of it runs inside pool_run. */
#ifndef TROUPE_SESSION_INSPECTOR_H
#define TROUPE_SESSION_INSPECTOR_H

#include "nav/nav.h"
#include "session/inspect.h"
#include "store/store.h"

struct inspector {
    struct inspection *inspection;
    struct pool *pool;
    const char *path;
    struct content *content; /* NULL if it did not load ... */
    struct error refusal;    /* ... for this reason */
    struct outline outline;
    bool has_rules; /* which can do what the text does not show */

    /* Not in the pool, so kept here to be freed after any failure. */
    struct store *checker;
    struct world *world;
    struct nav *nav;
};

void inspector_report(struct inspector *inspector, bool error, const char *check,
                      struct position at, const char *format, ...) PRINTF_LIKE(5, 6);

void inspect_reach(struct inspector *inspector);
void inspect_channels(struct inspector *inspector);

#endif
