/* Converts decimal text to scaled integers and back, with no floating point and no locale. With 3
 * places, "1.5" is 1500. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { DECIMAL_TEXT_SIZE = 24 };

enum decimal_result {
    DECIMAL_EXACT,
    DECIMAL_ROUNDED, /* digits beyond `places` were rounded, halves away from zero */
    DECIMAL_TOO_LARGE,
    DECIMAL_INVALID,
};

/* Parses all of `text` as [+-]digits[.digits][e[+-]digits], and sets `value` to that number times
 * 10^places. */
enum decimal_result decimal_parse(const char *text, size_t size, int places, int64_t *value);
/* Writes value / 10^places with no trailing zeroes. Returns `text`. */
const char *decimal_format(int64_t value, int places, char text[DECIMAL_TEXT_SIZE]);
