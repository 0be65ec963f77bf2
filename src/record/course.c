/* Positions and headings along a course. */
#include "record/course.h"

#include "record/course_bounds.h"

void course_time(struct points points, int64_t speed, int64_t *times_us) {
    int64_t length_mm = 0;
    for (size_t i = 1; i < points.count; i++) {
        length_mm += point_distance(points.items[i - 1], points.items[i]);
        times_us[i - 1] = fixed_scale(length_mm, SECOND_US, speed);
    }
}

static int64_t time_of(const struct course *course, size_t point) {
    return point ? course->times_us.items[point - 1] : 0;
}

bool course_is_valid(const struct course *course) {
    if (course->points.count != course->times_us.count + 1)
        return false;
    for (size_t i = 1; i < course->points.count; i++)
        if (time_of(course, i) < time_of(course, i - 1))
            return false;
    return fixed_abs(course->arc_mm) <= POINT_LIMIT_MM;
}

int64_t course_duration_us(const struct course *course) {
    return time_of(course, course->times_us.count);
}

size_t course_ahead(const struct course *course, int64_t time_us) {
    size_t low = 1;
    size_t high = course->points.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (time_of(course, middle) > time_us)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

/* Returns the point on the straight line to the point `ahead`. */
static struct point chord_position(const struct course *course, size_t ahead, int64_t time_us) {
    const struct point *points = course->points.items;
    int64_t left_us = time_of(course, ahead - 1);
    return point_between(points[ahead - 1], points[ahead], time_us - left_us,
                         time_of(course, ahead) - left_us);
}

/* Returns the arc's height, which is in proportion both to the time gone and to the time to go. */
static int64_t rise_mm(const struct course *course, int64_t gone_us, int64_t to_go_us) {
    int64_t whole_us = course_duration_us(course);
    int64_t rise = fixed_scale(4 * course->arc_mm * FIXED_ONE, gone_us, whole_us);
    return fixed_scale(fixed_scale(rise, to_go_us, whole_us), 1, FIXED_ONE);
}

struct point course_position(const struct course *course, int64_t time_us) {
    time_us = fixed_max(time_us, 0);
    size_t ahead = course_ahead(course, time_us);
    if (ahead == course->points.count)
        return course->points.items[ahead - 1];
    struct point at = chord_position(course, ahead, time_us);
    if (!course->arc_mm)
        return at;
    return point_make(at.x, at.y + rise_mm(course, time_us, course_duration_us(course) - time_us),
                      at.z);
}

struct course_bounds course_bounds(const struct course *course, size_t ahead, int64_t first_us,
                                   int64_t last_us) {
    struct point first = chord_position(course, ahead, first_us);
    struct point last = chord_position(course, ahead, last_us);
    struct course_bounds bounds = {.first = first, .last = last};
    if (!course->arc_mm)
        return bounds;
    int64_t whole_us = course_duration_us(course);
    int64_t least_mm = rise_mm(course, first_us, whole_us - last_us);
    int64_t most_mm = rise_mm(course, last_us, whole_us - first_us);
    bounds.least_rise_mm = fixed_min(least_mm, most_mm);
    bounds.most_rise_mm = fixed_max(least_mm, most_mm);
    return bounds;
}

int64_t course_facing(const struct course *course, int64_t time_us, int64_t before) {
    const struct point *points = course->points.items;
    size_t ahead = course_ahead(course, time_us);
    for (size_t i = ahead - (ahead == course->points.count); i > 0 && !course->steady; i--) {
        int64_t heading = point_heading(points[i - 1], points[i], -1);
        if (heading >= 0)
            return heading;
    }
    return before;
}
