/* Where things are, as a game finds it by obeying cues in their order. */
#ifndef TROUPE_STATE_TRACKER_H
#define TROUPE_STATE_TRACKER_H

#include "base/map.h"
#include "record/course.h"
#include "record/cue.h"

/* `at` and `facing` are its own, as of the last tracked_catch_up, whatever carries it. */
struct tracked {
    const char *name, *parent, *socket;
    bool exists;
    struct point at;
    int64_t facing;
    struct course course; /* it owns the points and times; none if it is standing */
    int64_t start_us;
    struct maybe_int paused_us; /* how far along it waits */
};

/* Set `pool`, and zero the rest. */
struct tracker {
    struct pool *pool;
    struct map by_name;
};

/* Inside pool_run. Returns whom the cue is about, or NULL if it says nothing of how anyone is. */
struct tracked *tracker_obey(struct tracker *tracker, const struct cue *cue);
void tracked_catch_up(struct tracked *tracked, int64_t now_us);
/* What carries it in the end; itself if nothing does. */
struct tracked *tracker_last_carrier(const struct tracker *tracker, struct tracked *tracked);
/* Where it is then, or where what carries it is. False if it does not exist. */
bool tracker_locate(const struct tracker *tracker, const char *name, int64_t now_us,
                    struct point *at);
/* Whether it, or what carries it, will move on from there with no further cue. */
bool tracker_is_under_way(const struct tracker *tracker, const char *name, int64_t now_us);

#endif
