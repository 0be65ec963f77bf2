/* Finding, checking and decompressing a log's zstd frames. */
#include "log/decoder_parts.h"

#include "base/hash.h"

#include <string.h>
#include <zstd_errors.h>

enum {
    WINDOW_LOG_LIMIT = 27, /* the most that the zstd tool uses unless it is told to */
    PLAIN_FRAME_LIMIT = 256 << 20,
    PLAIN_CONTENT_LIMIT = 2000 << 20,
    /* One more than a sealed frame holds, so that its end is always reached in one pull. */
    PULL_SIZE = LOG_FRAME_CONTENT_LIMIT + 1,
    SIGNED_SIZE = 16, /* enough of a file to hold the about frame's signature */
};

static struct span unused(const struct unpack *unpack) {
    size_t size = unpack->fed.size - unpack->used;
    return (struct span){size ? unpack->fed.data + unpack->used : NULL, size};
}

static void use(struct unpack *unpack, size_t size) {
    unpack->used += size;
    unpack->offset += size;
}

void unpack_feed(struct unpack *unpack, struct span bytes) {
    struct span rest = unused(unpack);
    if (unpack->used >= rest.size) {
        if (rest.size)
            memmove(unpack->fed.data, rest.data, rest.size);
        unpack->fed.size = rest.size;
        unpack->used = 0;
    }
    bytes_append(&unpack->fed, bytes.data, bytes.size);
}

static enum status damaged(struct error *error, const char *cause) {
    return error_set(error, STATUS_DAMAGED, "%s", cause);
}

static enum status wait_for_more(const struct unpack *unpack, struct error *error) {
    return unpack->finished ? damaged(error, "it is cut short") : STATUS_OK;
}

static enum status zstd_failure(size_t code, struct error *error) {
    if (ZSTD_getErrorCode(code) == ZSTD_error_memory_allocation)
        return error_no_memory(error);
    return error_set(error, STATUS_DAMAGED, "a frame is corrupt (%s)", ZSTD_getErrorName(code));
}

static bool begins_like(struct span bytes, uint32_t magic) {
    size_t size = bytes.size < FRAME_WORD_SIZE ? bytes.size : FRAME_WORD_SIZE;
    return frame_number(bytes.data, size) == (magic & ((UINT64_C(1) << 8 * size) - 1));
}

static bool is_skippable(struct span bytes) {
    return bytes.size >= FRAME_WORD_SIZE &&
           (frame_number(bytes.data, FRAME_WORD_SIZE) & ZSTD_MAGIC_SKIPPABLE_MASK) ==
               ZSTD_MAGIC_SKIPPABLE_START;
}

/* Finds the frame at the start of `in`, skippable or not. `frame` is empty if more must be fed. */
static enum status find_frame(const struct unpack *unpack, struct span in, size_t limit,
                              struct span *frame, struct error *error) {
    *frame = (struct span){0};
    if (in.size < FRAME_HEAD_SIZE)
        return wait_for_more(unpack, error);
    uint64_t size = 0;
    if (is_skippable(in)) {
        size = FRAME_HEAD_SIZE + frame_number(in.data + FRAME_WORD_SIZE, FRAME_WORD_SIZE);
    } else if (begins_like(in, ZSTD_MAGICNUMBER)) {
        size_t found = ZSTD_findFrameCompressedSize(in.data, in.size);
        if (ZSTD_isError(found) && ZSTD_getErrorCode(found) != ZSTD_error_srcSize_wrong)
            return zstd_failure(found, error);
        size = ZSTD_isError(found) ? (uint64_t)in.size + 1 : found;
    } else {
        return damaged(error, "no frame begins there");
    }
    if (size > limit)
        return error_set(error, STATUS_DAMAGED, "a frame is over %zu MiB", limit >> 20);
    if (size > in.size)
        return wait_for_more(unpack, error);
    *frame = (struct span){in.data, (size_t)size};
    return STATUS_OK;
}

static enum status open_log(struct unpack *unpack, struct span in, struct error *error) {
    if (in.size < SIGNED_SIZE && !unpack->finished)
        return STATUS_OK;
    if (!begins_like(in, FRAME_ABOUT) && !frame_has_signature(in)) {
        if (!begins_like(in, ZSTD_MAGICNUMBER) && !is_skippable(in))
            return error_set(error, STATUS_BAD_INPUT, "it is not in zstd's format");
        unpack->packing = UNPACK_PLAIN;
        return STATUS_OK;
    }
    struct span frame;
    if (find_frame(unpack, in, LOG_FRAME_LIMIT, &frame, error))
        return error->status;
    if (!frame.size)
        return STATUS_OK;
    if (frame_get_about(frame, unpack->arena, &unpack->about, &unpack->key, error))
        return error->status;
    if (!unpack->about.uid)
        return damaged(error, "it has no uid");
    unpack->packing = UNPACK_SEALED;
    use(unpack, frame.size);
    return STATUS_OK;
}

static enum status begin_frame(struct unpack *unpack, size_t size, struct error *error) {
    if (!unpack->zstd)
        unpack->zstd = ZSTD_createDCtx();
    if (!unpack->zstd)
        return error_no_memory(error);
    ZSTD_DCtx_reset(unpack->zstd, ZSTD_reset_session_only);
    ZSTD_DCtx_setParameter(unpack->zstd, ZSTD_d_windowLogMax, WINDOW_LOG_LIMIT);
    unpack->in_frame = true;
    unpack->frame_left = size;
    unpack->frame_content = 0;
    unsigned long long declared = ZSTD_getFrameContentSize(unused(unpack).data, size);
    unpack->room = declared < PULL_SIZE ? (size_t)declared + 1 : PULL_SIZE;
    return STATUS_OK;
}

/* Decompresses into the room at the end of `content`, and leaves its size alone. */
static enum status inflate(struct unpack *unpack, struct bytes *content, size_t *size,
                           struct error *error) {
    ZSTD_outBuffer out = {bytes_reserve(content, unpack->room), unpack->room, 0};
    ZSTD_inBuffer in = {unused(unpack).data, unpack->frame_left, 0};
    if (!out.dst)
        return error_no_memory(error);
    size_t result = ZSTD_decompressStream(unpack->zstd, &out, &in);
    if (ZSTD_isError(result))
        return zstd_failure(result, error);
    use(unpack, in.pos);
    unpack->frame_left -= in.pos;
    unpack->frame_content += out.pos;
    unpack->in_frame = result != 0;
    *size = out.pos;
    int limit = unpack->packing == UNPACK_SEALED ? LOG_FRAME_CONTENT_LIMIT : PLAIN_CONTENT_LIMIT;
    if (unpack->frame_content > (uint64_t)limit)
        return error_set(error, STATUS_DAMAGED, "a frame holds over %d MiB", limit >> 20);
    return result && !in.pos && !out.pos ? damaged(error, "a frame has no end") : STATUS_OK;
}

static enum status pass_checkpoint(struct unpack *unpack, struct span in, struct error *error) {
    struct span frame;
    if (find_frame(unpack, in, LOG_FRAME_LIMIT, &frame, error))
        return error->status;
    if (frame.size && !frame_is_intact(frame, unpack->key + unpack->offset)) {
        if (!unpack->lenient)
            return damaged(error, "a checkpoint is corrupt");
        unpack->bad_checkpoint = unpack->offset;
    }
    use(unpack, frame.size);
    return STATUS_OK;
}

static enum status open_sealed(struct unpack *unpack, struct span in, struct error *error) {
    uint64_t seed = unpack->key + unpack->offset;
    struct span frame;
    if (unpack->indexed)
        return damaged(error, "something follows its end");
    if (begins_like(in, FRAME_INDEX)) {
        if (find_frame(unpack, in, LOG_INDEX_LIMIT, &frame, error))
            return error->status;
        if (frame.size && !frame_is_intact(frame, seed))
            return damaged(error, "the index is corrupt, or a frame before it is missing");
        unpack->indexed = frame.size != 0;
        use(unpack, frame.size);
        return STATUS_OK;
    }
    if (begins_like(in, FRAME_CHECKPOINT))
        return pass_checkpoint(unpack, in, error);
    if (!begins_like(in, FRAME_SEAL))
        return damaged(error, "a frame has no seal");
    if (in.size < FRAME_SEAL_SIZE)
        return wait_for_more(unpack, error);
    struct span rest = {in.data + FRAME_SEAL_SIZE, in.size - FRAME_SEAL_SIZE};
    if (find_frame(unpack, rest, LOG_FRAME_LIMIT, &frame, error))
        return error->status;
    if (!frame.size)
        return STATUS_OK;
    if (!frame_seal_holds(in.data, seed, frame))
        return damaged(error, "a frame is corrupt or out of place");
    use(unpack, FRAME_SEAL_SIZE);
    return begin_frame(unpack, frame.size, error);
}

/* A plain frame may hold a whole log, and its checksum comes last. So it is decompressed twice:
 * here to check it, and then a piece at a time. */
static enum status open_plain(struct unpack *unpack, struct span in, struct bytes *scratch,
                              struct error *error) {
    struct span frame;
    if (find_frame(unpack, in, PLAIN_FRAME_LIMIT, &frame, error))
        return error->status;
    if (frame.size && (begins_like(in, FRAME_ABOUT) || begins_like(in, FRAME_SEAL) ||
                       begins_like(in, FRAME_INDEX) || begins_like(in, FRAME_CHECKPOINT)))
        return damaged(error, "its first frame is missing or out of place");
    if (!frame.size || is_skippable(frame)) {
        use(unpack, frame.size);
        return STATUS_OK;
    }
    size_t start = unpack->used;
    size_t size = 0;
    enum status status = begin_frame(unpack, frame.size, error);
    while (!status && unpack->in_frame)
        status = inflate(unpack, scratch, &size, error);
    if (status)
        return status;
    unpack->used = start;
    unpack->offset = unpack->frame_offset;
    unpack->key = hash_bytes(unpack->key, frame.data, frame.size);
    return begin_frame(unpack, frame.size, error);
}

static enum status open_frame(struct unpack *unpack, struct bytes *scratch, struct error *error) {
    struct span in = unused(unpack);
    unpack->frame_offset = unpack->offset;
    if (unpack->packing == UNPACK_UNKNOWN)
        return open_log(unpack, in, error);
    if (!in.size)
        return STATUS_OK;
    return unpack->packing == UNPACK_SEALED ? open_sealed(unpack, in, error)
                                            : open_plain(unpack, in, scratch, error);
}

enum status unpack_pull(struct unpack *unpack, struct bytes *content, struct error *error) {
    if (unpack->fed.failed)
        return error_no_memory(error);
    size_t size = 0;
    while (!size) {
        bool known = unpack->packing != UNPACK_UNKNOWN;
        bool opening = !unpack->in_frame;
        if (opening ? open_frame(unpack, content, error) : inflate(unpack, content, &size, error))
            return error->status;
        if (opening && !unpack->in_frame && unpack->offset == unpack->frame_offset &&
            known == (unpack->packing != UNPACK_UNKNOWN))
            break;
    }
    content->size += size;
    return STATUS_OK;
}

void unpack_resume(struct unpack *unpack, uint64_t offset) {
    unpack->fed.size = unpack->used = 0;
    unpack->offset = unpack->frame_offset = offset;
    unpack->finished = unpack->indexed = unpack->in_frame = false;
}

void unpack_release(struct unpack *unpack) {
    ZSTD_freeDCtx(unpack->zstd);
    bytes_release(&unpack->fed);
}
