/* Computes a live session's audio cues on a thread of their own, so that baking acoustics delays
 * neither a frame nor a command's receipt. render_side.c feeds it. Until audio_thread_start, and
 * while the content has nothing to hear, the work is done on the caller's thread. */
#pragma once

#include "runtime/audio_driver.h"
#include "runtime/live/capture.h"

struct audio_thread {
    struct audio_driver *driver;
    bool wants_thread, threaded;
    struct thread thread;
    struct mailbox in, out;
    struct error error; /* the thread sets it before it closes `out` */
};

/* `driver` must outlive `self`. */
void audio_thread_init(struct audio_thread *self, struct audio_driver *driver);
enum status audio_thread_start(struct audio_thread *self, struct error *error);
void audio_thread_release(struct audio_thread *self);

/* Passes on the renderer's records, which hold every cue before `shown_us`. See audio_follow. */
enum status audio_thread_follow(struct audio_thread *self, struct span records, int64_t shown_us,
                                struct error *error);
/* Changes to new content after the records so far. Takes over `scene`; see audio_driver_reload. */
enum status audio_thread_reload(struct audio_thread *self, struct revision *revision,
                                struct bytes *scene, struct error *error);
/* Adds audio's part to a capture, after the records so far. The caller is one of its takers. */
enum status audio_thread_capture(struct audio_thread *self, struct capture *capture,
                                 struct error *error);
/* Says that no more records will come. */
void audio_thread_close(struct audio_thread *self);
/* Appends the audio and character cues that are ready. Sets `*is_last` if no more will come. */
enum status audio_thread_collect(struct audio_thread *self, struct bytes *out, bool *is_last,
                                 struct error *error);
/* Waits while the audio thread is far behind. Any thread may call it. */
void audio_thread_await(struct audio_thread *self);
