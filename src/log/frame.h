/* The log's skippable frames and its limits: what the writer and the readers must agree on.
 *
 * A log is an about frame, then a seal before each compressed frame, then the index. Each of the
 * three ends in an XXH3 check. Those of the seals and the index are seeded with the about frame's
 * check (the log's key) plus their own offset, so a frame is good only in its own place in its own
 * log. docs/log-format.md has the bytes. */
#ifndef TROUPE_LOG_FRAME_H
#define TROUPE_LOG_FRAME_H

#include "log/log.h"

enum {
    FRAME_ABOUT = 0x184D2A5A,
    FRAME_SEAL = 0x184D2A5B,
    FRAME_INDEX = 0x184D2A5C,
    FRAME_WORD_SIZE = 4,
    FRAME_HEAD_SIZE = 8, /* the magic number and the size of the rest */
    FRAME_CHECK_SIZE = 8,
    FRAME_SEAL_SIZE = FRAME_HEAD_SIZE + FRAME_CHECK_SIZE,
    FRAME_INDEX_TAIL_SIZE = FRAME_WORD_SIZE + FRAME_CHECK_SIZE, /* begins with the frame's size */
};

enum {
    LOG_FRAME_CONTENT_LIMIT = 1 << 20,
    LOG_FRAME_LIMIT = 2 << 20, /* compressed */
    LOG_INDEX_LIMIT = 64 << 20,
    LOG_PREAMBLE_LIMIT = 256 << 20,
    LOG_RECORD_LIMIT = 16 << 20, /* after the preamble */
    LOG_BATCH_LIMIT = 256 << 20,
    LOG_BATCH_RECORDS_LIMIT = 1 << 22,
    LOG_FIELDS_LIMIT = 4096,
    LOG_RATE_LIMIT = 1000,
    LOG_SECONDS_LIMIT = 1000000000,
};

struct frame_keyframe {
    int64_t tick, offset; /* of the seal */
};

struct frame_index {
    LIST_OF(struct frame_keyframe) keyframes;
    struct span end; /* a copy of the end record */
};

extern const struct type type_log_about, type_frame_index;

/* A number of `size` bytes, least significant first. */
uint64_t frame_number(const uint8_t *data, size_t size);
/* Whether the bytes are those that open an about frame, whatever its head says. */
bool frame_has_signature(struct span frame);

/* Each appends a whole frame. `seed` is the log's key plus the frame's offset. */
uint64_t frame_put_about(struct bytes *out, const struct log_about *about); /* returns the key */
void frame_put_seal(struct bytes *out, uint64_t seed, struct span sealed);
void frame_put_index(struct bytes *out, uint64_t seed, const struct frame_index *index);

/* Each takes a whole frame, and fails with STATUS_DAMAGED or for lack of memory. */
enum status frame_get_about(struct span frame, struct arena *arena, struct log_about *about,
                            uint64_t *key, struct error *error);
enum status frame_get_index(struct span frame, uint64_t seed, struct arena *arena,
                            struct frame_index *index, struct error *error);
/* For an about frame, whose seed is 0, or an index. */
bool frame_is_intact(struct span frame, uint64_t seed);
bool frame_seal_holds(const uint8_t *seal, uint64_t seed, struct span sealed);

#endif
