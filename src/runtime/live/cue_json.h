/* What a live session has to tell its clients, as JSON. A cue has this one text, whether it goes to
 * a socket or to troupe_cue_json, and its CBOR is made from it. */
#ifndef TROUPE_RUNTIME_LIVE_CUE_JSON_H
#define TROUPE_RUNTIME_LIVE_CUE_JSON_H

#include "runtime/live/live.h"

/* Each of these appends `,"NAME":VALUE` to an object that already has a member. */
void cue_json_put_number(struct bytes *out, const char *name, int64_t number, int places);
void cue_json_put_member(struct bytes *out, const char *name, const struct type *type,
                         const void *value);
/* Its number in the store, or null. */
void cue_json_put_session(struct bytes *out, const struct live_about *about);
void cue_json_put_state(struct bytes *out, const struct live_state *state);
void cue_json_put_dump(struct bytes *out, const struct dump *dump);

/* Appends an error's message, as a value. */
void cue_json_put_message(struct bytes *out, const char *message);

/* What clients call one of those kinds of cue. */
const char *cue_json_cue_name(const struct type *kinds, int64_t kind);
/* Opens a cue's object. */
void cue_json_begin_cue(struct bytes *out, const char *kind, int64_t seq, int64_t at_us);

/* Each appends a whole object. A `seq` of 0 is left out. */
void cue_json_put_cue(struct bytes *out, const struct live_cue *cue, int64_t seq);
void cue_json_put_op(struct bytes *out, const struct op *op, int64_t tick);

#endif
