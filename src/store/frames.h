/* Stores a session's log in the table `log_frames`, one frame to a row, for the writer and for
 * imports. */
#ifndef TROUPE_STORE_FRAMES_H
#define TROUPE_STORE_FRAMES_H

#include "store/connection.h"

/* Returns the size of the seal (see log/frame.h) at the start of `bytes`, or 0 if there is none. */
size_t frames_seal_size(struct span bytes);
/* Stores a frame at byte `position` of the log. A level's frame may still have its seal in front. A
 * failure is kept in the store. */
void frames_put(struct store *store, int64_t session, uint64_t position,
                const struct log_frame *frame);
/* Returns how many bytes of the session's log are stored. */
uint64_t frames_stored_size(struct store *store, int64_t session);
/* Returns whether the stored log has `bytes` at `position`. */
bool frames_match(struct store *store, int64_t session, uint64_t position, struct span bytes);

#endif
