/* The recorder compresses a session's records into log frames, and writes those to the log file,
 * the database and the session's sink. The drivers send it records through outboxes. */
#pragma once

#include "runtime/session.h"

struct recorder;

/* Opens the destinations, and writes the log's preamble and any opening, both at once. Starts a
 * thread, unless the session is SESSION_SINGLE. `inherited` is for the opening; see
 * render_put_inherited. */
enum status recorder_start(const struct session_def *def, struct span inherited,
                           struct recorder **recorder, struct error *error);
/* Writes what has been sent and then `end`, and frees the recorder. Fails if any write failed. */
enum status recorder_finish(struct recorder *recorder, const struct end *end, struct error *error);

/* Returns the session's uid, which lasts as long as the recorder, or "" if nothing is recorded. */
const char *recorder_uid(const struct recorder *recorder);
/* Returns the session's number in the store, or 0. */
int64_t recorder_session(const struct recorder *recorder);
/* Sets the function to call when awaited ticks are on disk (see outbox_send_awaited). Call this
 * before anything is sent. */
void recorder_watch(struct recorder *recorder, void (*saved)(void *context, int64_t ticks),
                    void *context);

/* Any thread may call the next three. recorder_check returns the recorder's failure, if any. */
enum status recorder_check(const struct recorder *recorder, struct error *error);
bool recorder_has_failed(const struct recorder *recorder);
/* Waits while the recorder is far behind. Nothing else bounds its queue. */
void recorder_await(struct recorder *recorder);

/* Collects one thread's records, to send them to the recorder together. Initialise with
 * `.recorder`. */
struct outbox {
    struct recorder *recorder;
    struct bytes records;
    int64_t sent_us;
};

/* Adds records. `keyframe_at` is the offset of a keyframe in them, or SIZE_MAX. */
void outbox_add(struct outbox *outbox, struct span records, size_t keyframe_at);
/* Adds records that have no keyframe, and empties the buffer. */
void outbox_move(struct outbox *outbox, struct bytes *records);
/* Sends what has been added. No send waits, unless the recorder has no thread. */
void outbox_send(struct outbox *outbox);
/* Sends records that complete the first `awaited_ticks` ticks. The recorder saves them promptly,
 * and then calls the function from recorder_watch. With 0, this is outbox_send. */
void outbox_send_awaited(struct outbox *outbox, int64_t awaited_ticks);
/* Sends only if the outbox is large enough, or has waited long enough. */
void outbox_send_if_due(struct outbox *outbox);

/* Sends what has been added, and marks the place for a checkpoint. The simulation's thread calls it
 * after the records of the first `ticks` ticks, and before those of any other. */
void outbox_cut(struct outbox *outbox, int64_t ticks);
/* Sends what has been added, and then the checkpoint for the last cut. The records that the
 * snapshot counts must have been added, and its renderer must not be past the end of its ticks. */
void outbox_send_checkpoint(struct outbox *outbox, const struct snapshot *snapshot);
