/* Where a game would show a walker: from its cues alone, in floating point. */
#ifndef TROUPE_TESTS_RENDER_ONLOOKER_H
#define TROUPE_TESTS_RENDER_ONLOOKER_H

#include "record/cue.h"

struct spot {
    double x, z; /* metres */
};

/* `cue` is the walker's latest move or stop. */
struct spot onlooker_follow(const struct cue *cue, int64_t now_us);

#endif
