/* The database's side of a live recording. */
#include "runtime/recorder/database_thread.h"

#include "base/fixed.h"
#include "log/file.h"
#include "runtime/live/message.h"

#include <stdatomic.h>
#include <stdlib.h>

enum { COMMIT_US = 250000, COMMIT_BYTES = 512 << 10, BACKLOG_BYTES = 256 << 20 };

struct database_thread {
    struct store *store;
    struct store_writer *rows;
    struct bytes path;
    struct log_file *journal; /* NULL for a database that goes with the process */
    bool threaded;
    pthread_t thread;
    struct mailbox frames;
    atomic_bool failed;
    struct error error; /* the thread sets it, and then `failed` */
};

/* Gathers frames for a while, and commits them. */
static enum status commit_some(struct database_thread *archive, struct message *note) {
    int64_t until_us = clock_now_us() + COMMIT_US;
    for (size_t size = 0; note;) {
        struct log_frame frame = {.bytes = bytes_span(&note->records)};
        enum status status = store_writer_append(archive->rows, &frame, &archive->error);
        size += frame.bytes.size;
        message_discard(note);
        if (status)
            return status;
        note = size < COMMIT_BYTES ? message_take(&archive->frames, until_us) : NULL;
    }
    return store_writer_commit(archive->rows, &archive->error);
}

static void *run_thread(void *context) {
    struct database_thread *archive = context;
    for (struct message *note = NULL; (note = message_take(&archive->frames, NEVER_US));) {
        if (commit_some(archive, note)) {
            atomic_store(&archive->failed, true);
            mailbox_close(&archive->frames);
            break;
        }
    }
    return NULL;
}

enum status database_thread_create(struct store *store, struct store_writer *rows, const char *uid,
                                   struct database_thread **archive, struct error *error) {
    struct database_thread *made = *archive = calloc(1, sizeof *made);
    if (!made)
        return error_no_memory(error);
    made->store = store;
    made->rows = rows;
    mailbox_init(&made->frames);
    if (!store_recovery_log_path(store, uid, &made->path))
        return STATUS_OK;
    const char *path = bytes_text(&made->path);
    return made->path.failed ? error_no_memory(error) : log_file_open(path, &made->journal, error);
}

enum status database_thread_begin(struct database_thread *archive, struct error *error) {
    archive->threaded = !thread_start(&archive->thread, run_thread, archive, error);
    return archive->threaded ? STATUS_OK : error->status;
}

static enum status outcome(const struct database_thread *archive, struct error *error) {
    if (!atomic_load(&archive->failed))
        return STATUS_OK;
    *error = archive->error;
    return error->status;
}

enum status database_thread_append(struct database_thread *archive, const struct log_frame *frame,
                                   struct error *error) {
    struct log_sink journal = log_file_sink(archive->journal);
    if (archive->journal && journal.write(journal.context, frame, error))
        return error->status;
    if (!archive->threaded)
        return store_writer_append(archive->rows, frame, error);
    struct bytes copy = {0};
    mailbox_await_room(&archive->frames, BACKLOG_BYTES);
    bytes_append(&copy, frame->bytes.data, frame->bytes.size);
    return message_post(&archive->frames, 0, 0, &copy, error) ? error->status
                                                              : outcome(archive, error);
}

enum status database_thread_sync(struct database_thread *archive, struct error *error) {
    return archive->journal ? log_file_sync(archive->journal, error) : STATUS_OK;
}

enum status database_thread_finish(struct database_thread *archive, struct error *error) {
    if (!archive)
        return STATUS_OK;
    mailbox_close(&archive->frames);
    if (archive->threaded)
        pthread_join(archive->thread, NULL);
    enum status status = outcome(archive, error);
    struct error ignored;
    log_file_close(archive->journal, &ignored);
    if (archive->journal && !status)
        store_drop_recovery_log(archive->store, bytes_text(&archive->path));
    bytes_release(&archive->path);
    messages_destroy(&archive->frames);
    free(archive);
    return status;
}
