/* Parsing a log's decompressed content into its preamble and batches.
 *
 * `content` holds only bytes that have passed their frame's checksum. The batch being collected
 * begins at `start`, and the unparsed bytes at `cursor`. A frame is opened only when the parser
 * needs more, so everything before any damage is returned before the damage is met. */
#include "log/decoder.h"

#include "base/hash.h"
#include "log/decoder_parts.h"
#include "record/reload.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

struct log_decoder {
    struct pool pool;
    struct arena preamble_arena, batch_arena; /* for the preamble, and for one batch */
    const char *name;
    struct unpack unpack;
    struct preamble preamble;
    char uid[2 * HASH_TEXT_SIZE];
    struct error failure;
    struct error frame_failure; /* reported once the content before it has been returned */

    struct bytes content;
    size_t start, cursor;
    uint64_t skip;         /* content to pass over, after a seek */
    struct log_place here; /* of `cursor` */
    struct log_place place;
    bool has_place;

    struct bytes records; /* an array of struct record, whose pointers are set last */
    struct mark mark;
    struct end end;
    int64_t last_tick;
    bool reloading; /* the batch has a reload record */
    enum { GATHERING, MARKED, ENDING, ENDED } stage;
};

enum status log_decoder_create(const char *name, struct log_decoder **decoder,
                               struct error *error) {
    struct pool pool = {0};
    struct log_decoder *made = pool_try_alloc(&pool, sizeof *made + strlen(name) + 1);
    *decoder = made;
    if (!made)
        return error_no_memory(error);
    made->pool = pool;
    made->name = memcpy(made + 1, name, strlen(name) + 1);
    made->preamble_arena.pool = made->batch_arena.pool = &made->pool;
    made->unpack.arena = made->preamble.arena = &made->preamble_arena;
    made->last_tick = -1;
    return STATUS_OK;
}

void log_decoder_destroy(struct log_decoder *decoder) {
    if (!decoder)
        return;
    unpack_release(&decoder->unpack);
    preamble_release(&decoder->preamble);
    bytes_release(&decoder->content);
    bytes_release(&decoder->records);
    struct pool pool = decoder->pool;
    pool_release(&pool);
}

/* Expands an error's cause into a full message, and keeps that as the decoder's failure. */
static enum status fail(struct log_decoder *decoder, struct error *error) {
    const char *name = decoder->name;
    if (error->status == STATUS_BAD_INPUT) {
        error_set(error, STATUS_BAD_INPUT, "%s is not a troupe recording: %s", name,
                  error->message);
    } else if (error->status == STATUS_NEWER) {
        error_set(error, STATUS_NEWER, "%s was made by a newer release: %s; upgrade troupe", name,
                  error->message);
    } else if (error->status == STATUS_DAMAGED) {
        char good[64] = "no tick is good";
        if (decoder->stage == ENDED)
            (void)snprintf(good, sizeof good, "every tick is good");
        else if (decoder->last_tick >= 0)
            (void)snprintf(good, sizeof good, "the last good tick is %" PRId64, decoder->last_tick);
        error_set(error, STATUS_DAMAGED, "%s is truncated or damaged at byte %" PRIu64 ": %s; %s",
                  name, decoder->unpack.frame_offset, error->message, good);
    }
    decoder->failure = *error;
    return error->status;
}

static struct span unparsed(const struct log_decoder *decoder) {
    size_t size = decoder->content.size - decoder->cursor;
    return (struct span){size ? decoder->content.data + decoder->cursor : NULL, size};
}

static void advance(struct log_decoder *decoder, size_t size) {
    decoder->cursor += size;
    decoder->here.skip += size;
}

/* Returns whether any content came. */
static bool pull(struct log_decoder *decoder) {
    struct bytes *content = &decoder->content;
    if (decoder->start) {
        memmove(content->data, content->data + decoder->start, content->size - decoder->start);
        content->size -= decoder->start;
        decoder->cursor -= decoder->start;
        decoder->start = 0;
    }
    size_t before = content->size;
    bool aligned = !decoder->unpack.in_frame && decoder->cursor == before && !decoder->skip;
    if (decoder->frame_failure.status ||
        unpack_pull(&decoder->unpack, content, &decoder->frame_failure) || content->size == before)
        return false;
    if (aligned)
        decoder->here = (struct log_place){.offset = decoder->unpack.frame_offset};
    if (decoder->skip) {
        size_t size = content->size < decoder->skip ? content->size : (size_t)decoder->skip;
        advance(decoder, size);
        decoder->skip -= size;
        decoder->start = decoder->cursor;
    }
    return true;
}

/* Tries to double the unparsed bytes, so that a long record is not parsed again for every frame. */
static bool pull_more(struct log_decoder *decoder) {
    size_t wanted = 2 * unparsed(decoder).size;
    bool any = false;
    while (unparsed(decoder).size <= wanted && pull(decoder))
        any = true;
    return any;
}

/* Handles a lack of content: fails unless more may still be fed. */
static enum status handle_no_content(const struct log_decoder *decoder, struct error *error) {
    if (decoder->frame_failure.status) {
        *error = decoder->frame_failure;
        return error->status;
    }
    if (decoder->unpack.indexed)
        return error_set(error, STATUS_DAMAGED, "it has no end record");
    return decoder->unpack.finished ? error_set(error, STATUS_DAMAGED, "it is cut short")
                                    : STATUS_OK;
}

/* Parses the next record, which is empty if more must be fed. */
static enum status take(struct log_decoder *decoder, size_t limit, struct record *record,
                        struct error *error) {
    for (;;) {
        struct span rest = unparsed(decoder);
        enum codec_result result = record_take(&rest, record);
        if (result == CODEC_MALFORMED)
            return decoder->preamble.size
                       ? error_set(error, STATUS_DAMAGED, "a record is malformed")
                       : error_set(error, STATUS_BAD_INPUT, "it does not begin with a header");
        if ((result ? rest.size : record->whole.size) > limit)
            return error_set(error, STATUS_DAMAGED, "a record is too large");
        if (result == CODEC_OK)
            return STATUS_OK;
        if (!pull_more(decoder))
            return handle_no_content(decoder, error);
    }
}

static void finish_preamble(struct log_decoder *decoder) {
    struct log_preamble *preamble = &decoder->preamble.result;
    struct log_about *about = &preamble->about;
    *about = decoder->unpack.about;
    if (!about->uid) {
        hash_format(decoder->unpack.key, decoder->uid);
        hash_format(hash_number(0, decoder->unpack.key), decoder->uid + HASH_TEXT_SIZE - 1);
        about->uid = decoder->uid;
    }
    about->started_at = about->started_at ? about->started_at : "1970-01-01T00:00:00Z";
    about->scenario = about->scenario ? about->scenario : preamble->sources.items[0].name;
    decoder->place = decoder->here;
    if (!decoder->unpack.in_frame && !unparsed(decoder).size)
        decoder->place = (struct log_place){.offset = decoder->unpack.offset};
    decoder->place.tick = -1;
    decoder->has_place = true;
}

enum status log_decoder_check(const struct log_decoder *decoder, struct error *error) {
    if (decoder->failure.status)
        *error = decoder->failure;
    return decoder->failure.status;
}

static enum status read_preamble(struct log_decoder *decoder, struct error *error) {
    if (log_decoder_check(decoder, error))
        return error->status;
    while (!decoder->preamble.whole) {
        struct record record;
        if (take(decoder, LOG_PREAMBLE_LIMIT - decoder->preamble.size, &record, error))
            return fail(decoder, error);
        if (!record.whole.size)
            break;
        if (preamble_add(&decoder->preamble, &record, error))
            return fail(decoder, error);
        advance(decoder, record.whole.size);
        decoder->start = decoder->cursor;
        if (decoder->preamble.whole)
            finish_preamble(decoder);
    }
    return STATUS_OK;
}

enum status log_decoder_feed(struct log_decoder *decoder, struct span bytes, struct error *error) {
    if (!decoder->failure.status)
        unpack_feed(&decoder->unpack, bytes);
    return read_preamble(decoder, error);
}

enum status log_decoder_finish(struct log_decoder *decoder, struct error *error) {
    decoder->unpack.finished = true;
    return read_preamble(decoder, error);
}

static bool tick_may_follow(const struct log_decoder *decoder, int64_t tick) {
    return tick > decoder->last_tick &&
           tick <= decoder->preamble.result.header.tick_rate * LOG_SECONDS_LIMIT;
}

/* Returns whether the batch being collected must be the snapshot that the log starts from. */
static bool is_in_opening(const struct log_decoder *decoder) {
    return decoder->last_tick < decoder->preamble.result.header.first_tick - 1;
}

/* Call it after inspect. */
static enum status check_opening(const struct log_decoder *decoder, uint64_t kind,
                                 struct error *error) {
    int64_t tick = decoder->preamble.result.header.first_tick - 1;
    enum record_source source = record_source_of(kind);
    bool belongs = kind == RECORD_KEYFRAME || kind == RECORD_SAVED || kind == RECORD_INTERACTION ||
                   kind == RECORD_TICK || source == RECORD_OF_SNAPSHOT;
    if (source == RECORD_OF_LATER_RELEASE ||
        (belongs && decoder->has_place && decoder->place.tick == tick))
        return STATUS_OK;
    return error_set(error, STATUS_DAMAGED, "it does not open with the state at tick %" PRId64,
                     tick);
}

/* Handles keyframes, reloads, tick marks and the end, and checks their order. */
static enum status inspect(struct log_decoder *decoder, const struct record *record,
                           struct error *error) {
    bool in_order = record_source_of(record->kind) != RECORD_OF_PREAMBLE;
    if (record->kind == RECORD_RELOAD) {
        in_order = !decoder->reloading;
        decoder->reloading = true;
    } else if (reload_has_kind(record->kind)) {
        in_order = decoder->reloading;
    } else if (record->kind == RECORD_KEYFRAME) {
        struct keyframe keyframe;
        if (record_get(record, &decoder->batch_arena, &keyframe, error))
            return error->status;
        in_order = !decoder->has_place;
        decoder->place =
            (struct log_place){decoder->here.offset, decoder->here.skip, keyframe.tick};
        decoder->has_place = true;
    } else if (record->kind == RECORD_TICK) {
        if (record_get(record, &decoder->batch_arena, &decoder->mark, error))
            return error->status;
        in_order = tick_may_follow(decoder, decoder->mark.tick) &&
                   (!decoder->has_place || decoder->place.tick == decoder->mark.tick);
        decoder->stage = MARKED;
    } else if (record->kind == RECORD_END) {
        if (record_get(record, &decoder->batch_arena, &decoder->end, error))
            return error->status;
        in_order = tick_may_follow(decoder, decoder->end.ticks) && !decoder->has_place;
        decoder->stage = ENDING;
    }
    return in_order ? STATUS_OK
                    : error_set(error, STATUS_DAMAGED, "a record (%s) is out of order",
                                record_kinds[record->kind].name);
}

static enum status gather(struct log_decoder *decoder, struct error *error) {
    while (decoder->stage == GATHERING) {
        struct record record;
        if (take(decoder, LOG_RECORD_LIMIT, &record, error))
            return error->status;
        if (!record.whole.size)
            break;
        enum record_source source = record_source_of(record.kind);
        if ((source == RECORD_OF_PREAMBLE || source == RECORD_OF_STRUCTURE ||
             source == RECORD_OF_CONTENT) &&
            inspect(decoder, &record, error))
            return error->status;
        if (is_in_opening(decoder) && check_opening(decoder, record.kind, error))
            return error->status;
        advance(decoder, record.whole.size);
        bytes_append(&decoder->records, &record, sizeof record);
        if (decoder->records.size > LOG_BATCH_RECORDS_LIMIT * sizeof record ||
            decoder->cursor - decoder->start > LOG_BATCH_LIMIT)
            return error_set(error, STATUS_DAMAGED, "a tick is too large");
    }
    return decoder->records.failed ? error_no_memory(error) : STATUS_OK;
}

/* After the end record come the index, in a sealed log, and then nothing. `content` must not move,
 * since the last batch may have been given. */
static enum status check_end(struct log_decoder *decoder, struct error *error) {
    struct unpack *unpack = &decoder->unpack;
    struct bytes more = {0};
    if (!decoder->frame_failure.status)
        unpack_pull(unpack, &more, &decoder->frame_failure);
    bool followed = unparsed(decoder).size || more.size;
    bytes_release(&more);
    if (followed)
        return error_set(error, STATUS_DAMAGED, "something follows its end");
    bool whole = (unpack->indexed || unpack->packing == UNPACK_PLAIN) &&
                 unpack->used == unpack->fed.size && !decoder->frame_failure.status;
    if (!whole)
        return handle_no_content(decoder, error);
    if (unpack->bad_checkpoint) {
        unpack->frame_offset = unpack->bad_checkpoint;
        return error_set(error, STATUS_DAMAGED, "a checkpoint is corrupt");
    }
    decoder->stage = ENDED;
    return STATUS_OK;
}

static void make_batch(struct log_decoder *decoder, struct log_batch *batch) {
    struct record *records = (void *)decoder->records.data;
    *batch = (struct log_batch){.records = {records, decoder->records.size / sizeof *records}};
    const uint8_t *data = decoder->content.data + decoder->start;
    for (struct record *record = records; record < records + batch->records.count; record++) {
        record->whole.data = data;
        data += record->whole.size;
        record->body.data = data - record->body.size;
    }
    if (decoder->stage == ENDED) {
        batch->end = &decoder->end;
        return;
    }
    batch->mark = decoder->mark;
    decoder->last_tick = decoder->mark.tick;
    decoder->start = decoder->cursor;
    decoder->records.size = 0;
    decoder->stage = GATHERING;
}

enum status log_decoder_next(struct log_decoder *decoder, struct log_batch *batch, bool *ready,
                             struct error *error) {
    *ready = false;
    *batch = (struct log_batch){0};
    if (read_preamble(decoder, error))
        return error->status;
    if (!decoder->preamble.whole)
        return STATUS_OK;
    bool ended = decoder->stage == ENDED;
    if (!decoder->records.size)
        decoder->has_place = decoder->reloading = false;
    if (gather(decoder, error))
        return fail(decoder, error);
    struct error late;
    if (decoder->stage >= ENDING && check_end(decoder, &late)) {
        decoder->stage = ENDED;
        fail(decoder, &late);
        if (ended || late.status != STATUS_DAMAGED) {
            *error = late;
            return error->status;
        }
    }
    *ready = decoder->stage == MARKED || (decoder->stage == ENDED && !ended);
    if (*ready)
        make_batch(decoder, batch);
    return STATUS_OK;
}

const char *log_decoder_name(const struct log_decoder *decoder) {
    return decoder->name;
}

const struct log_preamble *log_decoder_preamble(const struct log_decoder *decoder) {
    return decoder->preamble.whole ? &decoder->preamble.result : NULL;
}

void log_decoder_pass_bad_checkpoints(struct log_decoder *decoder) {
    decoder->unpack.lenient = true;
}

const struct log_place *log_decoder_place(const struct log_decoder *decoder) {
    return decoder->has_place ? &decoder->place : NULL;
}

void log_decoder_resume(struct log_decoder *decoder, struct log_place place) {
    unpack_resume(&decoder->unpack, place.offset);
    arena_reset(&decoder->batch_arena);
    decoder->failure.status = decoder->frame_failure.status = STATUS_OK;
    decoder->content.size = decoder->records.size = decoder->start = decoder->cursor = 0;
    decoder->skip = place.skip;
    decoder->here = (struct log_place){.offset = place.offset};
    decoder->last_tick = place.tick > 0 ? place.tick - 1 : -1;
    decoder->stage = GATHERING;
}

bool log_decoder_key(const struct log_decoder *decoder, uint64_t *key) {
    *key = decoder->unpack.key;
    return decoder->unpack.packing == UNPACK_SEALED;
}
