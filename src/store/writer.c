/* Recording a session: frames in, and one transaction for each commit.
 *
 * - A commit stores frames together with the rows of every whole tick in them, and the session's
 *   ticks and hash. So whenever the process dies, the three agree.
 * - A loaded session is added only together with its opening, so it never has fewer ticks than the
 *   snapshot that it came from.
 * - Only frames that the decoder has verified are stored.
 * - The writer may add to the session only while it `owns` it, that is, holds its session lock.
 *   Until then, as when a log is imported again, it compares its frames with the stored ones. */
#include "store/import.h"

#include "base/hash.h"
#include "log/decoder.h"
#include "store/derive.h"
#include "store/expect.h"
#include "store/invariants.h"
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
    struct log_batch opening;    /* decoded but not yet derived, if it has records */
    bool owns;
    bool yielded; /* another live writer is ahead, so this one does nothing more */
    bool skipped, ended;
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

enum status import_refuse_save(const struct header *header, const char *name, struct error *error) {
    if (!header->save)
        return STATUS_OK;
    return error_set(error, STATUS_BAD_INPUT,
                     "%s is a save, not a session: carry on from it with `troupe run --load %s`",
                     name, name);
}

/* Returns whether the whole preamble has arrived. */
static bool feed_preamble(struct store_writer *writer) {
    if (log_decoder_preamble(writer->decoder))
        return true;
    while (!log_decoder_preamble(writer->decoder))
        if (writer->fed == pending_count(writer) || feed(writer))
            return false;
    const struct log_preamble *preamble = log_decoder_preamble(writer->decoder);
    find_level(writer, preamble->level.size);
    if (!derive_begin(&writer->deriver, preamble))
        error_no_memory(&writer->failure);
    else if (!store_is_temporary(writer->store))
        import_refuse_save(&preamble->header, log_decoder_name(writer->decoder), &writer->failure);
    return !writer->failure.status;
}

/* Returns whether the log has no opening, or all of it has arrived. */
static bool feed_opening(struct store_writer *writer) {
    for (bool ready = !writer->deriver.first_tick; !ready;)
        if (log_decoder_next(writer->decoder, &writer->opening, &ready, &writer->failure) ||
            (!ready && (writer->fed == pending_count(writer) || feed(writer))))
            return false;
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
    writer->deriver.stage.session =
        STORE_NUMBER(store, "SELECT session FROM sessions WHERE uid = ?", cell_text(about->uid));
    if (writer->deriver.stage.session)
        return;
    char hash[HASH_TEXT_SIZE];
    char seed[sizeof "18446744073709551615"];
    sqlite3_snprintf(sizeof seed, seed, "%llu", (unsigned long long)header->seed);
    STORE_RUN(store,
              "INSERT INTO sessions (uid, label, scenario, content_hash, seed, version, "
              "started_at, tick_rate, realtime, parent, fork_tick, first_tick) "
              "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
              cell_text(about->uid), cell_text(about->label), cell_text(about->scenario),
              cell_text(hash_format(header->content_hash, hash)),
              header->seed > INT64_MAX ? cell_text(seed) : cell_integer((int64_t)header->seed),
              cell_text(header->version), cell_text(about->started_at),
              cell_integer(header->tick_rate), cell_integer(header->realtime),
              cell_text(header->parent),
              header->parent ? cell_integer(header->fork_tick) : cell_null(),
              cell_integer(header->first_tick));
    writer->deriver.stage.session = sqlite3_last_insert_rowid(store->db);
    if (header->invariants.count)
        invariants_declare(&writer->deriver, header->invariants);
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
    if (writer->opening.records.count) {
        *batch = writer->opening;
        writer->opening = (struct log_batch){0};
        return true;
    }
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

/* Some of the stored frames may have been skipped, so the totals are taken from their rows. */
static void load_totals(struct store_writer *writer) {
    struct deriver *deriver = &writer->deriver;
    sqlite3_stmt *row = STORE_BIND(writer->store,
                                   "SELECT ticks, ops, coalesce(hash, ''), "
                                   "(SELECT max(op) FROM ops WHERE session = ?1), "
                                   "(SELECT max(dump) FROM queue_dumps WHERE session = ?1), "
                                   "(SELECT max(interaction) FROM interactions WHERE session = ?1) "
                                   "FROM sessions WHERE session = ?1",
                                   cell_integer(deriver->stage.session));
    if (!store_step(writer->store, row))
        return;
    const char *hash = store_column_text(row, 2);
    if (hash)
        deriver->hash = strtoull(hash, NULL, 16);
    else
        store_fail_no_memory(writer->store);
    deriver->ticks = sqlite3_column_int64(row, 0);
    deriver->ops = sqlite3_column_int64(row, 1);
    deriver->last_op = sqlite3_column_int64(row, 3);
    deriver->dumps = sqlite3_column_int64(row, 4);
    deriver->last_interaction = sqlite3_column_int64(row, 5);
    sqlite3_reset(row);
}

static void take_over(struct store_writer *writer) {
    struct store *store = writer->store;
    int64_t session = writer->deriver.stage.session;
    writer->yielded = store_is_running(store, session) ||
                      !STORE_RUN(store,
                                 "UPDATE sessions SET status = 'running' "
                                 "WHERE session = ? AND status IN ('running', 'interrupted')",
                                 cell_integer(session));
    if (writer->yielded)
        return;
    own(writer);
    if (writer->skipped)
        load_totals(writer);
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
        (!writer->committed.session && !(feed_preamble(writer) && feed_opening(writer))))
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
    if (writer->failure.status && (writer->failure.status != STATUS_DAMAGED ||
                                   writer->deriver.ticks < writer->deriver.first_tick))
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

/* Gives the deriver the content of the last stored reload, which may be among the skipped ticks. */
static enum status follow_last_reload(struct store_writer *writer, struct log_reader *stored,
                                      struct bytes *state, struct error *error) {
    int64_t until =
        STORE_NUMBER(writer->store, "SELECT max(tick) + 1 FROM reloads WHERE session = ?",
                     cell_integer(writer->committed.session));
    int64_t ticks = 0;
    if (!until)
        return store_outcome(writer->store, error);
    if (log_reader_seek_checkpoint(stored, until - 1, &ticks, state, error))
        return error->status;
    struct log_batch batch = {0};
    do
        if (log_reader_next(stored, &batch, error))
            return error->status;
    while (!batch.end && batch.mark.tick < until - 1);
    return derive_batch(&writer->deriver, &batch, false, error);
}

/* After any failure nothing is skipped, and the comparison that follows reports what is wrong. */
uint64_t store_writer_skip_stored(struct store_writer *writer) {
    struct log_reader *stored = NULL;
    struct bytes state = {0};
    struct error error = {0};
    struct log_place cut = {0};
    int64_t ticks = 0;
    if (!writer->owns && !writer->yielded &&
        !store_open_log(writer->store, writer->committed.session, &stored, &error) &&
        !log_reader_seek_checkpoint(stored, INT64_MAX, &ticks, &state, &error) && ticks)
        cut = log_reader_sought_place(stored);
    state.size = 0;
    writer->skipped = cut.offset > writer->position;
    if (writer->skipped && follow_last_reload(writer, stored, &state, &error))
        cut.offset = 0;
    log_reader_destroy(stored);
    bytes_release(&state);
    if (!writer->skipped || !cut.offset)
        return 0;
    log_decoder_resume(writer->decoder, cut);
    writer->position = cut.offset;
    return cut.offset;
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
