/* A live session's audio. */
#include "runtime/live/audio_thread.h"

#include "audio/audio.h"
#include "base/fixed.h"

enum { BACKLOG_BYTES = 16 << 20 };

enum status ear_start(struct ear *ear, const struct session_def *def, struct error *error) {
    *ear = (struct ear){0};
    mailbox_init(&ear->in);
    mailbox_init(&ear->out);
    if (def->no_audio || (!def->content->listener && !def->content->characters.count))
        return STATUS_OK;
    return audio_create(def->content, def->seed, def->sectors, &ear->audio, error);
}

static enum status hear(struct ear *ear, struct span records, int64_t shown_us,
                        struct error *error) {
    struct bytes heard = {0};
    enum status status = audio_follow(ear->audio, records, shown_us, &heard, error);
    if (!status && heard.size)
        status = note_post(&ear->out, 0, 0, &heard, error);
    bytes_release(&heard);
    return status;
}

static void *run_thread(void *context) {
    struct ear *ear = context;
    for (struct note *note = NULL; !ear->error.status && (note = note_take(&ear->in, NEVER_US));
         note_discard(note))
        hear(ear, bytes_span(&note->records), note->at_us, &ear->error);
    mailbox_close(&ear->in);
    mailbox_close(&ear->out);
    return NULL;
}

enum status ear_start_thread(struct ear *ear, struct error *error) {
    if (ear->audio && thread_start(&ear->thread, run_thread, ear, error))
        return error->status;
    ear->threaded = ear->audio != NULL;
    return STATUS_OK;
}

void ear_release(struct ear *ear) {
    ear_close(ear);
    if (ear->threaded)
        pthread_join(ear->thread, NULL);
    audio_destroy(ear->audio);
    notes_destroy(&ear->in);
    notes_destroy(&ear->out);
}

enum status ear_follow(struct ear *ear, struct span records, int64_t shown_us,
                       struct error *error) {
    if (!ear->threaded)
        return ear->audio ? hear(ear, records, shown_us, error) : STATUS_OK;
    struct bytes copy = {0};
    bytes_append(&copy, records.data, records.size);
    return note_post(&ear->in, 0, shown_us, &copy, error);
}

void ear_close(struct ear *ear) {
    mailbox_close(ear->threaded ? &ear->in : &ear->out);
}

enum status ear_collect(struct ear *ear, struct bytes *out, bool *spent, struct error *error) {
    for (struct note *note = NULL; (note = note_take(&ear->out, 0)); note_discard(note))
        bytes_append(out, note->records.data, note->records.size);
    *spent = mailbox_is_spent(&ear->out);
    if (!*spent || !ear->error.status)
        return STATUS_OK;
    *error = ear->error;
    return error->status;
}

void ear_await(struct ear *ear) {
    mailbox_await_room(&ear->in, BACKLOG_BYTES);
}
