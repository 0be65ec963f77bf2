/* Plays a recording as a live session: gives out its cues and operations at their recorded times,
 * and simulates nothing. live.c uses it in place of realtime.h. */
#pragma once

#include "runtime/live/live.h"

/* Records that have been read but are not yet due. Each is preceded by its time, an int64_t. */
struct playback_queue {
    struct bytes entries;
    size_t next;
};

struct playback {
    struct log_reader *reader;
    struct playback_queue cues, audio, ops;
    int64_t batches;
    int64_t read_us;    /* every cue before this has been read */
    struct end end;     /* the totals of what has been read */
    bool exhausted;     /* nothing more can be read */
    struct error error; /* why, unless the log simply ended */
    struct pool pool;
};

/* Rewinds the reader, fills in `about`, and sets the output's clock to the recording's first tick.
 * Release the playback even if this fails. */
enum status playback_start(struct playback *playback, struct log_reader *reader,
                           struct live_about *about, struct frame_records *output,
                           struct error *error);
void playback_release(struct playback *playback);
/* Appends the records that are due before `to_us`. A damaged recording plays up to the damage, and
 * fails in its last frame. */
enum status playback_frame(struct playback *playback, int64_t to_us, struct frame_records *output,
                           struct error *error);
/* Appends a dump record of the operation queue at `at_us`. This is slow, since it reads the
 * recording again from the start. */
enum status playback_dump(struct playback *playback, int64_t at_us, struct bytes *dump,
                          struct error *error);
