/* The audio thread: the renderer's records in, audio cues out. */
#include "runtime/live/audio_thread.h"

enum { BACKLOG_BYTES = 16 << 20 };

/* What a message in `in` asks for. This is its `tick`. */
enum audio_job { AUDIO_FOLLOW, AUDIO_RELOAD, AUDIO_CAPTURE };

void audio_thread_init(struct audio_thread *self, struct audio_driver *driver) {
    *self = (struct audio_thread){.driver = driver};
    mailbox_init(&self->in);
    mailbox_init(&self->out);
}

static enum status pass_on(struct audio_thread *self, enum status status, struct bytes *heard,
                           struct error *error) {
    if (!status && heard->size)
        status = message_post(&self->out, 0, 0, heard, error);
    bytes_release(heard);
    return status;
}

static enum status hear(struct audio_thread *self, struct span records, int64_t shown_us,
                        struct error *error) {
    struct bytes heard = {0};
    enum status status = audio_driver_follow(self->driver, records, shown_us, &heard, error);
    return pass_on(self, status, &heard, error);
}

static enum status reload(struct audio_thread *self, struct revision *revision, struct span scene,
                          struct error *error) {
    struct bytes heard = {0};
    enum status status = audio_driver_reload(self->driver, revision, scene, &heard, error);
    return pass_on(self, status, &heard, error);
}

static enum status add_part(struct audio_thread *self, struct capture *capture,
                            struct error *error) {
    struct error outcome = {0};
    audio_driver_save(self->driver, &capture->shown, &outcome);
    capture_add_part(capture, CAPTURE_AUDIO, &outcome);
    return error_copy(error, &outcome);
}

static enum status do_job(struct audio_thread *self, const struct record_message *message) {
    struct span records = bytes_span(&message->records);
    if (message->tick == AUDIO_RELOAD)
        return reload(self, message->attachment.object, records, &self->error);
    if (message->tick == AUDIO_CAPTURE)
        return add_part(self, message->attachment.object, &self->error);
    return hear(self, records, message->at_us, &self->error);
}

/* After a failure it goes on taking messages, so that no capture is left among them. */
static void run_thread(void *context) {
    struct audio_thread *self = context;
    for (struct record_message *message = NULL; (message = message_take(&self->in, NEVER_US));
         message_discard(message))
        if (!self->error.status && do_job(self, message))
            mailbox_close(&self->out);
    mailbox_close(&self->out);
}

enum status audio_thread_start(struct audio_thread *self, struct error *error) {
    self->wants_thread = true;
    if (!self->driver->audio)
        return STATUS_OK;
    self->threaded = !thread_create(&self->thread, run_thread, self, error);
    return self->threaded ? STATUS_OK : error->status;
}

void audio_thread_release(struct audio_thread *self) {
    audio_thread_close(self);
    if (self->threaded)
        thread_join(&self->thread);
    messages_destroy(&self->in);
    messages_destroy(&self->out);
}

enum status audio_thread_follow(struct audio_thread *self, struct span records, int64_t shown_us,
                                struct error *error) {
    if (!self->threaded)
        return hear(self, records, shown_us, error);
    struct bytes copy = {0};
    bytes_append(&copy, records.data, records.size);
    return message_post(&self->in, AUDIO_FOLLOW, shown_us, &copy, error);
}

static void release_revision(void *revision) {
    revision_release(revision);
}

enum status audio_thread_reload(struct audio_thread *self, struct revision *revision,
                                struct bytes *scene, struct error *error) {
    if (self->threaded)
        return message_post_attached(
            &self->in, AUDIO_RELOAD, 0, scene,
            (struct attachment){revision_retain(revision), release_revision}, error);
    enum status status = reload(self, revision, bytes_span(scene), error);
    bytes_release(scene);
    return !status && self->wants_thread ? audio_thread_start(self, error) : status;
}

enum status audio_thread_capture(struct audio_thread *self, struct capture *capture,
                                 struct error *error) {
    if (!self->threaded)
        return add_part(self, capture, error);
    return message_post_attached(&self->in, AUDIO_CAPTURE, 0, &(struct bytes){0},
                                 capture_attach(capture), error);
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
