/* The audio thread: the renderer's records in, audio cues out. */
#include "runtime/live/audio_thread.h"

#include "audio/audio.h"

enum { BACKLOG_BYTES = 16 << 20 };

enum status audio_thread_init(struct audio_thread *self, const struct session_def *def,
                              struct error *error) {
    *self = (struct audio_thread){0};
    mailbox_init(&self->in);
    mailbox_init(&self->out);
    if (!session_has_audio(def))
        return STATUS_OK;
    return audio_create(def->content, def->seed, def->sectors, &self->audio, error);
}

static enum status hear(struct audio_thread *self, struct span records, int64_t shown_us,
                        struct error *error) {
    struct bytes heard = {0};
    enum status status = audio_follow(self->audio, records, shown_us, &heard, error);
    if (!status && heard.size)
        status = message_post(&self->out, 0, 0, &heard, error);
    bytes_release(&heard);
    return status;
}

static void run_thread(void *context) {
    struct audio_thread *self = context;
    for (struct record_message *message = NULL;
         !self->error.status && (message = message_take(&self->in, NEVER_US));
         message_discard(message))
        hear(self, bytes_span(&message->records), message->at_us, &self->error);
    mailbox_close(&self->in);
    mailbox_close(&self->out);
}

enum status audio_thread_start(struct audio_thread *self, struct error *error) {
    if (self->audio && thread_create(&self->thread, run_thread, self, error))
        return error->status;
    self->threaded = self->audio != NULL;
    return STATUS_OK;
}

void audio_thread_release(struct audio_thread *self) {
    audio_thread_close(self);
    if (self->threaded)
        thread_join(&self->thread);
    audio_destroy(self->audio);
    messages_destroy(&self->in);
    messages_destroy(&self->out);
}

enum status audio_thread_follow(struct audio_thread *self, struct span records, int64_t shown_us,
                                struct error *error) {
    if (!self->threaded)
        return self->audio ? hear(self, records, shown_us, error) : STATUS_OK;
    struct bytes copy = {0};
    bytes_append(&copy, records.data, records.size);
    return message_post(&self->in, 0, shown_us, &copy, error);
}

void audio_thread_close(struct audio_thread *self) {
    mailbox_close(self->threaded ? &self->in : &self->out);
}

enum status audio_thread_collect(struct audio_thread *self, struct bytes *out, bool *is_last,
                                 struct error *error) {
    for (struct record_message *message = NULL; (message = message_take(&self->out, 0));
         message_discard(message))
        bytes_append(out, message->records.data, message->records.size);
    *is_last = mailbox_is_drained(&self->out);
    return *is_last ? error_copy(error, &self->error) : STATUS_OK;
}

void audio_thread_await(struct audio_thread *self) {
    mailbox_await_room(&self->in, BACKLOG_BYTES);
}
