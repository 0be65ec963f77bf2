/* Describes why a session failed. It owns its texts, so it outlasts the session. Drivers write it
 * to the log's end record, and replay compares it with a new failure. */
#pragma once

#include "sim/sim.h"

/* All zeroes means no failure. A text that does not fit is cut short. */
struct failure {
    struct error error;
    enum failure_place place;
    int64_t tick; /* the tick that failed; outside a tick, the number of complete ticks */
    char file[1024];
    int64_t line;
    char traceback[4096];
    size_t cause_at; /* as in struct failure_site */
};

/* Fills in `failure`. Running out of memory always gets the place FAILED_OUTSIDE. */
void failure_set(struct failure *failure, const struct error *error, enum failure_place place,
                 int64_t tick, struct failure_site site);
/* Reads the failure from a log's end record. */
void failure_from_end(struct failure *failure, const struct end *end);
/* Puts the failure, if any, in an end record, which then points to the failure's texts. */
void failure_put_in_end(const struct failure *failure, struct end *end);
/* Returns whether both failures have the same cause, even if the line has moved. */
bool failure_is_same(const struct failure *recorded, const struct failure *replayed);
