/* A course is a polyline with a time for each point. The simulation, the renderer and log readers
 * all find positions with these functions, so they agree to the millimetre. */
#pragma once

#include "record/type.h"

struct course {
    struct points points; /* one or more */
    struct ints times_us; /* when each point after the first is reached, from the start */
    int64_t arc_mm;       /* a flight's height above the line, at half time */
    bool steady;          /* the entity does not turn to face along it */
};

/* Fills in the times, one fewer than the points, for a constant speed. */
void course_time(struct points points, int64_t speed, int64_t *times_us);
/* Returns whether the points and times are consistent. Check any course from a recording. */
bool course_is_valid(const struct course *course);
int64_t course_duration_us(const struct course *course);
/* Returns the index of the first point not yet reached, or the number of points at the end. */
size_t course_ahead(const struct course *course, int64_t time_us);
struct point course_position(const struct course *course, int64_t time_us);
/* Returns the heading of the current or last leg, or `before` if there is none. */
int64_t course_facing(const struct course *course, int64_t time_us, int64_t before);
