/* Comparing two recordings tick by tick, without simulating. `troupe diff` and `troupe audit` use
 * it. */
#ifndef TROUPE_LOG_DIFF_H
#define TROUPE_LOG_DIFF_H

#include "log/divergence.h"

/* Ways in which two sessions may differ and still make the same decisions. */
enum diff_aside {
    DIFF_SEED,
    DIFF_CONTENT,
    DIFF_INPUTS,
    DIFF_DRIFT,
    DIFF_BEHAVIOUR,
    DIFF_ASIDE_COUNT
};

struct diff {
    int64_t ticks;                 /* how many ticks, from the first, are the same */
    struct divergence *divergence; /* NULL if no tick differs; the caller destroys it */
    /* DIFF_INPUTS and DIFF_DRIFT are set only if both logs are read to the end. */
    bool asides[DIFF_ASIDE_COUNT];
};

/* Returns whether records of a kind must match for two sessions to have made the same decisions. */
bool diff_is_decision(uint64_t kind);

/* Compares two recordings, whose readers must be at their first tick. With STATUS_DAMAGED, `diff`
 * covers all that comes before the damage. */
enum status diff_logs(struct log_reader *a, struct log_reader *b, struct diff *diff,
                      struct error *error);

#endif
