/* The recorder: from records to frames, and from frames to the log file and the database. */
#ifndef TROUPE_RUNTIME_RECORDER_RECORDER_H
#define TROUPE_RUNTIME_RECORDER_RECORDER_H

#include "runtime/session.h"

struct recorder;

/* Writes the preamble. It has a thread of its own unless the session is SESSION_SINGLE. */
enum status recorder_start(const struct session_def *def, struct recorder **recorder,
                           struct error *error);
/* Waits for what has been sent, writes the end, and frees it. Fails if any write did. */
enum status recorder_finish(struct recorder *recorder, const struct end *end, int64_t *session,
                            struct error *error);

/* "" if nothing is recorded. It lasts as long as the recorder. */
const char *recorder_uid(const struct recorder *recorder);
/* Its number in the store, or 0. */
int64_t recorder_session(const struct recorder *recorder);
/* Before anything is sent: says whom to tell that so many ticks are durable. */
void recorder_watch(struct recorder *recorder, void (*saved)(void *context, int64_t ticks),
                    void *context);

/* Any thread may call these three. */
enum status recorder_check(const struct recorder *recorder, struct error *error);
bool recorder_has_failed(const struct recorder *recorder);
/* Waits while the recorder is far behind. This is what keeps its queue bounded. */
void recorder_await(struct recorder *recorder);

/* One thread's records on their way to the recorder. Set `recorder`, and zero the rest. */
struct tape {
    struct recorder *recorder;
    struct bytes records;
    int64_t sent_us;
};

/* `keyframe_at` is where a keyframe begins in them, or SIZE_MAX. */
void tape_add(struct tape *tape, struct span records, size_t keyframe_at);
/* Takes the renderer's records, which hold every cue before `shown_us`, and has the listener's cues
 * follow them. A live session has an ear for that instead. */
enum status tape_add_shown(struct tape *tape, struct bytes *records, int64_t shown_us,
                           struct error *error);
/* None of these waits, unless there is no recorder thread. */
void tape_send(struct tape *tape);
/* Unless `awaited_ticks` is 0, the records complete so many, and the watcher waits for them. */
void tape_send_awaited(struct tape *tape, int64_t awaited_ticks);
/* Only if enough has gathered, or has waited long enough. */
void tape_send_if_due(struct tape *tape);

#endif
