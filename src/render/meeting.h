/* Finding, for each of many walkers, the nearest one whom it is about to bump into. */
#ifndef TROUPE_RENDER_MEETING_H
#define TROUPE_RENDER_MEETING_H

#include "base/arena.h"
#include "base/point.h"

enum {
    MEETING_TOUCH_MM = 600, /* two radii */
    MEETING_SIGHT_MM = 1600,
    MEETING_HEIGHT_MM = 1800,
    MEETING_HORIZON_MS = 1000,
    MEETING_UNIT = 1024, /* the length of a direction */
};

struct mover {
    struct point at;
    int16_t ahead_x, ahead_z;
    int16_t speed, free_speed; /* now, and if it were to walk on; the latter is 0 not to look */
};

/* For each, the index + 1 of the nearest who is ahead and in sight, and whom it would touch within
 * the horizon if it walked on; or 0. Of two as near, it is the earlier. */
const uint32_t *meetings_find(struct arena *arena, const struct mover *movers, size_t count);

#endif
