/* The log writer: it compresses records into sealed zstd frames. */
#include "log/frame.h"

#include <stdlib.h>
#include <zstd.h>

/* A frame is closed once it is 1/FRAME_SHARE of all that has been written. So a crash loses the
 * same small share of a short log as of a long one, and a long log still compresses well. */
enum { LEAST_FRAME = 512, MOST_FRAME = 768 << 10, FRAME_SHARE = 8 };
_Static_assert((int)MOST_FRAME <= (int)LOG_FRAME_CONTENT_LIMIT, "the open frame must fit in one");

/* Records are mostly short repeats. With matches this short, a crowd's log is at most about 5%
 * larger than at level 6, and takes a third of the time. */
enum { COMPRESSION_LEVEL = 3, SHORTEST_MATCH = 4 };

struct log_writer {
    struct log_sink sink;
    ZSTD_CCtx *zstd;
    uint64_t key, offset;
    uint64_t appended;
    struct bytes open;                  /* the content of the open frame */
    struct bytes compressed;            /* of one frame */
    struct bytes out;                   /* what the sink is given next */
    struct bytes keyframes;             /* an array of struct frame_keyframe */
    struct frame_piece next_checkpoint; /* what is known of it so far: its cut, and `previous` */
};

static enum status emit(struct log_writer *writer, bool level, struct error *error) {
    if (writer->out.failed)
        return error_no_memory(error);
    struct log_frame frame = {bytes_span(&writer->out), level};
    writer->offset += writer->out.size;
    writer->out.size = 0;
    return writer->sink.write(writer->sink.context, &frame, error);
}

/* The result lasts until the next call. It is empty if there is no memory. */
static struct span compress(struct log_writer *writer, struct span content) {
    size_t room = ZSTD_compressBound(content.size);
    uint8_t *data = bytes_reserve(&writer->compressed, room);
    size_t size = data ? ZSTD_compress2(writer->zstd, data, room, content.data, content.size) : 0;
    return (struct span){data, ZSTD_isError(size) ? 0 : size};
}

static enum status write_frame(struct log_writer *writer, struct span content, bool level,
                               struct error *error) {
    struct span frame = compress(writer, content);
    if (!frame.size)
        return error_no_memory(error);
    frame_put_seal(&writer->out, writer->key + writer->offset, frame);
    /* A seal is the session's own, but the level's bytes are the same in every session. */
    if (level && emit(writer, false, error))
        return error->status;
    bytes_append(&writer->out, frame.data, frame.size);
    return emit(writer, level, error);
}

static enum status write_frames(struct log_writer *writer, struct span content, bool level,
                                struct error *error) {
    for (size_t done = 0; done < content.size; done += LOG_FRAME_CONTENT_LIMIT) {
        size_t left = content.size - done;
        struct span piece = {content.data + done,
                             left < LOG_FRAME_CONTENT_LIMIT ? left : LOG_FRAME_CONTENT_LIMIT};
        if (write_frame(writer, piece, level, error))
            return error->status;
    }
    return STATUS_OK;
}

static enum status begin(struct log_writer *writer, const struct log_about *about,
                         struct span preamble, struct error *error) {
    if (preamble.size > LOG_PREAMBLE_LIMIT)
        return error_set(error, STATUS_BAD_INPUT,
                         "the scenario and its level take over %d MiB, too much to record",
                         LOG_PREAMBLE_LIMIT >> 20);
    writer->zstd = ZSTD_createCCtx();
    if (!writer->zstd ||
        ZSTD_isError(ZSTD_CCtx_setParameter(writer->zstd, ZSTD_c_checksumFlag, 1)) ||
        ZSTD_isError(ZSTD_CCtx_setParameter(writer->zstd, ZSTD_c_minMatch, SHORTEST_MATCH)) ||
        ZSTD_isError(
            ZSTD_CCtx_setParameter(writer->zstd, ZSTD_c_compressionLevel, COMPRESSION_LEVEL)))
        return error_no_memory(error);
    struct span rest = preamble;
    struct record level = {0};
    while (rest.size)
        ENSURE(record_take(&rest, &level) == CODEC_OK);
    ENSURE(level.kind == RECORD_LEVEL);
    preamble.size -= level.whole.size;
    writer->key = frame_put_about(&writer->out, about);
    if (emit(writer, false, error) || write_frames(writer, preamble, false, error))
        return error->status;
    return write_frames(writer, level.whole, true, error);
}

enum status log_writer_create(const struct log_about *about, struct span preamble,
                              struct log_sink sink, struct log_writer **writer,
                              struct error *error) {
    *writer = calloc(1, sizeof **writer);
    if (!*writer)
        return error_no_memory(error);
    (*writer)->sink = sink;
    enum status status = begin(*writer, about, preamble, error);
    if (status) {
        log_writer_destroy(*writer);
        *writer = NULL;
    }
    return status;
}

enum status log_writer_flush(struct log_writer *writer, struct error *error) {
    if (writer->open.failed)
        return error_no_memory(error);
    struct span content = bytes_span(&writer->open);
    writer->open.size = 0;
    return write_frames(writer, content, false, error);
}

static enum status begin_keyframe(struct log_writer *writer, const struct record *record,
                                  struct error *error) {
    struct keyframe keyframe;
    /* A keyframe record is all numbers, so it needs no arena. */
    if (record_get(record, NULL, &keyframe, error) || log_writer_flush(writer, error))
        return error->status;
    struct frame_keyframe entry = {keyframe.tick, (int64_t)writer->offset};
    bytes_append(&writer->keyframes, &entry, sizeof entry);
    return STATUS_OK;
}

static bool is_full(const struct log_writer *writer, size_t more) {
    size_t size = writer->open.size + more;
    return size >= MOST_FRAME ||
           (size >= LEAST_FRAME && size >= (writer->appended + more) / FRAME_SHARE);
}

/* Returns how many bytes to take: up to the first tick mark that fills the frame, or else all. */
static size_t size_to_take(const struct log_writer *writer, struct span records) {
    if (!is_full(writer, records.size))
        return records.size;
    struct span rest = records;
    for (struct record record; !record_take(&rest, &record);)
        if (record.kind == RECORD_TICK && is_full(writer, records.size - rest.size))
            return records.size - rest.size;
    return records.size;
}

/* Writes records that fill the open frame. Copies only enough to complete that frame, since one
 * tick of a large crowd is many frames. */
static enum status flush_with(struct log_writer *writer, struct span records, struct error *error) {
    size_t room = LOG_FRAME_CONTENT_LIMIT - writer->open.size;
    size_t size = records.size < room ? records.size : room;
    bytes_append(&writer->open, records.data, size);
    if (log_writer_flush(writer, error))
        return error->status;
    return write_frames(writer, (struct span){records.data + size, records.size - size}, false,
                        error);
}

enum status log_writer_append(struct log_writer *writer, struct span records, struct error *error) {
    struct span rest = records;
    struct record first;
    if (!record_take(&rest, &first) && first.kind == RECORD_KEYFRAME &&
        begin_keyframe(writer, &first, error))
        return error->status;
    while (records.size) {
        struct span taken = {records.data, size_to_take(writer, records)};
        records = (struct span){records.data + taken.size, records.size - taken.size};
        if (!is_full(writer, taken.size))
            bytes_append(&writer->open, taken.data, taken.size);
        else if (flush_with(writer, taken, error))
            return error->status;
        writer->appended += taken.size;
    }
    return writer->open.failed ? error_no_memory(error) : STATUS_OK;
}

enum status log_writer_cut(struct log_writer *writer, int64_t ticks, struct error *error) {
    ENSURE(ticks >= 0);
    writer->next_checkpoint.ticks = (uint64_t)ticks;
    writer->next_checkpoint.cut_offset = writer->offset;
    writer->next_checkpoint.cut_skip = writer->open.size;
    return writer->open.failed ? error_no_memory(error) : STATUS_OK;
}

enum status log_writer_checkpoint(struct log_writer *writer, int64_t ticks, struct span state,
                                  struct error *error) {
    struct frame_piece piece = writer->next_checkpoint;
    if (ticks < 1 || (uint64_t)ticks != piece.ticks || !state.size ||
        state.size > LOG_CHECKPOINT_LIMIT)
        return STATUS_OK;
    if (log_writer_flush(writer, error))
        return error->status;
    piece.start = writer->offset;
    piece.state_size = state.size;
    while (state.size) {
        size_t size = state.size < LOG_FRAME_CONTENT_LIMIT ? state.size : LOG_FRAME_CONTENT_LIMIT;
        piece.offset = writer->offset;
        piece.compressed = compress(writer, (struct span){state.data, size});
        if (!piece.compressed.size)
            return error_no_memory(error);
        frame_put_piece(&writer->out, writer->key, &piece);
        if (emit(writer, false, error))
            return error->status;
        state = (struct span){state.data + size, state.size - size};
    }
    writer->next_checkpoint.previous = piece.offset;
    return STATUS_OK;
}

enum status log_writer_finish(struct log_writer *writer, const struct end *end,
                              struct error *error) {
    /* The end has a frame to itself, so that a log which lacks only its last bytes has every tick.
     */
    if (log_writer_flush(writer, error))
        return error->status;
    record_put(&writer->open, RECORD_END, end);
    struct frame_index index = {
        .keyframes = {(const void *)writer->keyframes.data,
                      writer->keyframes.size / sizeof(struct frame_keyframe)},
        .end = bytes_span(&writer->open),
    };
    if (writer->open.failed || writer->keyframes.failed)
        return error_no_memory(error);
    if (write_frames(writer, index.end, false, error))
        return error->status;
    frame_put_index(&writer->out, writer->key + writer->offset, &index);
    writer->open.size = 0;
    return emit(writer, false, error);
}

void log_writer_destroy(struct log_writer *writer) {
    if (!writer)
        return;
    ZSTD_freeCCtx(writer->zstd);
    bytes_release(&writer->open);
    bytes_release(&writer->compressed);
    bytes_release(&writer->out);
    bytes_release(&writer->keyframes);
    free(writer);
}
