/* Random commands and stalls for a scenario: a pure function of it, the amounts and the seed. */
#ifndef TROUPE_APPS_CLI_SOAK_CHAOS_H
#define TROUPE_APPS_CLI_SOAK_CHAOS_H

#include "content/content.h"

/* How many of each, spread over the first `span_us` of the session. */
struct chaos_def {
    int64_t commands, stalls, span_us;
};

/* Release the pool whatever the status. */
struct chaos {
    struct commands commands;
    struct content content; /* a shallow copy of the scenario, with the stalls added to its own */
    struct pool pool;
};

enum status chaos_draw(const struct content *content, struct chaos_def def, uint64_t seed,
                       struct chaos *chaos, struct error *error);

#endif
