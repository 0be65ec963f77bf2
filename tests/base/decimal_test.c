/* Decimal text, against values worked out by hand and against strtod. */
#include "base/decimal.h"
#include "base/random.h"
#include "support/test.h"

#include <math.h>
#include <stdlib.h>

static const struct {
    const char *text;
    enum decimal_result result;
    int64_t thousandths;
} readings[] = {
    {"1.5", DECIMAL_EXACT, 1500},
    {"+.25", DECIMAL_EXACT, 250},
    {"-7.", DECIMAL_EXACT, -7000},
    {"12e-3", DECIMAL_EXACT, 12},
    {"0e99999999999999999999", DECIMAL_EXACT, 0},
    {"0000000000000000000000001.000000000000000000000", DECIMAL_EXACT, 1000},
    {"9223372036854775.807", DECIMAL_EXACT, INT64_MAX},
    {"-0.0005", DECIMAL_ROUNDED, -1},
    {"0.00049999", DECIMAL_ROUNDED, 0},
    {"9e-99999999999999999999", DECIMAL_ROUNDED, 0},
    {"9223372036854775.8075", DECIMAL_TOO_LARGE, 0},
    {"1e99999999999999999999", DECIMAL_TOO_LARGE, 0},
    {"", DECIMAL_INVALID, 0},
    {"-.", DECIMAL_INVALID, 0},
    {"1e", DECIMAL_INVALID, 0},
    {"1,5", DECIMAL_INVALID, 0},
    {"1.2.3", DECIMAL_INVALID, 0},
    {" 1", DECIMAL_INVALID, 0},
    {"0x10", DECIMAL_INVALID, 0},
    {"nan", DECIMAL_INVALID, 0},
};

TEST_EACH(text_is_read_or_refused, COUNT_OF(readings)) {
    int64_t value = 0;
    const char *text = readings[index].text;
    ck_assert_int_eq(decimal_parse(text, strlen(text), 3, &value), readings[index].result);
    if (readings[index].result <= DECIMAL_ROUNDED)
        ck_assert_int_eq(value, readings[index].thousandths);
}

TEST(numbers_are_written_without_trailing_zeroes) {
    char text[DECIMAL_TEXT_SIZE];
    ck_assert_str_eq(decimal_format(0, 3, text), "0");
    ck_assert_str_eq(decimal_format(-50, 3, text), "-0.05");
    ck_assert_str_eq(decimal_format(100000, 3, text), "100");
    ck_assert_str_eq(decimal_format(INT64_MIN, 6, text), "-9223372036854.775808");
}

TEST(what_is_written_reads_back) {
    struct random random = {.key = 1};
    for (int i = 0; i < 20000; i++) {
        int64_t value = (int64_t)(random_next(&random) >> (1 + i % 63)) * (i % 2 ? 1 : -1);
        int places = i % 11;
        char text[DECIMAL_TEXT_SIZE];
        int64_t back = 0;
        decimal_format(value, places, text);
        double miss = strtod(text, NULL) * pow(10, places) - (double)value;
        REQUIRE(decimal_parse(text, strlen(text), places, &back) == DECIMAL_EXACT &&
                    back == value && fabs(miss) <= fabs((double)value) * 1e-14,
                "%s", text);
    }
}
