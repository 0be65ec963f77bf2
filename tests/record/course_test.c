/* Positions and facings along a timed line. */
#include "record/course.h"
#include "support/test.h"

/* 3 m along +X, a pause for nothing, then 4 m along -Z, at 2 m/s. */
static const struct point corner[] = {{0, 0, 0}, {3000, 0, 0}, {3000, 0, 0}, {3000, 0, -4000}};

static const struct {
    int64_t time_us;
    struct point at;
    int64_t facing;
} moments[] = {
    {-5, {0, 0, 0}, 90000},
    {750000, {1500, 0, 0}, 90000},
    {1500000, {3000, 0, 0}, 180000},
    {2500000, {3000, 0, -2000}, 180000},
    {9000000, {3000, 0, -4000}, 180000},
};

TEST_EACH(a_walk_is_where_its_speed_puts_it, COUNT_OF(moments)) {
    int64_t times_us[3];
    struct course course = {.points = {corner, 4}, .times_us = {times_us, 3}};
    course_time(course.points, 2000, times_us);
    ck_assert(course_is_valid(&course));
    ck_assert_int_eq(course_duration_us(&course), 3500000);
    ck_assert(point_equal(course_position(&course, moments[index].time_us), moments[index].at));
    ck_assert_int_eq(course_facing(&course, moments[index].time_us, 7), moments[index].facing);
}

TEST(a_flight_rises_in_a_parabola_and_keeps_its_facing) {
    struct course course = {{corner, 2}, {&(int64_t){4000000}, 1}, .arc_mm = 2000, .steady = true};
    static const int32_t heights_mm[] = {0, 1500, 2000, 1500, 0};
    for (int64_t second = 0; second < 5; second++)
        ck_assert_int_eq(course_position(&course, second * 1000000).y, heights_mm[second]);
    ck_assert_int_eq(course_facing(&course, 1, 7), 7);
}

TEST(a_single_point_is_a_course_but_times_that_do_not_fit_are_not) {
    struct course still = {.points = {&corner[1], 1}};
    ck_assert(course_is_valid(&still) && point_equal(course_position(&still, 5), corner[1]));
    ck_assert_int_eq(course_facing(&still, 5, 7), 7);
    ck_assert(!course_is_valid(&(struct course){0}));
    ck_assert(!course_is_valid(&(struct course){.points = {corner, 2}}));
    ck_assert(!course_is_valid(
        &(struct course){.points = {corner, 3}, .times_us = {(int64_t[]){5, 4}, 2}}));
}
