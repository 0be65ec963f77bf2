/* A live session's audio, on a thread of its own, where a bake holds up neither a frame nor an
 * acknowledgement. Until that thread is started, the work is done on the caller's. */
#ifndef TROUPE_RUNTIME_LIVE_AUDIO_THREAD_H
#define TROUPE_RUNTIME_LIVE_AUDIO_THREAD_H

#include "runtime/live/message.h"
#include "runtime/session.h"

struct audio_thread {
    struct audio *audio; /* NULL with neither a listener nor a character */
    bool threaded;
    pthread_t thread;
    struct mailbox in, out;
    struct error error; /* the thread sets it before it closes `out` */
};

/* Release it whatever the result. */
enum status audio_thread_init(struct audio_thread *ear, const struct session_def *def,
                              struct error *error);
enum status audio_thread_start(struct audio_thread *ear, struct error *error);
void audio_thread_release(struct audio_thread *ear);

/* Takes the renderer's records, as audio_follow does. */
enum status audio_thread_follow(struct audio_thread *ear, struct span records, int64_t shown_us,
                                struct error *error);
/* No more will follow. */
void audio_thread_close(struct audio_thread *ear);
/* Appends the audio and character cues that are ready, and says whether they are the last. */
enum status audio_thread_collect(struct audio_thread *ear, struct bytes *out, bool *spent,
                                 struct error *error);
/* Waits while it is far behind. Any thread. */
void audio_thread_await(struct audio_thread *ear);

#endif
