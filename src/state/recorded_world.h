/* The world at one time in a recording, for `troupe state`. Loading reads from the keyframe before
 * that time into a world state, and simulates nothing. */
#pragma once

#include "state/playthrough.h"

struct recorded_world {
    int64_t tick;        /* that `sample` is of, or -1 if there is no sample */
    bool is_end_of_tick; /* nothing of the next tick has happened yet */
    struct world_sample sample;
    struct pool pool;
};

/* Loads the world at the end of `tick`, and leaves the reader anywhere. A tick past the end is bad
 * input, and so is one before that which a loaded session opens with. With STATUS_DAMAGED there may
 * still be a sample, of the last good tick if that is earlier. Release the world whatever the
 * result. */
enum status recorded_world_load(struct log_reader *reader, enum world_view view, int64_t tick,
                                struct recorded_world *world, struct error *error);
/* Does the same for an instant, after everything that happens at it. The session's very end counts
 * as the end of its last tick. */
enum status recorded_world_load_at(struct log_reader *reader, enum world_view view, int64_t at_us,
                                   struct recorded_world *world, struct error *error);
void recorded_world_release(struct recorded_world *world);
