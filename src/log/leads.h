/* The inputs and operations that led to a divergence. Only divergence.c uses this, inside pool_run
 * on the divergence's pool. */
#ifndef TROUPE_LOG_LEADS_H
#define TROUPE_LOG_LEADS_H

#include "log/divergence.h"

struct lead_run {
    struct log_reader *reader; /* NULL for a replay, */
    struct span script;        /* which has this instead: see struct replayed_tick */
    struct span records;       /* of the tick that differs */
    LIST_OF(struct source) sources;
};

/* Fills in `inputs` and `ops`, once the differences are known. It leaves the readers anywhere. */
void leads_find(struct divergence *divergence, const struct lead_run runs[2]);

#endif
