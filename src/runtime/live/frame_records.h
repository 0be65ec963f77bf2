/* What a live session's source, the real-time driver or a playback, has for the next frame. */
#ifndef TROUPE_RUNTIME_LIVE_FRAME_RECORDS_H
#define TROUPE_RUNTIME_LIVE_FRAME_RECORDS_H

#include "base/bytes.h"

/* The source appends, and whoever takes the records empties them. */
struct frame_records {
    struct bytes shown;   /* the renderer's records and the audio's */
    struct bytes decided; /* for each tick that has any, its mark and then its operations */
    int64_t at_us;        /* the session's clock */
    bool ended;
};

#endif
