/* A live session's audio, on a thread of its own, where a bake holds up neither a frame nor an
 * acknowledgement. Until that thread is started, the work is done on the caller's. */
#ifndef TROUPE_RUNTIME_LIVE_AUDIO_THREAD_H
#define TROUPE_RUNTIME_LIVE_AUDIO_THREAD_H

#include "runtime/live/message.h"
#include "runtime/session.h"

struct ear {
    struct audio *audio; /* NULL with neither a listener nor a character */
    bool threaded;
    pthread_t thread;
    struct mailbox in, out;
    struct error error; /* the thread sets it before it closes `out` */
};

/* Release it whatever the result. */
enum status ear_start(struct ear *ear, const struct session_def *def, struct error *error);
enum status ear_start_thread(struct ear *ear, struct error *error);
void ear_release(struct ear *ear);

/* Takes the renderer's records, as audio_follow does. */
enum status ear_follow(struct ear *ear, struct span records, int64_t shown_us, struct error *error);
/* No more will follow. */
void ear_close(struct ear *ear);
/* Appends the audio and character cues that are ready, and says whether they are the last. */
enum status ear_collect(struct ear *ear, struct bytes *out, bool *spent, struct error *error);
/* Waits while it is far behind. Any thread. */
void ear_await(struct ear *ear);

#endif
