/* Writes what a live session tells its clients: cues, operations, the world's state and dumps of
 * the queue. The server's JSON and CBOR and troupe_cue_json all come from here, so they agree. */
#pragma once

#include "runtime/live/live.h"

/* These write one whole object. A `seq` of 0 is left out. */
void cue_json_write_cue(struct writer *writer, const struct live_cue *cue, int64_t seq);
void cue_json_write_op(struct writer *writer, const struct op *op, int64_t tick);

/* These add members to the open object. */
void cue_json_write_state(struct writer *writer, const struct live_sample *sample);
void cue_json_write_dump(struct writer *writer, const struct dump *dump);

/* Appends a cue as compact JSON. */
void cue_json_put_cue(struct bytes *out, const struct live_cue *cue, int64_t seq);
