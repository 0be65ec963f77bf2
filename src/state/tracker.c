/* Where things are, as a game finds it by obeying cues in their order. */
#include "state/tracker.h"

#include "base/fixed.h"

static struct tracked *tracked_named(struct tracker *tracker, const char *name) {
    struct tracked *tracked = map_get_text(&tracker->by_name, name);
    if (tracked)
        return tracked;
    tracked = POOL_NEW(tracker->pool, struct tracked);
    tracked->name = pool_copy_text(tracker->pool, name);
    map_put_text(tracker->pool, &tracker->by_name, tracked->name, tracked);
    return tracked;
}

void tracked_catch_up(struct tracked *tracked, int64_t now_us) {
    if (!tracked->course.points.count)
        return;
    int64_t time_us =
        tracked->paused_us.set ? tracked->paused_us.value : now_us - tracked->start_us;
    tracked->at = course_position(&tracked->course, time_us);
    tracked->facing = course_facing(&tracked->course, time_us, tracked->facing);
}

static void halt(struct pool *pool, struct tracked *tracked, int64_t now_us) {
    tracked_catch_up(tracked, now_us);
    pool_free(pool, tracked->course.points.items);
    pool_free(pool, tracked->course.times_us.items);
    tracked->course = (struct course){0};
}

/* A walk goes at its speed. A flight, or root motion, takes its duration. */
static void set_going(struct pool *pool, struct tracked *tracked, const struct cue *cue) {
    struct points points = cue->points;
    bool timed = cue->kind == CUE_CLIP || cue->duration_us;
    if (!points.count || cue->speed < 0 || (timed && points.count != 2))
        return;
    halt(pool, tracked, cue->at_us);
    int64_t *times = pool_alloc(pool, points.count, sizeof *times);
    if (timed)
        times[0] = fixed_max(cue->duration_us, 0);
    else
        course_time(points, fixed_max(cue->speed, 1), times);
    points.items = pool_copy(pool, points.items, points.count * sizeof *points.items);
    tracked->course = (struct course){points,
                                      {times, points.count - 1},
                                      fixed_clamp(cue->arc_mm, -POINT_LIMIT_MM, POINT_LIMIT_MM),
                                      timed};
    int64_t offset_us = cue->kind == CUE_MOVE ? cue->offset_us : 0;
    tracked->start_us = cue->at_us - offset_us;
    tracked->paused_us = (struct maybe_int){cue->kind == CUE_MOVE && !cue->speed, offset_us};
}

static void set_text(struct pool *pool, const char **field, const char *text) {
    pool_free(pool, *field);
    *field = NULL;
    *field = pool_copy_text(pool, text);
}

static void set_pose(struct pool *pool, struct tracked *tracked, const struct cue *cue) {
    if (cue->at.set || cue->parent) {
        halt(pool, tracked, cue->at_us);
        set_text(pool, &tracked->parent, cue->parent);
        set_text(pool, &tracked->socket, cue->socket);
    }
    if (cue->at.set)
        tracked->at = cue->at.value;
    if (cue->facing.set)
        tracked->facing = cue->facing.value;
}

struct tracked *tracker_obey(struct tracker *tracker, const struct cue *cue) {
    if (!cue->actor || cue->kind >= CUE_SOUND)
        return NULL;
    struct tracked *tracked = tracked_named(tracker, cue->actor);
    if (cue->kind == CUE_SPAWN || cue->kind == CUE_REMOVE)
        tracked->exists = cue->kind == CUE_SPAWN;
    set_pose(tracker->pool, tracked, cue);
    set_going(tracker->pool, tracked, cue);
    return tracked;
}

struct tracked *tracker_last_carrier(const struct tracker *tracker, struct tracked *tracked) {
    for (size_t depth = 0; tracked->parent && depth < tracker->by_name.count; depth++) {
        struct tracked *carrier = map_get_text(&tracker->by_name, tracked->parent);
        if (!carrier)
            break;
        tracked = carrier;
    }
    return tracked;
}

bool tracker_locate(const struct tracker *tracker, const char *name, int64_t now_us,
                    struct point *at) {
    struct tracked *tracked = map_get_text(&tracker->by_name, name);
    if (!tracked || !tracked->exists)
        return false;
    tracked = tracker_last_carrier(tracker, tracked);
    tracked_catch_up(tracked, now_us);
    *at = tracked->at;
    return true;
}

bool tracker_is_under_way(const struct tracker *tracker, const char *name, int64_t now_us) {
    struct tracked *tracked = map_get_text(&tracker->by_name, name);
    if (!tracked)
        return false;
    tracked = tracker_last_carrier(tracker, tracked);
    return tracked->course.points.count && !tracked->paused_us.set &&
           now_us - tracked->start_us < course_duration_us(&tracked->course);
}
