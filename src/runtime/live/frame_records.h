/* The records that wait for a live session's next frame. The session's source (realtime.c or
 * playback.c) appends them; live.c turns them into cues and operations, and empties the buffers. */
#ifndef TROUPE_RUNTIME_LIVE_FRAME_RECORDS_H
#define TROUPE_RUNTIME_LIVE_FRAME_RECORDS_H

#include "base/bytes.h"

struct frame_records {
    struct bytes shown;   /* the renderer's records and the audio's */
    struct bytes decided; /* for each tick with operations: its mark, then the operations */
    int64_t at_us;        /* the session's clock */
    bool ended;
};

#endif
