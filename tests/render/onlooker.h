/* Where a game would show a walker: from its cues alone, in floating point. */
#pragma once

#include "record/cue.h"

struct spot {
    double x, z, y; /* metres */
};

double spot_distance(struct spot a, struct spot b);
/* `cue` is the latest that moved the walker or gave it a place. */
struct spot onlooker_follow(const struct cue *cue, int64_t now_us);
