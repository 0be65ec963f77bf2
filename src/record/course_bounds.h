/* Where a course can be during a stretch of time. course.c has the code, beside the formulas that
 * it bounds. */
#pragma once

#include "record/course.h"

/* Each coordinate of course_position is between those of `first` and `last`, and within half a
 * millimetre of a linear function of the time. An arc then adds a height in the range given. */
struct course_bounds {
    struct point first, last;
    int64_t least_rise_mm, most_rise_mm;
};

/* course_ahead must be `ahead` at both times, which are not negative and before the course's end.
 * If they are equal, the bounds are exact. */
struct course_bounds course_bounds(const struct course *course, size_t ahead, int64_t first_us,
                                   int64_t last_us);
