/* Two recordings compared tick by tick, without simulating. */
#ifndef TROUPE_LOG_DIFF_H
#define TROUPE_LOG_DIFF_H

#include "log/divergence.h"

/* What may differ between sessions that still decide the same. */
enum diff_aside {
    DIFF_SEED,
    DIFF_CONTENT,
    DIFF_INPUTS,
    DIFF_DRIFT,
    DIFF_BEHAVIOUR,
    DIFF_ASIDE_COUNT
};

struct diff {
    int64_t ticks;                 /* how many, from the first, are the same */
    struct divergence *divergence; /* NULL if no tick differs; the caller destroys it */
    bool
        asides[DIFF_ASIDE_COUNT]; /* inputs and drift are judged only if both logs are read whole */
};

/* The kinds of record that must match for two sessions to have decided the same. */
bool diff_is_decision(uint64_t kind);

/* Both readers are at their first tick. With STATUS_DAMAGED, `diff` tells of all before the damage.
 */
enum status diff_logs(struct log_reader *a, struct log_reader *b, struct diff *diff,
                      struct error *error);

#endif
