/* Which invariants have held in a session. The simulation writes one `invariant` record for each,
 * with its witness; this sums those records up as plain data. */
#pragma once

#include "content/content.h"
#include "content/limits.h"

struct held_invariants {
    size_t broken; /* how many `never`s have held, even those that an edit has since removed */
    /* When each of a content's invariants first held, by its index there. */
    struct maybe_int at_us[LIMIT_INVARIANTS];
};

/* Sums up `invariant` records, which may have been made under other content. */
enum status held_sum_up(const struct content *content, struct span records,
                        struct held_invariants *held, struct error *error);
/* Drops the records of `end_us` and later. */
enum status held_drop_from(struct bytes *records, int64_t end_us, struct error *error);
