/* A push decoder: it takes a log's bytes as they arrive, and gives the preamble and then batches of
 * records. The log reader and the store's writer use it.
 *
 * Feed it, then call log_decoder_next until no batch is ready. Once a call has failed, every later
 * call fails in the same way. */
#pragma once

#include "log/log.h"

struct log_decoder;

/* Creates a decoder. `name` is used in messages, and is copied. */
enum status log_decoder_create(const char *name, struct log_decoder **decoder, struct error *error);
/* Copies in the log's next bytes, which may be split anywhere. Reports damage only if it is in the
 * preamble; log_decoder_next reports the rest. */
enum status log_decoder_feed(struct log_decoder *decoder, struct span bytes, struct error *error);
/* Marks the end of the input, after which missing bytes count as damage. Fails if the preamble is
 * incomplete. */
enum status log_decoder_finish(struct log_decoder *decoder, struct error *error);
const char *log_decoder_name(const struct log_decoder *decoder);
/* Returns the preamble, or NULL until all of it has been fed. It lasts as long as the decoder. */
const struct log_preamble *log_decoder_preamble(const struct log_decoder *decoder);
/* Gets the next batch, which lasts until the next call of this function. `*ready` is false if more
 * bytes are needed, or after the last batch. The last batch is held back until the index has been
 * fed or found damaged. The call after the last batch reports such damage. */
enum status log_decoder_next(struct log_decoder *decoder, struct log_batch *batch, bool *ready,
                             struct error *error);
/* Returns the decoder's failure, if it has failed. */
enum status log_decoder_check(const struct log_decoder *decoder, struct error *error);
void log_decoder_destroy(struct log_decoder *decoder);

/* ---- The rest is for seeking. */

/* Makes the decoder read on past a damaged checkpoint, and report it after the last batch. */
void log_decoder_pass_bad_checkpoints(struct log_decoder *decoder);

/* A record's position: `skip` bytes into the content of the frames that begin at byte `offset`. */
struct log_place {
    uint64_t offset, skip;
    int64_t tick; /* of the keyframe, or the cut's `ticks`; -1 just after the preamble */
};

/* Returns the position of the keyframe in the latest batch, or NULL if that has none. Before any
 * batch, returns the position of the first tick. */
const struct log_place *log_decoder_place(const struct log_decoder *decoder);
/* Discards all that was fed after the preamble, and any failure. Feed next from `place.offset`. */
void log_decoder_resume(struct log_decoder *decoder, struct log_place place);
/* Returns where the reader's last seek moved it to. */
struct log_place log_reader_sought_place(const struct log_reader *reader);
/* Gets the seed of the log's own checksums. Returns false if the log has been recompressed, and so
 * has none. */
bool log_decoder_key(const struct log_decoder *decoder, uint64_t *key);
