/* The arithmetic of variables that change by themselves. */
#include "base/fixed.h"
#include "record/trend.h"
#include "support/test.h"

static struct var moving(int64_t number, int64_t rate) {
    return (struct var){"v", {.kind = VALUE_NUMBER, .number = number}, {.rate = SOME_INT(rate)}};
}

/* 0.001157407 * 86,400 = 99.9999648 */
TEST(a_day_in_ticks_gives_what_a_day_at_once_does) {
    struct var var = moving(0, 1157407);
    for (int64_t second = 0; second <= 86400; second++)
        var = trend_advance(var, second * SECOND_US - (second < 86400 ? 333333 : 0));
    ck_assert_int_eq(var.value.number, 99999);
    ck_assert_int_eq(var.trend.carry, INT64_C(964800000000));
    ck_assert(trend_agree(var, moving(0, 1157407)));
    ck_assert(!trend_agree(var, moving(1, 1157407)));
}

TEST(a_change_of_direction_loses_nothing) {
    struct var var = trend_advance(moving(5000, 700000), SECOND_US);
    var.trend.rate.value = -350000;
    ck_assert_int_eq(trend_advance(var, 3 * SECOND_US).value.number, 5000);
    ck_assert_int_eq(trend_advance(var, 3 * SECOND_US).trend.carry, 0);
    ck_assert_int_eq(trend_advance(var, 23 * SECOND_US).value.number, 4993);
}

TEST(the_fastest_rate_stops_at_the_limit) {
    struct var var = moving(0, -TREND_RATE_LIMIT);
    ck_assert_int_eq(trend_advance(var, 1500001).value.number, -1500001000);
    ck_assert_int_eq(trend_advance(var, NEVER_US).value.number, -TREND_NUMBER_LIMIT);
}

TEST(a_level_is_reached_at_the_first_microsecond_that_is_not_short_of_it) {
    static const int64_t levels[] = {-2000, 0, 1000, 9000};
    struct var var = moving(0, 3000000000);
    var.trend.levels = (struct ints){levels, COUNT_OF(levels)};
    ck_assert_int_eq(trend_next_level_us(&var), 333334);
    var.trend.rate.value = -3000000000;
    ck_assert_int_eq(trend_next_level_us(&var), 666667);
    var.trend.min = SOME_INT(-1999);
    ck_assert_int_eq(trend_next_level_us(&var), NEVER_US);
}
