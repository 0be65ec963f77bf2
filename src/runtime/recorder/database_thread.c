/* The thread that commits a live recording's frames. */
#include "runtime/recorder/database_thread.h"

#include "log/file.h"
#include "runtime/mailbox.h"

#include <stdatomic.h>
#include <stdlib.h>

enum { COMMIT_US = 250000, COMMIT_BYTES = 512 << 10, BACKLOG_BYTES = 256 << 20 };

struct database_thread {
    struct store *store;
    struct store_writer *rows;
    struct bytes path;
    struct log_file *recovery_log; /* NULL for a temporary database */
    bool threaded;
    struct thread thread;
    struct mailbox frames;
    atomic_bool failed;
    struct error error; /* the thread sets it, and then `failed` */
};

/* Gathers frames for a while, and commits them. */
static enum status commit_some(struct database_thread *self, struct record_message *message) {
    int64_t until_us = clock_now_us() + COMMIT_US;
    for (size_t size = 0; message;) {
        struct log_frame frame = {.bytes = bytes_span(&message->records)};
        enum status status = store_writer_append(self->rows, &frame, &self->error);
        size += frame.bytes.size;
        message_discard(message);
        if (status)
            return status;
        message = size < COMMIT_BYTES ? message_take(&self->frames, until_us) : NULL;
    }
    return store_writer_commit(self->rows, &self->error);
}

static void run_thread(void *context) {
    struct database_thread *self = context;
    for (struct record_message *message = NULL;
         (message = message_take(&self->frames, NEVER_US));) {
        if (commit_some(self, message)) {
            atomic_store(&self->failed, true);
            mailbox_close(&self->frames);
            break;
        }
    }
}

enum status database_thread_create(struct store *store, struct store_writer *rows, const char *uid,
                                   struct database_thread **self, struct error *error) {
    struct database_thread *made = *self = calloc(1, sizeof *made);
    if (!made)
        return error_no_memory(error);
    made->store = store;
    made->rows = rows;
    mailbox_init(&made->frames);
    if (!store_recovery_log_path(store, uid, &made->path))
        return STATUS_OK;
    const char *path = bytes_text(&made->path);
    return made->path.failed ? error_no_memory(error)
                             : log_file_open(path, &made->recovery_log, error);
}

enum status database_thread_begin(struct database_thread *self, struct error *error) {
    self->threaded = !thread_create(&self->thread, run_thread, self, error);
    return self->threaded ? STATUS_OK : error->status;
}

static enum status outcome(const struct database_thread *self, struct error *error) {
    return atomic_load(&self->failed) ? error_copy(error, &self->error) : STATUS_OK;
}

enum status database_thread_append(struct database_thread *self, const struct log_frame *frame,
                                   struct error *error) {
    struct log_sink recovery_log = log_file_sink(self->recovery_log);
    if (self->recovery_log && recovery_log.write(recovery_log.context, frame, error))
        return error->status;
    if (!self->threaded)
        return store_writer_append(self->rows, frame, error);
    struct bytes copy = {0};
    mailbox_await_room(&self->frames, BACKLOG_BYTES);
    bytes_append(&copy, frame->bytes.data, frame->bytes.size);
    return message_post(&self->frames, 0, 0, &copy, error) ? error->status : outcome(self, error);
}

enum status database_thread_sync(struct database_thread *self, struct error *error) {
    return self->recovery_log ? log_file_sync(self->recovery_log, error) : STATUS_OK;
}

enum status database_thread_finish(struct database_thread *self, struct error *error) {
    if (!self)
        return STATUS_OK;
    mailbox_close(&self->frames);
    if (self->threaded)
        thread_join(&self->thread);
    enum status status = outcome(self, error);
    struct error ignored;
    log_file_close(self->recovery_log, &ignored);
    if (self->recovery_log && !status)
        store_drop_recovery_log(self->store, bytes_text(&self->path));
    bytes_release(&self->path);
    messages_destroy(&self->frames);
    free(self);
    return status;
}
