/* Listing what a recording holds, as a table or JSON, for `troupe log` and `troupe queue`. */
#pragma once

#include "apps/text/output.h"
#include "log/log.h"

enum listing_kind {
    LISTING_OPS,
    LISTING_CHANGES,
    LISTING_INPUTS,
    LISTING_CUES,
    LISTING_NOTICES,
    LISTING_RECORDS
};

struct listing_def {
    enum listing_kind what;
    struct log_reader *reader;
    struct output *out;
    bool json;

    const char *entity, *kind, *field; /* filters; each is NULL for any */
    bool all_tables;                   /* list changes to the simulation's inner tables too */
    int64_t from_us, to_us;            /* both are included; `to_us` may be NEVER_US */
};

/* Prints the listing. A filter that names nothing in the recording is bad input. If the recording
 * is damaged, prints all that comes before the damage, and then returns STATUS_DAMAGED. */
enum status listing_print(const struct listing_def *def, struct error *error);

/* Prints the queue dump with this number, counted from 1, or every dump if `number` is 0. */
enum status listing_print_dumps(struct log_reader *reader, int64_t number, struct output *out,
                                bool json, struct error *error);
/* Prints the queue as it was at any time. Warns on standard error if that is only an estimate. */
enum status listing_print_queue(struct log_reader *reader, int64_t at_us, struct output *out,
                                bool json, struct error *error);
