/* Matches the records that a replay writes with those of its recording. Private to replay.c. */
#pragma once

#include "log/log.h"

/* Takes records up to the next of a wanted kind. Returns false if there is none. */
bool match_take(struct span *in, bool (*wanted)(uint64_t kind), struct record *record);
/* Returns whether both have the same records of the wanted kinds. `batch` may be NULL, for none. */
bool match_batch(const struct log_batch *batch, struct span replayed,
                 bool (*wanted)(uint64_t kind));

struct record_pair {
    struct record recorded, replayed;
    bool has_recorded, has_replayed;
};

/* Compares the renderer's wanted records as far as both sides have them, and removes those. With
 * `whole`, neither side may have more. At a difference, returns false, removes nothing and sets
 * `pair`. */
bool match_drift(struct bytes *recorded_bytes, struct bytes *replayed_bytes,
                 bool (*wanted)(uint64_t kind), bool whole, struct record_pair *pair);
