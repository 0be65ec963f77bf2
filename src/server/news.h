/* What a session has to tell its clients, as JSON. */
#ifndef TROUPE_SERVER_NEWS_H
#define TROUPE_SERVER_NEWS_H

#include "session/live.h"

/* Each of these appends `,"NAME":VALUE` to an object that already has a member. */
void news_put_number(struct bytes *out, const char *name, int64_t number, int places);
void news_put_member(struct bytes *out, const char *name, const struct type *type,
                     const void *value);
/* Its number in the store, or null. */
void news_put_session(struct bytes *out, const struct live_about *about);
void news_put_state(struct bytes *out, const struct live_state *state);
void news_put_dump(struct bytes *out, const struct dump *dump);

/* Opens a cue's object. */
void news_begin_cue(struct bytes *out, const char *kind, int64_t seq, int64_t at_us);

/* Each appends a whole line. */
void news_put_cue(struct bytes *out, const struct live_cue *cue, int64_t seq);
void news_put_op(struct bytes *out, const struct op *op, int64_t tick);

#endif
