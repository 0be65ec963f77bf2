/* Finding a checkpoint in a log, by searching back from the end. Private to src/log/. */
#pragma once

#include "log/decoder.h"

struct checkpoint_search {
    const struct log_source *source;
    uint64_t key;
    uint64_t first_offset; /* of the first frame after the preamble */
    int64_t least_ticks, most_ticks;
};

/* Appends the state of the last whole checkpoint in the range of ticks, and sets `*cut`, whose
 * `tick` is the checkpoint's `ticks`. That is 0 if there is none. Damage is not a failure. */
enum status checkpoint_find(struct checkpoint_search search, struct log_place *cut,
                            struct bytes *state, struct error *error);
