/* Where a recording starts. A loaded or resumed session starts in mid-time, and another session has
 * its past. The commands that read recordings use this to say so in the same words. */
#pragma once

#include "store/store.h"

enum { START_PAST_SIZE = 96 };

struct recording_start {
    int64_t tick, at_us; /* both 0 unless it was loaded */
    /* "session 3"; or by its uid, if the database lacks it. */
    char past[START_PAST_SIZE];
    int64_t past_session; /* its number, or 0 */
};

/* `store` may be NULL. */
struct recording_start recording_start_of(const struct log_reader *reader, struct store *store);
/* Sets bad input that says that `what`, such as "tick 5", is before the start. */
enum status recording_start_refuse(const struct recording_start *start, const char *what,
                                   struct error *error);
/* Refuses a tick before the one that the recording opens with, which is the last of its past. */
enum status recording_start_check_tick(const struct recording_start *start, int64_t tick,
                                       struct error *error);
/* Checks --from and --to, if they are set; `to_us` is the last moment wanted. A span that is all
 * before the start is bad input. One that only begins before it gets a warning. */
enum status recording_start_check_span(const struct recording_start *start,
                                       struct maybe_int from_us, struct maybe_int to_us,
                                       struct error *error);
