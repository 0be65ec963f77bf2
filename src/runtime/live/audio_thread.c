/* A live session's audio. */
#include "runtime/live/audio_thread.h"

#include "audio/audio.h"
#include "base/fixed.h"

enum { BACKLOG_BYTES = 16 << 20 };

enum status audio_thread_init(struct audio_thread *ear, const struct session_def *def,
                              struct error *error) {
    *ear = (struct audio_thread){0};
    mailbox_init(&ear->in);
    mailbox_init(&ear->out);
    if (def->no_audio || (!def->content->listener && !def->content->characters.count))
        return STATUS_OK;
    return audio_create(def->content, def->seed, def->sectors, &ear->audio, error);
}

static enum status hear(struct audio_thread *ear, struct span records, int64_t shown_us,
                        struct error *error) {
    struct bytes heard = {0};
    enum status status = audio_follow(ear->audio, records, shown_us, &heard, error);
    if (!status && heard.size)
        status = message_post(&ear->out, 0, 0, &heard, error);
    bytes_release(&heard);
    return status;
}

static void *run_thread(void *context) {
    struct audio_thread *ear = context;
    for (struct message *note = NULL;
         !ear->error.status && (note = message_take(&ear->in, NEVER_US)); message_discard(note))
        hear(ear, bytes_span(&note->records), note->at_us, &ear->error);
    mailbox_close(&ear->in);
    mailbox_close(&ear->out);
    return NULL;
}

enum status audio_thread_start(struct audio_thread *ear, struct error *error) {
    if (ear->audio && thread_start(&ear->thread, run_thread, ear, error))
        return error->status;
    ear->threaded = ear->audio != NULL;
    return STATUS_OK;
}

void audio_thread_release(struct audio_thread *ear) {
    audio_thread_close(ear);
    if (ear->threaded)
        pthread_join(ear->thread, NULL);
    audio_destroy(ear->audio);
    messages_destroy(&ear->in);
    messages_destroy(&ear->out);
}

enum status audio_thread_follow(struct audio_thread *ear, struct span records, int64_t shown_us,
                                struct error *error) {
    if (!ear->threaded)
        return ear->audio ? hear(ear, records, shown_us, error) : STATUS_OK;
    struct bytes copy = {0};
    bytes_append(&copy, records.data, records.size);
    return message_post(&ear->in, 0, shown_us, &copy, error);
}

void audio_thread_close(struct audio_thread *ear) {
    mailbox_close(ear->threaded ? &ear->in : &ear->out);
}

enum status audio_thread_collect(struct audio_thread *ear, struct bytes *out, bool *spent,
                                 struct error *error) {
    for (struct message *note = NULL; (note = message_take(&ear->out, 0)); message_discard(note))
        bytes_append(out, note->records.data, note->records.size);
    *spent = mailbox_is_spent(&ear->out);
    if (!*spent || !ear->error.status)
        return STATUS_OK;
    *error = ear->error;
    return error->status;
}

void audio_thread_await(struct audio_thread *ear) {
    mailbox_await_room(&ear->in, BACKLOG_BYTES);
}
