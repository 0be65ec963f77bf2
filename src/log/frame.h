/* The log's own zstd skippable frames, and its size limits. The log's writer and readers share
 * them.
 *
 * A log is an about frame, then compressed frames with a seal before each, then the index. The
 * about frame, each seal and the index end in an XXH3 checksum. The about frame's checksum is the
 * log's key. The others are seeded with key + their own offset, so a frame is valid only at its own
 * place in its own log. Checkpoints lie between the compressed frames, and are checked in the same
 * way. docs/log-format.md has the bytes. */
#pragma once

#include "log/log.h"

enum {
    FRAME_ABOUT = 0x184D2A5A,
    FRAME_SEAL = 0x184D2A5B,
    FRAME_INDEX = 0x184D2A5C,
    FRAME_CHECKPOINT = 0x184D2A5D,
    FRAME_WORD_SIZE = 4,
    FRAME_NUMBER_SIZE = 8,
    FRAME_HEAD_SIZE = 8, /* the magic number and the size of the rest */
    FRAME_CHECK_SIZE = 8,
    FRAME_SEAL_SIZE = FRAME_HEAD_SIZE + FRAME_CHECK_SIZE,
    FRAME_INDEX_TAIL_SIZE = FRAME_WORD_SIZE + FRAME_CHECK_SIZE,  /* begins with the frame's size */
    FRAME_PIECE_LEAD_SIZE = FRAME_HEAD_SIZE + FRAME_NUMBER_SIZE, /* ends with the frame's offset */
};

enum {
    LOG_FRAME_CONTENT_LIMIT = 1 << 20,
    LOG_FRAME_LIMIT = 2 << 20, /* compressed */
    LOG_INDEX_LIMIT = 64 << 20,
    LOG_CHECKPOINT_LIMIT = 1 << 30, /* before compression */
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

/* One frame of a checkpoint. It holds the next LOG_FRAME_CONTENT_LIMIT bytes of the state, or the
 * rest. A checkpoint's pieces are adjacent, and differ only in `offset` and `compressed`. */
struct frame_piece {
    uint64_t offset;   /* its own */
    uint64_t start;    /* the offset of the checkpoint's first piece */
    uint64_t previous; /* the offset of the previous checkpoint's last piece, or 0 */
    uint64_t ticks, cut_offset, cut_skip;
    uint64_t state_size;
    struct span compressed;
};

extern const struct type type_log_about, type_frame_index;

/* Reads a little-endian number of `size` bytes. */
uint64_t frame_number(const uint8_t *data, size_t size);
/* Returns whether the bytes have an about frame's signature, even if its magic number is damaged.
 */
bool frame_has_signature(struct span frame);

/* Each appends a whole frame. `seed` is the log's key plus the frame's offset. */
uint64_t frame_put_about(struct bytes *out, const struct log_about *about); /* returns the key */
void frame_put_seal(struct bytes *out, uint64_t seed, struct span sealed);
void frame_put_index(struct bytes *out, uint64_t seed, const struct frame_index *index);
void frame_put_piece(struct bytes *out, uint64_t key, const struct frame_piece *piece);

/* Each decodes a whole frame, and fails with STATUS_DAMAGED or for lack of memory. */
enum status frame_get_about(struct span frame, struct arena *arena, struct log_about *about,
                            uint64_t *key, struct error *error);
enum status frame_get_index(struct span frame, uint64_t seed, struct arena *arena,
                            struct frame_index *index, struct error *error);
/* Returns whether FRAME_PIECE_LEAD_SIZE bytes are those that begin a piece at `offset`. */
bool frame_begins_piece(const uint8_t *lead, uint64_t offset);
/* Returns false if the frame is not an intact and well-formed piece for that offset. */
bool frame_get_piece(struct span frame, uint64_t key, uint64_t offset, struct frame_piece *piece);
/* Returns whether the checksum of an index, a piece or an about frame (seed 0) is right. */
bool frame_is_intact(struct span frame, uint64_t seed);
/* Returns whether a seal matches the compressed frame that follows it. */
bool frame_seal_holds(const uint8_t *seal, uint64_t seed, struct span sealed);
