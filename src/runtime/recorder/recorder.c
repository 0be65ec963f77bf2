/* The recorder's thread, which decides when to save, and the outboxes that feed it. */
#include "runtime/recorder/recorder.h"

#include "platform/system.h"
#include "runtime/mailbox.h"
#include "runtime/recorder/database_thread.h"
#include "runtime/recorder/overwrite.h"
#include "runtime/recorder/preamble.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* A record is on disk after at most SEND_US + SAVE_US: well under a second. */
enum {
    SEND_US = 100000,
    SAVE_US = 400000,
    GROUP_US = 10000, /* an awaited sync may wait this long, to include queued records */
    SEND_BYTES = 64 << 10,
    SAVE_BYTES = 1 << 20,
    BACKLOG_BYTES = 8 << 20, /* what a headless run makes while SAVE_BYTES are committed */
};

struct recorder {
    const struct session_def *def;
    struct log_writer *writer; /* NULL if nothing is to be recorded */
    struct log_file *file;
    struct store_writer *rows;
    struct database_thread *database_thread; /* in real time, it takes over `rows` */
    char uid[2 * HASH_TEXT_SIZE];
    int64_t session;
    size_t unsaved_bytes;
    bool has_unsaved;
    int64_t saved_us;
    void (*saved)(void *context, int64_t ticks);
    void *watcher;
    int64_t awaited_ticks, awaited_since_us;

    bool threaded;
    struct thread thread;
    /* A message's tick is the `awaited_ticks` of its records. If it has an `at_us`, it is instead
     * about the checkpoint for that many ticks: its state, or if it is empty, its cut. */
    struct mailbox mailbox;
    atomic_bool failed, out_of_memory;
    struct error error; /* the recorder's own thread sets it, and then `failed` */
};

static enum status write_frame(void *context, const struct log_frame *frame, struct error *error) {
    struct recorder *recorder = context;
    struct log_sink sinks[] = {
        recorder->file ? log_file_sink(recorder->file) : (struct log_sink){0}, recorder->def->sink};
    for (size_t i = 0; i < COUNT_OF(sinks); i++)
        if (sinks[i].write && sinks[i].write(sinks[i].context, frame, error))
            return error->status;
    recorder->unsaved_bytes += frame->bytes.size;
    if (recorder->database_thread)
        return database_thread_append(recorder->database_thread, frame, error);
    return recorder->rows ? store_writer_append(recorder->rows, frame, error) : STATUS_OK;
}

static enum status commit(struct recorder *recorder, bool sync, struct error *error) {
    recorder->unsaved_bytes = 0;
    recorder->has_unsaved = false;
    recorder->saved_us = clock_now_us();
    if (sync && recorder->file && log_file_sync(recorder->file, error))
        return error->status;
    if (sync && recorder->database_thread)
        return database_thread_sync(recorder->database_thread, error);
    return recorder->rows ? store_writer_commit(recorder->rows, error) : STATUS_OK;
}

static bool is_save_due(const struct recorder *recorder, bool is_idle) {
    int64_t now_us = clock_now_us();
    if (recorder->awaited_ticks && (is_idle || now_us - recorder->awaited_since_us >= GROUP_US))
        return true;
    return recorder->has_unsaved &&
           (now_us - recorder->saved_us >= SAVE_US || recorder->unsaved_bytes >= SAVE_BYTES);
}

static enum status save(struct recorder *recorder, struct error *error) {
    if (log_writer_flush(recorder->writer, error) ||
        commit(recorder, recorder->def->mode == SESSION_REALTIME, error))
        return error->status;
    if (recorder->awaited_ticks)
        recorder->saved(recorder->watcher, recorder->awaited_ticks);
    recorder->awaited_ticks = 0;
    return STATUS_OK;
}

/* Appends the records to the log. They are released before saving, which makes the database unpack
 * another copy. After a failure, records are dropped, so that no sender is left waiting. */
static void record(struct recorder *recorder, struct bytes *records) {
    struct error *error = &recorder->error;
    bool any = records->size > 0;
    bool dropped = recorder_has_failed(recorder);
    bool failed =
        any && !dropped && log_writer_append(recorder->writer, bytes_span(records), error);
    bytes_release(records);
    if (dropped)
        return;
    recorder->has_unsaved |= any;
    if (failed || (is_save_due(recorder, !any) && save(recorder, error)))
        atomic_store(&recorder->failed, true);
}

/* Makes the cut for a checkpoint, or with a state, writes the checkpoint. */
static void record_checkpoint(struct recorder *recorder, int64_t ticks, struct span state) {
    struct error *error = &recorder->error;
    if (recorder_has_failed(recorder))
        return;
    if (state.size ? log_writer_checkpoint(recorder->writer, ticks, state, error)
                   : log_writer_cut(recorder->writer, ticks, error))
        atomic_store(&recorder->failed, true);
    recorder->has_unsaved = true;
}

static int64_t wait_until_us(const struct recorder *recorder) {
    if (!recorder->has_unsaved || recorder_has_failed(recorder))
        return NEVER_US;
    return recorder->awaited_ticks ? 0 : recorder->saved_us + SAVE_US;
}

static void run_thread(void *context) {
    struct recorder *recorder = context;
    while (!mailbox_is_drained(&recorder->mailbox)) {
        struct record_message *message = message_take(&recorder->mailbox, wait_until_us(recorder));
        if (message && message->tick) {
            if (!recorder->awaited_ticks)
                recorder->awaited_since_us = clock_now_us();
            recorder->awaited_ticks = message->tick;
        }
        if (message && message->at_us)
            record_checkpoint(recorder, message->at_us, bytes_span(&message->records));
        else
            record(recorder, message ? &message->records : &(struct bytes){0});
        if (message)
            message_discard(message);
    }
}

static enum status open_writer(struct recorder *recorder, struct span inherited,
                               struct error *error) {
    const struct session_def *def = recorder->def;
    uint64_t random[2];
    if (!system_entropy(random, sizeof random))
        return error_set(error, STATUS_IO, "cannot draw the session's uid: %s", strerror(errno));
    char *uid = recorder->uid;
    hash_format(random[0], uid);
    hash_format(random[1], uid + HASH_TEXT_SIZE - 1);
    if (def->store && def->mode == SESSION_REALTIME &&
        database_thread_create(def->store, recorder->rows, uid, &recorder->database_thread, error))
        return error->status;
    char date[CLOCK_DATE_SIZE];
    clock_format_utc(clock_utc_us(), date);

    struct log_about about = {
        .uid = uid, .started_at = date, .label = def->label, .scenario = session_scenario(def)};
    return preamble_write(&about, preamble_header(def), def->content, def->past ? NULL : def->start,
                          inherited, (struct log_sink){write_frame, recorder}, &recorder->writer,
                          error);
}

static enum status begin(struct recorder *recorder, struct span inherited, struct error *error) {
    const struct session_def *def = recorder->def;
    if (!session_is_recorded(def))
        return STATUS_OK;
    if ((def->log_path && log_file_open(def->log_path, &recorder->file, error)) ||
        (def->store && store_writer_create(def->store, "the recording", &recorder->rows, error)) ||
        (def->log_path && overwrite_prepare_log(def, &recorder->file, error)) ||
        open_writer(recorder, inherited, error) || commit(recorder, false, error))
        return error->status;
    recorder->session = recorder->rows ? store_writer_session(recorder->rows) : 0;
    if (recorder->database_thread && database_thread_begin(recorder->database_thread, error))
        return error->status;
    if (def->mode == SESSION_SINGLE)
        return STATUS_OK;
    recorder->threaded = !thread_create(&recorder->thread, run_thread, recorder, error);
    return recorder->threaded ? STATUS_OK : error->status;
}

/* Frees the recorder. Returns `status` if that is a failure, or else any failure to close. */
static enum status destroy(struct recorder *recorder, enum status status, struct error *error) {
    struct error late;
    if (database_thread_finish(recorder->database_thread, &late) && !status)
        status = error_copy(error, &late);
    if (recorder->writer)
        log_writer_destroy(recorder->writer);
    store_writer_destroy(recorder->rows);
    if (log_file_close(recorder->file, &late) && !status)
        status = error_copy(error, &late);
    mailbox_destroy(&recorder->mailbox);
    free(recorder);
    return status;
}

enum status recorder_start(const struct session_def *def, struct span inherited,
                           struct recorder **recorder, struct error *error) {
    struct recorder *made = calloc(1, sizeof *made);
    if (!made)
        return error_no_memory(error);
    made->def = def;
    mailbox_init(&made->mailbox);
    if (begin(made, inherited, error))
        return destroy(made, error->status, error);
    *recorder = made;
    return STATUS_OK;
}

enum status recorder_finish(struct recorder *recorder, const struct end *end, struct error *error) {
    mailbox_close(&recorder->mailbox);
    if (recorder->threaded)
        thread_join(&recorder->thread);
    enum status status = recorder_check(recorder, error);
    if (!status && recorder->writer) {
        status = log_writer_finish(recorder->writer, end, error);
        status = status ? status : commit(recorder, true, error);
    }

    return destroy(recorder, status, error);
}

const char *recorder_uid(const struct recorder *recorder) {
    return recorder->uid;
}

int64_t recorder_session(const struct recorder *recorder) {
    return recorder->session;
}

void recorder_watch(struct recorder *recorder, void (*saved)(void *context, int64_t ticks),
                    void *context) {
    recorder->saved = saved;
    recorder->watcher = context;
}

enum status recorder_check(const struct recorder *recorder, struct error *error) {
    if (!atomic_load(&recorder->failed))
        return atomic_load(&recorder->out_of_memory) ? error_no_memory(error) : STATUS_OK;
    return error_copy(error, &recorder->error);
}

bool recorder_has_failed(const struct recorder *recorder) {
    return atomic_load(&recorder->failed) || atomic_load(&recorder->out_of_memory);
}

void recorder_await(struct recorder *recorder) {
    if (recorder->threaded)
        mailbox_await_room(&recorder->mailbox, BACKLOG_BYTES);
}

void outbox_add(struct outbox *outbox, struct span records, size_t keyframe_at) {
    if (!outbox->recorder->writer)
        return;
    size_t before = keyframe_at < records.size ? keyframe_at : records.size;
    bytes_append(&outbox->records, records.data, before);
    if (before == records.size)
        return;
    outbox_send(outbox); /* the writer looks for a keyframe only at the start of what it is given */
    bytes_append(&outbox->records, records.data + before, records.size - before);
}

void outbox_move(struct outbox *outbox, struct bytes *records) {
    outbox_add(outbox, bytes_span(records), SIZE_MAX);
    outbox->records.failed |= records->failed;
    records->size = 0;
}

void outbox_send_awaited(struct outbox *outbox, int64_t awaited_ticks) {
    struct recorder *recorder = outbox->recorder;
    struct error ignored;
    outbox->sent_us = clock_now_us();
    if (outbox->records.failed || (recorder->threaded && outbox->records.size)) {
        if (message_post(&recorder->mailbox, awaited_ticks, 0, &outbox->records, &ignored))
            atomic_store(&recorder->out_of_memory, true);
    } else if (recorder->writer && !recorder->threaded) {
        record(recorder, &outbox->records);
    } else if (awaited_ticks && !recorder->writer) {
        recorder->saved(recorder->watcher, awaited_ticks);
    }
    bytes_release(&outbox->records);
}

void outbox_send(struct outbox *outbox) {
    outbox_send_awaited(outbox, 0);
}

void outbox_send_if_due(struct outbox *outbox) {
    if (outbox->records.size >= SEND_BYTES || clock_now_us() - outbox->sent_us >= SEND_US)
        outbox_send(outbox);
}

static void send_about_checkpoint(struct outbox *outbox, int64_t ticks, struct bytes *state) {
    struct recorder *recorder = outbox->recorder;
    struct error ignored;
    outbox_send(outbox);
    if (state->failed || recorder->threaded) {
        if (message_post(&recorder->mailbox, 0, ticks, state, &ignored))
            atomic_store(&recorder->out_of_memory, true);
    } else {
        record_checkpoint(recorder, ticks, bytes_span(state));
    }
    bytes_release(state);
}

void outbox_cut(struct outbox *outbox, int64_t ticks) {
    if (outbox->recorder->writer)
        send_about_checkpoint(outbox, ticks, &(struct bytes){0});
}

void outbox_send_checkpoint(struct outbox *outbox, const struct snapshot *snapshot) {
    struct bytes state = {0};
    if (!outbox->recorder->writer)
        return;
    snapshot_put_checkpoint(&state, snapshot);
    send_about_checkpoint(outbox, snapshot->ticks, &state);
}
