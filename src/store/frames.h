/* Storing a session's log, a frame a row. */
#ifndef TROUPE_STORE_FRAMES_H
#define TROUPE_STORE_FRAMES_H

#include "store/connection.h"

/* The size of the seal that `bytes` begin with, or 0. */
size_t frames_seal_size(struct span bytes);
/* Failure goes to the store. A level's frame may still have its seal in front. */
void frames_put(struct store *store, int64_t session, uint64_t position,
                const struct log_frame *frame);
/* Of the session's log so far. */
uint64_t frames_stored_size(struct store *store, int64_t session);
/* Whether the stored log has these bytes at `position`. */
bool frames_match(struct store *store, int64_t session, uint64_t position, struct span bytes);

#endif
