/* The database's side of a live recording. */
#include "runtime/recorder/database_thread.h"

#include "base/fixed.h"
#include "log/file.h"
#include "runtime/live/message.h"

#include <stdatomic.h>
#include <stdlib.h>

enum { COMMIT_US = 250000, COMMIT_BYTES = 512 << 10, BACKLOG_BYTES = 256 << 20 };

struct archive {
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
static enum status commit_some(struct archive *archive, struct note *note) {
    int64_t until_us = clock_now_us() + COMMIT_US;
    for (size_t size = 0; note;) {
        struct log_frame frame = {.bytes = bytes_span(&note->records)};
        enum status status = store_writer_append(archive->rows, &frame, &archive->error);
        size += frame.bytes.size;
        note_discard(note);
        if (status)
            return status;
        note = size < COMMIT_BYTES ? note_take(&archive->frames, until_us) : NULL;
    }
    return store_writer_commit(archive->rows, &archive->error);
}

static void *run_thread(void *context) {
    struct archive *archive = context;
    for (struct note *note = NULL; (note = note_take(&archive->frames, NEVER_US));) {
        if (commit_some(archive, note)) {
            atomic_store(&archive->failed, true);
            mailbox_close(&archive->frames);
            break;
        }
    }
    return NULL;
}

enum status archive_create(struct store *store, struct store_writer *rows, const char *uid,
                           struct archive **archive, struct error *error) {
    struct archive *made = *archive = calloc(1, sizeof *made);
    if (!made)
        return error_no_memory(error);
    made->store = store;
    made->rows = rows;
    mailbox_init(&made->frames);
    if (!store_journal_path(store, uid, &made->path))
        return STATUS_OK;
    const char *path = bytes_text(&made->path);
    return made->path.failed ? error_no_memory(error) : log_file_open(path, &made->journal, error);
}

enum status archive_begin(struct archive *archive, struct error *error) {
    archive->threaded = !thread_start(&archive->thread, run_thread, archive, error);
    return archive->threaded ? STATUS_OK : error->status;
}

static enum status outcome(const struct archive *archive, struct error *error) {
    if (!atomic_load(&archive->failed))
        return STATUS_OK;
    *error = archive->error;
    return error->status;
}

enum status archive_append(struct archive *archive, const struct log_frame *frame,
                           struct error *error) {
    struct log_sink journal = log_file_sink(archive->journal);
    if (archive->journal && journal.write(journal.context, frame, error))
        return error->status;
    if (!archive->threaded)
        return store_writer_append(archive->rows, frame, error);
    struct bytes copy = {0};
    mailbox_await_room(&archive->frames, BACKLOG_BYTES);
    bytes_append(&copy, frame->bytes.data, frame->bytes.size);
    return note_post(&archive->frames, 0, 0, &copy, error) ? error->status
                                                           : outcome(archive, error);
}

enum status archive_sync(struct archive *archive, struct error *error) {
    return archive->journal ? log_file_sync(archive->journal, error) : STATUS_OK;
}

enum status archive_finish(struct archive *archive, struct error *error) {
    if (!archive)
        return STATUS_OK;
    mailbox_close(&archive->frames);
    if (archive->threaded)
        pthread_join(archive->thread, NULL);
    enum status status = outcome(archive, error);
    struct error ignored;
    log_file_close(archive->journal, &ignored);
    if (archive->journal && !status)
        store_drop_journal(archive->store, bytes_text(&archive->path));
    bytes_release(&archive->path);
    notes_destroy(&archive->frames);
    free(archive);
    return status;
}
