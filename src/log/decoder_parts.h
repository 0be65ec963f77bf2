/* The two helpers of log/decoder.c. An error's message from either is only the cause, which the
 * decoder puts into a full message. */
#pragma once

#include "log/frame.h"

#include <zstd.h>

/* ---- Decompressing frames (unpack.c)
 *
 * No content comes out of a frame until the whole frame has been fed and its checksum is right. A
 * log is either sealed, as the writer leaves it, or plain, as the zstd tool leaves it. Its first
 * frame says which. Initialise with `arena` set, and zeroes elsewhere. */
struct unpack {
    struct arena *arena; /* for `about` */
    enum { UNPACK_UNKNOWN, UNPACK_SEALED, UNPACK_PLAIN } packing;
    struct log_about about;  /* if sealed */
    uint64_t key;            /* sealed: the log's key; plain: a hash of its frames so far */
    bool finished;           /* no more will be fed */
    bool indexed;            /* the index has been read */
    bool lenient;            /* a damaged checkpoint is passed over */
    uint64_t bad_checkpoint; /* the offset of one that was, or 0 */
    struct bytes fed;
    size_t used;           /* of `fed` */
    uint64_t offset;       /* in the log, of the first byte that is not used */
    uint64_t frame_offset; /* of the latest frame, or of its seal; failures are reported here */
    size_t frame_left;     /* compressed bytes */
    uint64_t frame_content;
    size_t room; /* for one pull from this frame */
    bool in_frame;
    ZSTD_DCtx *zstd;
};

void unpack_feed(struct unpack *unpack, struct span bytes);
/* Appends the next content: from one frame, and at most a little over LOG_FRAME_CONTENT_LIMIT
 * bytes. Appends nothing if more must be fed, or if all is used. */
enum status unpack_pull(struct unpack *unpack, struct bytes *content, struct error *error);
/* Discards what was fed. The next bytes to be fed are those at `offset`. */
void unpack_resume(struct unpack *unpack, uint64_t offset);
void unpack_release(struct unpack *unpack);

/* ---- Collecting and checking the records that open a log (preamble.c) */

/* Initialise with `arena` set, and zeroes elsewhere. */
struct preamble {
    struct arena *arena;
    struct log_preamble result;   /* valid once `whole` is set, except for its `about` */
    struct bytes fields, sources; /* the arrays that its lists point into */
    size_t size;                  /* of its records so far */
    bool whole;
};

/* Adds the next record. A log that does not begin with a header is bad input. */
enum status preamble_add(struct preamble *preamble, const struct record *record,
                         struct error *error);
void preamble_release(struct preamble *preamble);
