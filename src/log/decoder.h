/* A log's bytes, pushed in as they come, to its preamble and batches. The reader is built on this.
 *
 * Feed it, then call log_decoder_next until it has no batch to give. Once a call has failed, every
 * later one fails in the same way. */
#ifndef TROUPE_LOG_DECODER_H
#define TROUPE_LOG_DECODER_H

#include "log/log.h"

struct log_decoder;

/* `name` is for messages, and is copied. */
enum status log_decoder_create(const char *name, struct log_decoder **decoder, struct error *error);
/* Copies the log's next bytes, which may be split anywhere. Damage in them is left for
 * log_decoder_next to report, unless it is in the preamble. */
enum status log_decoder_feed(struct log_decoder *decoder, struct span bytes, struct error *error);
/* Says that no more bytes will come, so that needing more is damage. Fails if the preamble is not
 * whole. */
enum status log_decoder_finish(struct log_decoder *decoder, struct error *error);
/* NULL until it has all been fed. It lasts as long as the decoder. */
const struct log_preamble *log_decoder_preamble(const struct log_decoder *decoder);
/* `*ready` is false if it needs more bytes, or has given the last batch. That one is held back
 * until the index has been fed too, or is found damaged; the call after it reports such damage. A
 * batch lasts until the next call of this function. */
enum status log_decoder_next(struct log_decoder *decoder, struct log_batch *batch, bool *ready,
                             struct error *error);
/* Gives the failure that every call would now give, if there is one. */
enum status log_decoder_check(const struct log_decoder *decoder, struct error *error);
void log_decoder_destroy(struct log_decoder *decoder);

/* The rest is for seeking. */

/* Where a record is: `skip` bytes into the content of the frames from byte `offset` on. */
struct log_place {
    uint64_t offset, skip;
    int64_t tick; /* of the keyframe that is there; -1 for the first record after the preamble */
};

/* The keyframe in the batch last given; or before any batch, the first tick. NULL if neither. */
const struct log_place *log_decoder_place(const struct log_decoder *decoder);
/* Forgets what it was fed after the preamble, and any failure. Feed it from `place.offset`. */
void log_decoder_resume(struct log_decoder *decoder, struct log_place place);
/* What the log's own checksums are seeded with. False if it has been recompressed, and has none. */
bool log_decoder_key(const struct log_decoder *decoder, uint64_t *key);

#endif
