/* Recording a session: frames in, and one transaction for each commit.
 *
 * - A commit stores frames together with the rows of every whole tick in them, and the session's
 *   ticks and hash. So whenever the process dies, the three agree.
 * - Only frames that the decoder has verified are stored.
 * - The writer may add to the session only while it `owns` it, that is, holds its session lock.
 *   Until then, as when a log is imported again, it compares its frames with the stored ones. */
#include "store/import.h"

#include "base/hash.h"
#include "log/decoder.h"
#include "store/derive.h"
#include "store/expect.h"
#include "store/session_lock.h"

#include <inttypes.h>
#include <stdlib.h>
#include <zstd.h>

struct pending {
    size_t start, size; /* in `bytes` */
    bool level;
};

struct store_writer {
    struct store *store;
    struct log_decoder *decoder;
    struct deriver deriver; /* has the session's number, from within the first commit */
    struct session_lock lock;
    struct error failure;
    struct bytes bytes, pending; /* since the last commit; an array of struct pending */
    size_t fed;                  /* how many pending frames the decoder has had */
    uint64_t position;           /* in the log, of the next frame to be stored */
    bool owns;
    bool yielded; /* another live writer is ahead, so this one does nothing more */
    bool ended;
    enum import_change change;
    struct import_result committed;
};

enum status store_writer_create(struct store *store, const char *name, struct store_writer **writer,
                                struct error *error) {
    *writer = calloc(1, sizeof **writer);
    if (!*writer)
        return error_no_memory(error);
    (*writer)->store = (*writer)->deriver.stage.store = store;
    enum status status = log_decoder_create(name, &(*writer)->decoder, error);
    if (status) {
        free(*writer);
        *writer = NULL;
    }
    return status;
}

enum status store_writer_append(struct store_writer *writer, const struct log_frame *frame,
                                struct error *error) {
    if (writer->failure.status || !frame->bytes.size)
        return error_copy(error, &writer->failure);
    struct pending pending = {writer->bytes.size, frame->bytes.size, frame->level};
    bytes_append(&writer->bytes, frame->bytes.data, frame->bytes.size);
    bytes_append(&writer->pending, &pending, sizeof pending);
    if (writer->bytes.failed || writer->pending.failed)
        error_no_memory(&writer->failure);
    return error_copy(error, &writer->failure);
}

static size_t pending_count(const struct store_writer *writer) {
    return writer->pending.size / sizeof(struct pending);
}

static struct pending *pending_at(const struct store_writer *writer, size_t index) {
    return (struct pending *)(void *)writer->pending.data + index;
}

static struct log_frame frame_at(const struct store_writer *writer, size_t index) {
    const struct pending *pending = pending_at(writer, index);
    return (struct log_frame){{writer->bytes.data + pending->start, pending->size}, pending->level};
}

static enum status feed(struct store_writer *writer) {
    return log_decoder_feed(writer->decoder, frame_at(writer, writer->fed++).bytes,
                            &writer->failure);
}

/* A file does not say which frames are the level's: they are the last of the preamble. */
static void find_level(struct store_writer *writer, size_t level_size) {
    for (size_t i = writer->fed; i-- > 0;) {
        struct span bytes = frame_at(writer, i).bytes;
        size_t seal = frames_seal_size(bytes);
        if (!seal || seal == bytes.size)
            return;
        pending_at(writer, i)->level = true;
        unsigned long long content = ZSTD_getFrameContentSize(bytes.data + seal, bytes.size - seal);
        if (content > level_size)
            return;
        level_size -= (size_t)content;
    }
}

/* Returns whether the whole preamble has arrived. */
static bool feed_preamble(struct store_writer *writer) {
    while (!log_decoder_preamble(writer->decoder))
        if (writer->fed == pending_count(writer) || feed(writer))
            return false;
    find_level(writer, log_decoder_preamble(writer->decoder)->level.size);
    return true;
}

static void own(struct store_writer *writer) {
    session_lock_take(writer->store, writer->deriver.stage.session, &writer->lock);
    writer->owns = true;
}

static void find_or_add_session(struct store_writer *writer) {
    struct store *store = writer->store;
    const struct log_about *about = &log_decoder_preamble(writer->decoder)->about;
    const struct header *header = &log_decoder_preamble(writer->decoder)->header;
    const struct log_preamble *preamble = log_decoder_preamble(writer->decoder);
    line_index_release(&writer->deriver.lines);
    if (!line_index_build(&writer->deriver.lines, preamble->sources.items, preamble->sources.count))
        store_fail_no_memory(store);
    writer->deriver.tick_rate = header->tick_rate;
    writer->deriver.stage.session =
        STORE_NUMBER(store, "SELECT session FROM sessions WHERE uid = ?", cell_text(about->uid));
    if (writer->deriver.stage.session)
        return;
    char hash[HASH_TEXT_SIZE];
    char seed[sizeof "18446744073709551615"];
    sqlite3_snprintf(sizeof seed, seed, "%llu", (unsigned long long)header->seed);
    STORE_RUN(store,
              "INSERT INTO sessions (uid, label, scenario, content_hash, seed, version, "
              "started_at, tick_rate, realtime, parent, fork_tick) "
              "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
              cell_text(about->uid), cell_text(about->label), cell_text(about->scenario),
              cell_text(hash_format(header->content_hash, hash)),
              header->seed > INT64_MAX ? cell_text(seed) : cell_integer((int64_t)header->seed),
              cell_text(header->version), cell_text(about->started_at),
              cell_integer(header->tick_rate), cell_integer(header->realtime),
              cell_text(header->parent),
              header->parent ? cell_integer(header->fork_tick) : cell_null());
    writer->deriver.stage.session = sqlite3_last_insert_rowid(store->db);
    writer->change = IMPORT_ADDED;
    own(writer);
}

static void put_end(struct store_writer *writer, const struct end *end) {
    struct sql_value tick = cell_null();
    if (end->failed_in == FAILED_IN_TICK || end->failed_in == FAILED_IN_STEP)
        tick = cell_integer(end_is_early(end) ? end->ticks : end->failed_tick);
    STORE_RUN(
        writer->store,
        "UPDATE sessions SET status = iif(?2 IS NULL, 'complete', 'failed'), error = ?2, "
        "error_tick = ?3, error_file = ?4, error_line = ?5, traceback = ?6 WHERE session = ?1",
        cell_integer(writer->deriver.stage.session), cell_text(end->error), tick,
        cell_text(end->file), cell_id(end->line), cell_text(end->traceback));
}

/* A log that has lost only its index stays `interrupted`, so that a whole copy can extend it. Its
 * end record still counts the quiet ticks after the last mark. */
static bool next_batch(struct store_writer *writer, struct log_batch *batch) {
    bool ready = false;
    if (log_decoder_next(writer->decoder, batch, &ready, &writer->failure) || !ready)
        return false;
    if (!batch->end || !log_decoder_check(writer->decoder, &writer->failure))
        return true;
    writer->deriver.ticks = batch->end->ticks;
    writer->deriver.hash = batch->end->hash;
    return false;
}

/* Derives every batch that the frames so far complete. Returns whether there was any. */
static bool drain(struct store_writer *writer, bool write) {
    struct log_batch batch;
    bool any = false;
    while (!writer->store->failure.status && next_batch(writer, &batch) &&
           !derive_batch(&writer->deriver, &batch, write, &writer->failure)) {
        any = true;
        if (batch.end && write)
            put_end(writer, batch.end);
        writer->ended |= batch.end != NULL;
    }
    return any;
}

static void take_over(struct store_writer *writer) {
    struct store *store = writer->store;
    int64_t session = writer->deriver.stage.session;
    writer->yielded = store_is_running(store, session) ||
                      !STORE_RUN(store,
                                 "UPDATE sessions SET status = 'running' "
                                 "WHERE session = ? AND status IN ('running', 'interrupted')",
                                 cell_integer(session));
    if (!writer->yielded)
        own(writer);
}

static void take_frame(struct store_writer *writer, size_t index) {
    struct store *store = writer->store;
    int64_t session = writer->deriver.stage.session;
    struct log_frame frame = frame_at(writer, index);
    bool known = !writer->owns && writer->position < frames_stored_size(store, session);
    if (!writer->owns && !known)
        take_over(writer);
    if (writer->yielded || (index == writer->fed && feed(writer)))
        return;
    bool gave_rows = index + 1 == writer->fed && drain(writer, !known);
    if (writer->failure.status && !gave_rows)
        return;
    if (!known)
        frames_put(store, session, writer->position, &frame);
    else if (!frames_match(store, session, writer->position, frame.bytes))
        store_fail(store, STATUS_BAD_INPUT,
                   "session %" PRId64 " of %s has the same uid but is another recording", session,
                   store->name);
    if (!known && !writer->change)
        writer->change = IMPORT_EXTENDED;
    writer->position += frame.bytes.size;
}

static void put_progress(struct store_writer *writer) {
    const struct deriver *deriver = &writer->deriver;
    char hash[HASH_TEXT_SIZE];
    bool hashed = deriver->ticks || writer->ended;
    if (!STORE_RUN(writer->store,
                   "UPDATE sessions SET ticks = ?2, ops = ?3, hash = ?4 WHERE session = ?1",
                   cell_integer(deriver->stage.session), cell_integer(deriver->ticks),
                   cell_integer(deriver->ops),
                   cell_text(hashed ? hash_format(deriver->hash, hash) : NULL)))
        store_fail(writer->store, STATUS_IO, "session %" PRId64 " was deleted from %s meanwhile",
                   deriver->stage.session, writer->store->name);
}

enum status store_writer_commit(struct store_writer *writer, struct error *error) {
    struct store *store = writer->store;
    if (writer->failure.status || !writer->pending.size ||
        (!writer->committed.session && !feed_preamble(writer)))
        return error_copy(error, &writer->failure);
    store_begin(store);
    if (!writer->committed.session)
        find_or_add_session(writer);
    for (size_t i = 0; i < pending_count(writer); i++)
        if (!store->failure.status && !writer->failure.status && !writer->yielded)
            take_frame(writer, i);
    stage_flush(&writer->deriver.stage);
    if (writer->owns)
        put_progress(writer);
    if (writer->failure.status && writer->failure.status != STATUS_DAMAGED)
        store_fail(store, writer->failure.status, "%s", writer->failure.message);
    if (!store_commit(store, &writer->failure))
        writer->committed = (struct import_result){writer->deriver.stage.session, writer->change};
    writer->bytes.size = writer->pending.size = writer->fed = 0;
    if (writer->ended)
        session_lock_release(&writer->lock);
    if (writer->ended && !writer->failure.status)
        expect_judge(store, writer->committed.session,
                     log_decoder_preamble(writer->decoder)->header.expectations, &writer->failure);
    return error_copy(error, &writer->failure);
}

enum status store_writer_finish(struct store_writer *writer, struct span rest,
                                struct error *error) {
    int64_t ticks = writer->deriver.ticks;
    if (!writer->failure.status && !writer->yielded &&
        !log_decoder_feed(writer->decoder, rest, &writer->failure) &&
        !log_decoder_finish(writer->decoder, &writer->failure))
        for (struct log_batch batch; next_batch(writer, &batch);)
            continue;
    if (writer->owns && writer->deriver.ticks != ticks) {
        store_begin(writer->store);
        put_progress(writer);
        store_commit(writer->store, &writer->failure);
    }
    return error_copy(error, &writer->failure);
}

int64_t store_writer_session(const struct store_writer *writer) {
    return writer->committed.session;
}

struct import_result store_writer_result(const struct store_writer *writer) {
    return writer->committed;
}

void store_writer_destroy(struct store_writer *writer) {
    if (!writer)
        return;
    /* Without its lock the session counts as dead, so if this cannot write, the next open will. */
    bool unfinished = writer->lock.path || (writer->owns && !writer->ended);
    session_lock_release(&writer->lock);
    if (unfinished)
        store_mark_interrupted(writer->store);
    log_decoder_destroy(writer->decoder);
    derive_release(&writer->deriver);
    bytes_release(&writer->bytes);
    bytes_release(&writer->pending);
    free(writer);
}
