/* Why a session failed, in a form that outlasts the session. */
#ifndef TROUPE_RUNTIME_FAILURE_H
#define TROUPE_RUNTIME_FAILURE_H

#include "sim/failure_site.h"

/* All zeroes is none. A text that does not fit is cut. */
struct failure {
    struct error error;
    enum failure_place place;
    int64_t tick; /* in which it came; or else the number of whole ticks */
    char file[1024];
    int64_t line;
    char traceback[4096];
    size_t cause_at; /* as in struct failure_site */
};

/* Running out of memory is FAILED_OUTSIDE, wherever it was met. */
void failure_set(struct failure *failure, const struct error *error, enum failure_place place,
                 int64_t tick, struct failure_site site);
void failure_from_end(struct failure *failure, const struct end *end);
/* The end borrows its texts. */
void failure_put_in_end(const struct failure *failure, struct end *end);
/* Whether `replayed` has the recorded cause, at whatever line. */
bool failure_is_same(const struct failure *recorded, const struct failure *replayed);

#endif
