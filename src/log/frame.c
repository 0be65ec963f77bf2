/* Encoding and checking the about frame, the seals, the pieces of checkpoints and the index. */
#include "log/frame.h"

#include "base/hash.h"

#include <string.h>

static const char signature[] = "troupe";
enum { SIGNATURE_SIZE = sizeof signature - 1 };

static const struct member about_members[] = {
    {0, "uid", &type_text, offsetof(struct log_about, uid)},
    {1, "started_at", &type_text, offsetof(struct log_about, started_at)},
    {2, "label", &type_text, offsetof(struct log_about, label)},
    {3, "scenario", &type_text, offsetof(struct log_about, scenario)},
};
const struct type type_log_about = STRUCT_TYPE(log_about, about_members);

static const struct member keyframe_members[] = {
    {0, "tick", &type_int, offsetof(struct frame_keyframe, tick)},
    {1, "offset", &type_int, offsetof(struct frame_keyframe, offset)},
};
static const struct type type_frame_keyframe = STRUCT_TYPE(frame_keyframe, keyframe_members);
static const struct type type_frame_keyframes = LIST_TYPE("frame_keyframes", &type_frame_keyframe);

static const struct member index_members[] = {
    {0, "keyframes", &type_frame_keyframes, offsetof(struct frame_index, keyframes)},
    {1, "end", &type_cbor, offsetof(struct frame_index, end)},
};
const struct type type_frame_index = STRUCT_TYPE(frame_index, index_members);

uint64_t frame_number(const uint8_t *data, size_t size) {
    uint64_t number = 0;
    while (size--)
        number = number << 8 | data[size];
    return number;
}

static void put_number(struct bytes *out, uint64_t number, size_t size) {
    for (; size--; number >>= 8)
        bytes_append(out, &(uint8_t){(uint8_t)number}, 1);
}

/* Returns the frame's checksum. */
static uint64_t put_frame(struct bytes *out, uint32_t magic, uint64_t seed, struct bytes *payload) {
    size_t start = out->size;
    put_number(out, magic, FRAME_WORD_SIZE);
    put_number(out, payload->size + FRAME_CHECK_SIZE, FRAME_WORD_SIZE);
    bytes_append(out, payload->data, payload->size);
    out->failed |= payload->failed;
    bytes_release(payload);
    uint64_t check = out->failed ? 0 : hash_bytes(seed, out->data + start, out->size - start);
    put_number(out, check, FRAME_CHECK_SIZE);
    return check;
}

/* A path or a label may be in any encoding, but CBOR's text is UTF-8. */
static const char *as_utf8(struct bytes *valid, const char *text) {
    if (!text)
        return NULL;
    for (size_t left = strlen(text); left;) {
        size_t good = text_valid_prefix(text, left);
        bytes_append(valid, text, good);
        if (good < left) {
            bytes_append_text(valid, "\xef\xbf\xbd");
            good++;
        }
        text += good;
        left -= good;
    }
    return bytes_text(valid);
}

uint64_t frame_put_about(struct bytes *out, const struct log_about *about) {
    struct bytes label = {0};
    struct bytes scenario = {0};
    struct bytes payload = {0};
    struct log_about valid = *about;
    valid.label = as_utf8(&label, about->label);
    valid.scenario = as_utf8(&scenario, about->scenario);
    bytes_append_text(&payload, signature);
    codec_put(&payload, &type_log_about, &valid);
    payload.failed |= label.failed || scenario.failed;
    bytes_release(&label);
    bytes_release(&scenario);
    return put_frame(out, FRAME_ABOUT, 0, &payload);
}

void frame_put_seal(struct bytes *out, uint64_t seed, struct span sealed) {
    put_number(out, FRAME_SEAL, FRAME_WORD_SIZE);
    put_number(out, FRAME_CHECK_SIZE, FRAME_WORD_SIZE);
    put_number(out, hash_bytes(seed, sealed.data, sealed.size), FRAME_CHECK_SIZE);
}

void frame_put_index(struct bytes *out, uint64_t seed, const struct frame_index *index) {
    struct bytes payload = {0};
    codec_put(&payload, &type_frame_index, index);
    put_number(&payload, FRAME_HEAD_SIZE + payload.size + FRAME_INDEX_TAIL_SIZE, FRAME_WORD_SIZE);
    put_frame(out, FRAME_INDEX, seed, &payload);
}

/* A piece's numbers, in the order in which they are stored. */
static const size_t piece_numbers[] = {
    offsetof(struct frame_piece, offset),     offsetof(struct frame_piece, start),
    offsetof(struct frame_piece, previous),   offsetof(struct frame_piece, ticks),
    offsetof(struct frame_piece, cut_offset), offsetof(struct frame_piece, cut_skip),
    offsetof(struct frame_piece, state_size),
};

void frame_put_piece(struct bytes *out, uint64_t key, const struct frame_piece *piece) {
    struct bytes payload = {0};
    for (size_t i = 0; i < COUNT_OF(piece_numbers); i++) {
        uint64_t number = 0;
        memcpy(&number, (const char *)piece + piece_numbers[i], sizeof number);
        put_number(&payload, number, FRAME_NUMBER_SIZE);
    }
    bytes_append(&payload, piece->compressed.data, piece->compressed.size);
    put_frame(out, FRAME_CHECKPOINT, key + piece->offset, &payload);
}

bool frame_begins_piece(const uint8_t *lead, uint64_t offset) {
    return frame_number(lead, FRAME_WORD_SIZE) == FRAME_CHECKPOINT &&
           frame_number(lead + FRAME_HEAD_SIZE, FRAME_NUMBER_SIZE) == offset;
}

bool frame_get_piece(struct span frame, uint64_t key, uint64_t offset, struct frame_piece *piece) {
    size_t before = FRAME_HEAD_SIZE + COUNT_OF(piece_numbers) * FRAME_NUMBER_SIZE;
    if (frame.size < before + FRAME_CHECK_SIZE || !frame_begins_piece(frame.data, offset) ||
        !frame_is_intact(frame, key + offset))
        return false;
    *piece = (struct frame_piece){
        .compressed = {frame.data + before, frame.size - before - FRAME_CHECK_SIZE}};
    for (size_t i = 0; i < COUNT_OF(piece_numbers); i++) {
        uint64_t number =
            frame_number(frame.data + FRAME_HEAD_SIZE + i * FRAME_NUMBER_SIZE, FRAME_NUMBER_SIZE);
        memcpy((char *)piece + piece_numbers[i], &number, sizeof number);
    }
    return piece->start <= offset && piece->previous < piece->start &&
           piece->cut_offset <= piece->start && piece->cut_skip <= LOG_FRAME_CONTENT_LIMIT &&
           piece->ticks <= INT64_MAX && piece->state_size <= LOG_CHECKPOINT_LIMIT;
}

bool frame_has_signature(struct span frame) {
    return frame.size >= FRAME_HEAD_SIZE + SIGNATURE_SIZE &&
           memcmp(frame.data + FRAME_HEAD_SIZE, signature, SIGNATURE_SIZE) == 0;
}

static uint64_t check_of(struct span frame) {
    return frame_number(frame.data + frame.size - FRAME_CHECK_SIZE, FRAME_CHECK_SIZE);
}

bool frame_is_intact(struct span frame, uint64_t seed) {
    return frame.size >= FRAME_HEAD_SIZE + FRAME_CHECK_SIZE &&
           check_of(frame) == hash_bytes(seed, frame.data, frame.size - FRAME_CHECK_SIZE);
}

bool frame_seal_holds(const uint8_t *seal, uint64_t seed, struct span sealed) {
    return frame_number(seal + FRAME_WORD_SIZE, FRAME_WORD_SIZE) == FRAME_CHECK_SIZE &&
           check_of((struct span){seal, FRAME_SEAL_SIZE}) ==
               hash_bytes(seed, sealed.data, sealed.size);
}

/* Decodes what lies between the first `before` bytes and the last `after`. */
static enum status get_payload(struct span frame, uint64_t seed, size_t before, size_t after,
                               const struct type *type, struct arena *arena, void *value,
                               struct error *error) {
    if (frame.size < before + after || !frame_is_intact(frame, seed))
        return error_set(error, STATUS_DAMAGED, "a checksum is wrong");
    struct span payload = {frame.data + before, frame.size - before - after};
    return codec_get(payload, type, arena, value, error);
}

enum status frame_get_about(struct span frame, struct arena *arena, struct log_about *about,
                            uint64_t *key, struct error *error) {
    if (get_payload(frame, 0, FRAME_HEAD_SIZE + SIGNATURE_SIZE, FRAME_CHECK_SIZE, &type_log_about,
                    arena, about, error))
        return error->status;
    *key = check_of(frame);
    return STATUS_OK;
}

enum status frame_get_index(struct span frame, uint64_t seed, struct arena *arena,
                            struct frame_index *index, struct error *error) {
    return get_payload(frame, seed, FRAME_HEAD_SIZE, FRAME_INDEX_TAIL_SIZE, &type_frame_index,
                       arena, index, error);
}
