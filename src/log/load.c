/* A ledger at any tick of a recording: the keyframe before it, then the journal. */
#include "log/state_replica.h"

#include <inttypes.h>

static enum status play(struct state_replica *replica, struct log_reader *reader, int64_t tick,
                        struct error *error) {
    int64_t keyframe_tick = 0;
    state_replica_clear(replica);
    if (log_reader_seek(reader, tick, &keyframe_tick, error))
        return error->status;
    for (int64_t done = -1; done < tick;) {
        struct log_batch batch;
        if (log_reader_next(reader, &batch, error))
            return error->status;
        if (batch.end || batch.mark.tick > tick)
            break;
        if (done < 0 && keyframe_tick >= 0 &&
            (batch.records.items[0].kind != RECORD_KEYFRAME || batch.mark.tick != keyframe_tick))
            return error_set(error, STATUS_DAMAGED, "%s is damaged: its index is wrong",
                             log_reader_name(reader));
        done = batch.mark.tick;
        for (size_t i = 0; i < batch.records.count; i++)
            if (state_replica_apply(replica, &batch.records.items[i], NULL, error))
                return error->status == STATUS_DAMAGED
                           ? error_set(error, STATUS_DAMAGED,
                                       "%s is damaged at tick %" PRId64 ": %s",
                                       log_reader_name(reader), done, error->message)
                           : error->status;
    }
    return STATUS_OK;
}

static enum status past_the_end(const struct log_reader *reader, int64_t tick, int64_t ticks,
                                struct error *error) {
    if (!ticks)
        return error_set(error, STATUS_BAD_INPUT, "%s has no ticks", log_reader_name(reader));
    return error_set(error, STATUS_BAD_INPUT,
                     "tick %" PRId64 " is past the end of %s, whose last tick is %" PRId64, tick,
                     log_reader_name(reader), ticks - 1);
}

enum status state_replica_load(struct state_replica *replica, struct log_reader *reader,
                               int64_t tick, int64_t *reached, struct error *error) {
    *reached = -1;
    /* The index may lead into damage. The reader then scans, and the second try stops short of it.
     */
    for (int tries = 0; tries < 2; tries++) {
        struct log_extent extent;
        enum status whole = log_reader_extent(reader, &extent, error);
        if (whole && whole != STATUS_DAMAGED)
            return whole;
        if (!whole && tick >= extent.ticks)
            return past_the_end(reader, tick, extent.ticks, error);
        int64_t target = tick < extent.ticks ? tick : extent.ticks - 1;
        struct error failure;
        if (!play(replica, reader, target, &failure)) {
            *reached = target;
            return whole;
        }
        *error = failure;
        if (failure.status != STATUS_DAMAGED)
            break;
    }
    state_replica_clear(replica);
    return error->status;
}
