/* A timed line through space. The simulation, the renderer and a reader of the journal all find
 * positions with these functions, so they agree to the millimetre. */
#ifndef TROUPE_RECORD_COURSE_H
#define TROUPE_RECORD_COURSE_H

#include "record/type.h"

struct course {
    struct points points; /* one or more */
    struct ints times_us; /* when each point after the first is reached, from the start */
    int64_t arc_mm;       /* how far above the line it flies at half time */
    bool steady;          /* whoever follows it keeps their facing */
};

/* Fills in the times, one fewer than the points, for a constant speed. */
void course_time(struct points points, int64_t speed, int64_t *times_us);
/* Whether the points and times fit together; for a course from a recording. */
bool course_is_sound(const struct course *course);
int64_t course_duration_us(const struct course *course);
/* The index of the first point that is still ahead; the count of points if none is. */
size_t course_ahead(const struct course *course, int64_t time_us);
struct point course_position(const struct course *course, int64_t time_us);
/* The way last or now walked; `before` if there is none. */
int64_t course_facing(const struct course *course, int64_t time_us, int64_t before);

#endif
