/* Where a game would show a walker: from its cues alone, in floating point. */
#pragma once

#include "record/cue.h"

struct spot {
    double x, z; /* metres */
};

/* `cue` is the walker's latest move or stop. */
struct spot onlooker_follow(const struct cue *cue, int64_t now_us);
