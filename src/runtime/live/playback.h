/* A recording's cues and operations, given out again at their times. Nothing is simulated. */
#ifndef TROUPE_RUNTIME_LIVE_PLAYBACK_H
#define TROUPE_RUNTIME_LIVE_PLAYBACK_H

#include "runtime/live/frame_records.h"
#include "runtime/live/live.h"

/* Records that have been read and are not yet due, each after an int64_t that is its time. */
struct playback_queue {
    struct bytes entries;
    size_t next;
};

struct playback {
    struct log_reader *reader;
    struct playback_queue cues, audio, ops;
    int64_t batches;
    int64_t read_us;    /* every cue before this has been read */
    struct end end;     /* as far as has been read */
    bool exhausted;     /* there is no more to read, */
    struct error error; /* perhaps because of this */
    struct pool pool;
};

/* Release it whatever the result. */
enum status playback_start(struct playback *playback, struct log_reader *reader,
                           struct live_about *about, struct error *error);
void playback_release(struct playback *playback);
/* With damage, it fails in the frame that ends it. */
enum status playback_frame(struct playback *playback, int64_t to_us, struct frame_records *output,
                           struct error *error);
/* Appends a dump record. It reads the recording again from its start. */
enum status playback_dump(struct playback *playback, int64_t at_us, struct bytes *dump,
                          struct error *error);

#endif
