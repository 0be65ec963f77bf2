/* Reading a log from a source that can seek: batches, keyframes, checkpoints and the log's extent.
 */
#include "log/checkpoint.h"
#include "log/decoder.h"
#include "log/frame.h"

#include <stdlib.h>

enum { READ_SIZE = 64 << 10, FIRST_CHECKPOINT_FORMAT = 2 };

/* One pass through the source. */
struct log_cursor {
    const struct log_source *source;
    struct log_decoder *decoder;
    uint64_t offset;
    bool finished;
    const struct end *end;    /* once it has been read */
    struct error late_damage; /* after the end record */
    uint8_t buffer[READ_SIZE];
};

struct log_reader {
    struct log_source source;
    struct log_cursor cursor;
    struct log_place first, sought;

    /* What has been learnt from the index or from a scan. */
    bool extent_known;
    bool index_unfit; /* reading has met damage, so the index cannot be trusted */
    bool scanned;
    struct bytes keyframes; /* an array of struct log_place */
    struct log_extent extent;
    struct end end;
    struct error damage;
    struct pool pool;
    struct arena arena;
};

static enum status feed(struct log_cursor *cursor, struct error *error) {
    const struct log_source *source = cursor->source;
    uint64_t left = source->size > cursor->offset ? source->size - cursor->offset : 0;
    size_t got = 0;
    if (left && source->read(source->context, cursor->offset, cursor->buffer,
                             left < READ_SIZE ? (size_t)left : READ_SIZE, &got, error))
        return error->status;
    cursor->offset += got;
    cursor->finished = !got;
    return got ? log_decoder_feed(cursor->decoder, (struct span){cursor->buffer, got}, error)
               : log_decoder_finish(cursor->decoder, error);
}

static enum status cursor_open(struct log_cursor *cursor, const struct log_source *source,
                               struct error *error) {
    cursor->source = source;
    enum status status = log_decoder_create(source->name, &cursor->decoder, error);
    if (!status)
        log_decoder_pass_bad_checkpoints(cursor->decoder);
    while (!status && !log_decoder_preamble(cursor->decoder))
        status = feed(cursor, error);
    return status;
}

/* Reads on from the end record to the end of the source. */
static enum status cursor_drain(struct log_cursor *cursor, struct error *error) {
    struct log_batch none;
    struct error failure;
    bool ready = false;
    enum status status = STATUS_OK;
    while (!(status = log_decoder_next(cursor->decoder, &none, &ready, &failure)) &&
           !cursor->finished && !(status = feed(cursor, &failure)))
        continue;
    if (status)
        *(status == STATUS_DAMAGED ? &cursor->late_damage : error) = failure;
    return status == STATUS_DAMAGED ? STATUS_OK : status;
}

static enum status cursor_next(struct log_cursor *cursor, struct log_batch *batch,
                               struct error *error) {
    if (cursor->end) {
        *batch = (struct log_batch){.end = cursor->end};
        return STATUS_OK;
    }
    for (bool ready = false;;) {
        if (log_decoder_next(cursor->decoder, batch, &ready, error))
            return error->status;
        if (ready)
            break;
        if (feed(cursor, error))
            return error->status;
    }
    cursor->end = batch->end;
    return batch->end ? cursor_drain(cursor, error) : STATUS_OK;
}

enum status log_reader_create(struct log_source source, struct log_reader **reader,
                              struct error *error) {
    struct log_reader *made = calloc(1, sizeof *made);
    *reader = NULL;
    if (!made) {
        if (source.close)
            source.close(source.context);
        return error_no_memory(error);
    }
    made->source = source;
    made->arena.pool = &made->pool;
    if (cursor_open(&made->cursor, &made->source, error)) {
        log_reader_destroy(made);
        return error->status;
    }
    made->first = *log_decoder_place(made->cursor.decoder);
    *reader = made;
    return STATUS_OK;
}

void log_reader_destroy(struct log_reader *reader) {
    if (!reader)
        return;
    log_decoder_destroy(reader->cursor.decoder);
    if (reader->source.close)
        reader->source.close(reader->source.context);
    bytes_release(&reader->keyframes);
    pool_release(&reader->pool);
    free(reader);
}

const struct log_preamble *log_reader_preamble(const struct log_reader *reader) {
    return log_decoder_preamble(reader->cursor.decoder);
}

const char *log_reader_name(const struct log_reader *reader) {
    return reader->source.name;
}

enum status log_reader_next(struct log_reader *reader, struct log_batch *batch,
                            struct error *error) {
    enum status status = cursor_next(&reader->cursor, batch, error);
    if (status == STATUS_DAMAGED && !reader->scanned) {
        reader->index_unfit = true;
        reader->extent_known = false;
    }
    return status;
}

enum status log_reader_late_damage(const struct log_reader *reader, struct error *error) {
    if (reader->cursor.late_damage.status)
        *error = reader->cursor.late_damage;
    return reader->cursor.late_damage.status;
}

static bool keep_end(struct log_reader *reader, const struct record *record) {
    struct error ignored;
    if (record->kind != RECORD_END || record_get(record, &reader->arena, &reader->end, &ignored))
        return false;
    reader->extent = (struct log_extent){reader->end.ticks, &reader->end};
    return true;
}

/* Returns the source's last `size` bytes, or an empty span on failure. */
static struct span read_tail(const struct log_source *source, uint64_t size, struct bytes *buffer) {
    struct error ignored;
    size_t got = 0;
    uint8_t *data = size <= source->size && size <= LOG_INDEX_LIMIT
                        ? bytes_reserve(buffer, (size_t)size)
                        : NULL;
    if (!data ||
        source->read(source->context, source->size - size, data, (size_t)size, &got, &ignored) ||
        got != size)
        return (struct span){0};
    return (struct span){data, got};
}

static bool keep_index(struct log_reader *reader, struct frame_index index) {
    const struct header *header = &log_reader_preamble(reader)->header;
    struct record end;
    if (record_take(&index.end, &end) || !keep_end(reader, &end) ||
        reader->end.ticks < header->first_tick ||
        reader->end.ticks > header->tick_rate * LOG_SECONDS_LIMIT)
        return false;
    struct log_place last = reader->first;
    for (size_t i = 0; i < index.keyframes.count; i++) {
        const struct frame_keyframe *keyframe = &index.keyframes.items[i];
        struct log_place place = {(uint64_t)keyframe->offset, 0, keyframe->tick};
        if (place.tick <= last.tick || place.tick < header->first_tick - 1 ||
            place.offset < last.offset || place.offset >= reader->source.size)
            return false;
        bytes_append(&reader->keyframes, &place, sizeof place);
        last = place;
    }
    return true;
}

/* Returns false on any failure. The scan that follows will report it. */
static bool read_index(struct log_reader *reader) {
    const struct log_source *source = &reader->source;
    struct bytes buffer = {0};
    struct frame_index index;
    struct error ignored;
    uint64_t key = 0;
    if (reader->index_unfit || !log_decoder_key(reader->cursor.decoder, &key))
        return false;
    struct span frame = read_tail(source, FRAME_INDEX_TAIL_SIZE, &buffer);
    if (frame.size)
        frame = read_tail(source, frame_number(frame.data, FRAME_WORD_SIZE), &buffer);
    uint64_t seed = key + source->size - frame.size;
    bool good = !frame_get_index(frame, seed, &reader->arena, &index, &ignored) &&
                keep_index(reader, index);
    bytes_release(&buffer);
    return good;
}

/* Reads the whole log with a cursor of its own, so that the reader keeps its position. */
static enum status scan(struct log_reader *reader, struct error *error) {
    struct log_cursor *cursor = calloc(1, sizeof *cursor);
    if (!cursor)
        return error_no_memory(error);
    reader->keyframes.size = 0;
    reader->extent = (struct log_extent){0};
    struct log_batch batch = {0};
    enum status status = cursor_open(cursor, &reader->source, error);
    while (!status && !(status = cursor_next(cursor, &batch, error)) && !batch.end) {
        const struct log_place *place = log_decoder_place(cursor->decoder);
        if (place)
            bytes_append(&reader->keyframes, place, sizeof *place);
        reader->extent.ticks = batch.mark.tick + 1;
    }
    size_t count = batch.records.count;
    if (!status && !(count && keep_end(reader, &batch.records.items[count - 1])))
        status = error_no_memory(error);
    if (!status && cursor->late_damage.status) {
        *error = reader->cursor.late_damage = cursor->late_damage;
        status = error->status;
    }
    log_decoder_destroy(cursor->decoder);
    free(cursor);
    reader->scanned = !status || status == STATUS_DAMAGED;
    if (status == STATUS_DAMAGED)
        reader->damage = *error;
    return reader->scanned ? STATUS_OK : status;
}

static enum status learn_extent(struct log_reader *reader, struct error *error) {
    struct error failure;
    if (!reader->extent_known && !read_index(reader) && scan(reader, &failure)) {
        *error = failure;
        return error->status;
    }
    reader->extent_known = true;
    return reader->keyframes.failed ? error_no_memory(error) : STATUS_OK;
}

enum status log_reader_extent(struct log_reader *reader, struct log_extent *extent,
                              struct error *error) {
    enum status status = learn_extent(reader, error);
    *extent = reader->extent;
    if (status || !reader->damage.status)
        return status;
    *error = reader->damage;
    return error->status;
}

static void move_to(struct log_reader *reader, struct log_place place) {
    log_decoder_resume(reader->cursor.decoder, place);
    reader->sought = place;
    reader->cursor.offset = place.offset;
    reader->cursor.finished = false;
    reader->cursor.end = NULL;
}

enum status log_reader_seek(struct log_reader *reader, int64_t tick, int64_t *keyframe_tick,
                            struct error *error) {
    int64_t first_tick = log_reader_preamble(reader)->header.first_tick;
    if (tick >= first_tick && learn_extent(reader, error))
        return error->status;
    const struct log_place *keyframes = (const void *)reader->keyframes.data;
    size_t count = reader->keyframes.size / sizeof *keyframes;
    struct log_place place = reader->first;
    for (size_t i = 0; i < count && keyframes[i].tick <= tick; i++)
        place = keyframes[i];
    move_to(reader, place);
    *keyframe_tick = place.tick < first_tick ? first_tick - 1 : place.tick;
    return STATUS_OK;
}

enum status log_reader_seek_checkpoint(struct log_reader *reader, int64_t most_ticks,
                                       int64_t *ticks, struct bytes *state, struct error *error) {
    const struct header *header = &log_reader_preamble(reader)->header;
    int64_t longest = header->tick_rate * LOG_SECONDS_LIMIT;
    struct checkpoint_search search = {
        .source = &reader->source,
        .first_offset = reader->first.offset,
        .least_ticks = header->first_tick ? header->first_tick : 1,
        .most_ticks = most_ticks < longest ? most_ticks : longest,
    };
    struct log_place cut = {0};
    *ticks = 0;
    if (header->format >= FIRST_CHECKPOINT_FORMAT &&
        log_decoder_key(reader->cursor.decoder, &search.key) &&
        checkpoint_find(search, &cut, state, error))
        return error->status;
    move_to(reader, cut.tick ? cut : reader->first);
    *ticks = cut.tick;
    return STATUS_OK;
}

struct log_place log_reader_sought_place(const struct log_reader *reader) {
    return reader->sought;
}

enum status log_reader_rewind(struct log_reader *reader, struct error *error) {
    int64_t keyframe_tick = 0;
    return log_reader_seek(reader, -1, &keyframe_tick, error);
}
