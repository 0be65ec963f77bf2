/* The world at the end of one tick of a recording, for `troupe state`. Loading reads from the
 * keyframe before that tick into a world state, and simulates nothing. */
#pragma once

#include "log/log.h"
#include "state/world_state.h"

enum world_view {
    WORLD_DECIDED, /* from the journal's changes */
    WORLD_SHOWN,   /* from the cues */
};

struct recorded_world {
    int64_t tick; /* that `sample` is of, or -1 if there is no sample */
    struct world_sample sample;
    struct pool pool;
};

/* Loads the world at the end of `tick`, and leaves the reader anywhere. A tick past the end is bad
 * input, and so is one before that which a loaded session opens with. With STATUS_DAMAGED there may
 * still be a sample, of the last good tick if that is earlier. Release the world whatever the
 * result. */
enum status recorded_world_load(struct log_reader *reader, enum world_view view, int64_t tick,
                                struct recorded_world *world, struct error *error);
void recorded_world_release(struct recorded_world *world);
