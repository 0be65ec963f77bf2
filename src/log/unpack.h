/* A log's frames to their content. Only the decoder uses this.
 *
 * No content comes out of a frame until all of the frame is here and its checksum has held. A log
 * is either sealed, as the writer leaves it, or plain, as the zstd tool does; its first frame says
 * which. */
#ifndef TROUPE_LOG_UNPACK_H
#define TROUPE_LOG_UNPACK_H

#include "log/frame.h"

#include <zstd.h>

/* Set `arena`, and zero the rest. */
struct unpack {
    struct arena *arena; /* for `about` */
    enum { UNPACK_UNKNOWN, UNPACK_SEALED, UNPACK_PLAIN } packing;
    struct log_about about; /* if sealed */
    uint64_t key;           /* sealed: the log's key; plain: a hash of its frames so far */
    bool finished;          /* no more will be fed */
    bool indexed;           /* the index has gone by */
    struct bytes fed;
    size_t used;           /* of `fed` */
    uint64_t offset;       /* in the log, of the first byte that is not used */
    uint64_t frame_offset; /* of the frame last begun, or of its seal: where any failure is */
    size_t frame_left;     /* compressed bytes */
    uint64_t frame_content;
    size_t room; /* for one pull from this frame */
    bool in_frame;
    ZSTD_DCtx *zstd;
};

void unpack_feed(struct unpack *unpack, struct span bytes);
/* Appends the next content, from one frame and at most a little over LOG_FRAME_CONTENT_LIMIT; or
 * nothing, if more must be fed or all is used. An error's message is only the cause. */
enum status unpack_pull(struct unpack *unpack, struct bytes *content, struct error *error);
/* Forgets what was fed; what comes next is from `offset`. */
void unpack_resume(struct unpack *unpack, uint64_t offset);
void unpack_release(struct unpack *unpack);

#endif
