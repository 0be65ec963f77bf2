/* Integer arithmetic and points, against libm and 128-bit integers. */
#include "base/fixed.h"
#include "base/point.h"
#include "base/random.h"
#include "support/test.h"

#include <math.h>

enum { DRAWS = 50000 };

static const double radians_per_unit = 2 * M_PI / FULL_TURN;

/* Every size up to `bits` is as likely as any other. */
static int64_t any_number(struct random *random, int bits) {
    uint64_t widest = random_next(random) >> (64 - bits);
    int64_t size = (int64_t)(widest >> random_below(random, (uint64_t)bits));
    return random_below(random, 2) ? size : -size;
}

TEST(division_rounds_down_or_up_whatever_the_sign) {
    for (int value = -20; value <= 20; value++)
        for (int divisor = 1; divisor < 8; divisor++)
            REQUIRE(fixed_div_floor(value, divisor) == (int)floor((double)value / divisor) &&
                        fixed_div_ceil(value, divisor) == (int)ceil((double)value / divisor),
                    "%d / %d", value, divisor);
}

#ifdef __SIZEOF_INT128__
TEST(scaling_agrees_with_wide_integers) {
    struct random random = {.key = 1};
    for (int i = 0; i < DRAWS; i++) {
        int64_t a = any_number(&random, 63);
        int64_t b = any_number(&random, 63);
        int64_t divisor = fixed_max(1, fixed_abs(any_number(&random, 63)));
        __int128 size = ((__int128)fixed_abs(a) * fixed_abs(b) + divisor / 2) / divisor;
        REQUIRE(size > INT64_MAX ||
                    fixed_scale(a, b, divisor) == ((a < 0) != (b < 0) ? -size : size),
                "draw %d", i);
    }
}

TEST(a_square_root_is_the_nearest_integer) {
    struct random random = {.key = 2};
    for (uint64_t i = 1; i < DRAWS; i++) {
        uint64_t value = i < 2000 ? i : (random_next(&random) >> (i % 64)) | 1;
        __int128 twice = (__int128)2 * fixed_sqrt(value);
        REQUIRE((twice - 1) * (twice - 1) < (__int128)4 * value &&
                    (__int128)4 * value < (twice + 1) * (twice + 1),
                "draw %d", (int)i);
    }
}
#else
TEST(scaling_and_square_roots_agree_with_wide_integers) {
    SKIP("this compiler has no 128-bit integers");
}
#endif

TEST(a_square_root_is_right_beside_each_square_and_each_halfway_point) {
    struct random random = {.key = 7};
    for (int i = 0; i < DRAWS; i++) {
        int64_t root = i < 64 ? (INT64_C(2) << i % 31) - i / 32 + 1
                              : fixed_max(2, fixed_abs(any_number(&random, 32)));
        uint64_t square = (uint64_t)root * (uint64_t)root;
        REQUIRE(fixed_sqrt(square - 1) == root && fixed_sqrt(square) == root &&
                    fixed_sqrt(square + (uint64_t)root) == root &&
                    fixed_sqrt(square + (uint64_t)root + 1) == root + 1,
                "beside the square of %lld", (long long)root);
    }
}

TEST(the_ends_of_the_range_do_not_overflow) {
    ck_assert_int_eq(fixed_scale(INT64_MIN, 1, 2), INT64_MIN / 2);
    ck_assert_int_eq(fixed_scale(INT64_MAX, INT64_MAX, INT64_MAX), INT64_MAX);
    ck_assert_int_eq(fixed_wrap_angle(INT64_MIN), 304192);
    ck_assert_int_eq(fixed_sqrt(UINT64_MAX), INT64_C(1) << 32);
    ck_assert_int_eq(fixed_sqrt(0), 0);
}

TEST(a_heading_is_atan2_rounded) {
    struct random random = {.key = 3};
    for (int i = 0; i < DRAWS; i++) {
        int64_t x = any_number(&random, 40);
        int64_t z = any_number(&random, 40);
        int64_t heading = fixed_heading(x, z);
        double exact = atan2((double)x, (double)z) / radians_per_unit;
        REQUIRE(heading >= 0 && heading < FULL_TURN &&
                    fabs(remainder((double)heading - exact, FULL_TURN)) < 0.501,
                "draw %d", i);
    }
}

TEST(a_direction_is_sine_and_cosine) {
    for (int angle = -FULL_TURN; angle <= FULL_TURN; angle += 9) {
        int64_t x = 0;
        int64_t z = 0;
        fixed_direction(angle, &x, &z);
        double error = hypot((double)x - sin(angle * radians_per_unit) * UNIT_LENGTH,
                             (double)z - cos(angle * radians_per_unit) * UNIT_LENGTH);
        REQUIRE(error < (angle % (FULL_TURN / 4) ? 8 : 0.001), "%g at %d", error, angle);
        REQUIRE(fixed_heading(x, z) == fixed_wrap_angle(angle), "back from %d", angle);
    }
}

TEST(ticks_tile_time_at_every_rate) {
    for (int rate = 1; rate <= 240; rate++) {
        for (int tick = 1; tick < 300; tick++) {
            int64_t start_us = tick_start_us(tick, rate);
            REQUIRE(tick_containing(start_us, rate) == tick &&
                        tick_containing(start_us - 1, rate) == tick - 1 &&
                        tick_at_or_after(start_us, rate) == tick &&
                        tick_at_or_after(start_us + 1, rate) == tick + 1,
                    "tick %d at %d a second", tick, rate);
        }
    }
}

TEST(points_measure_up_to_their_limit) {
    struct point low = point_make(INT64_MIN, INT64_MIN, INT64_MIN);
    struct point high = point_make(INT64_MAX, INT64_MAX, INT64_MAX);
    ck_assert_int_eq(point_distance(low, high), llround(sqrt(3) * 2 * POINT_LIMIT_MM));
    ck_assert(point_equal(point_between(low, high, 1, 2), (struct point){0}));
    const struct point route[] = {{0, 0, 0}, {3, 0, 4}, {3, 12, 9}};
    ck_assert_int_eq(points_length((struct points){route, 3}), 18);
}

TEST(facing_along_x_turns_forward_into_x) {
    struct point origin = {10, 20, 30};
    struct point placed = point_offset(origin, 90000, (struct point){1, 2, 500});
    ck_assert(point_equal(placed, (struct point){510, 22, 29}));
    ck_assert_int_eq(point_heading(origin, (struct point){510, 0, 30}, 7), 90000);
    ck_assert_int_eq(point_heading(origin, (struct point){10, 0, 30}, 7), 7);
}
