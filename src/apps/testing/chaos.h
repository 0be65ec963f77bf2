/* Drawing random commands and stalls for a scenario, for `troupe soak`. The result depends only on
 * the scenario, the amounts and the seed. */
#pragma once

#include "content/content.h"

/* How many commands and stalls to spread over the first `span_us` of the session. */
struct chaos_def {
    int64_t commands, stalls, span_us;
};

struct chaos {
    struct commands commands;
    struct content content; /* a shallow copy of the scenario, with the stalls added to its own */
    struct pool pool;
};

/* Fills in `chaos`. Release its pool after any result. */
enum status chaos_draw(const struct content *content, struct chaos_def def, uint64_t seed,
                       struct chaos *chaos, struct error *error);
