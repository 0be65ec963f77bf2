/* The rows that a log's records give. A later record finds the row of an earlier one in the
 * database, so memory does not grow with a session. */
#ifndef TROUPE_STORE_DERIVE_H
#define TROUPE_STORE_DERIVE_H

#include "record/lines.h"
#include "store/stage.h"

/* Set up `stage`, set `tick_rate`, and zero the rest. It must not move. */
struct deriver {
    struct stage stage; /* the caller flushes it before a commit */
    int64_t tick_rate;
    struct line_index lines; /* if it is built, a line is stored as its own file has it */
    /* Of the batches so far: */
    int64_t ticks, ops, last_op, dumps;
    uint64_t hash;

    int64_t tick; /* of the records in hand */
    struct pool pool;
    struct arena arena;
    struct bytes text;
};

/* Counts the batch in, and if `write` is set, stages its rows. A malformed record is returned as
 * damage, with nothing of the batch counted or staged; a failure to write goes to the store. */
enum status derive_batch(struct deriver *deriver, const struct log_batch *batch, bool write,
                         struct error *error);
void derive_release(struct deriver *deriver);

#endif
