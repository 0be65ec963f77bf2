/* Decimal text to scaled integers and back, with no floating point and no locale. */
#ifndef TROUPE_BASE_DECIMAL_H
#define TROUPE_BASE_DECIMAL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { DECIMAL_TEXT_SIZE = 24 };

enum decimal_result {
    DECIMAL_EXACT,
    DECIMAL_ROUNDED, /* it had more places than asked for; halves go away from zero */
    DECIMAL_TOO_LARGE,
    DECIMAL_INVALID,
};

/* Reads all of `text` as [+-]digits[.digits][e[+-]digits], times 10^places. */
enum decimal_result decimal_parse(const char *text, size_t size, int places, int64_t *value);
/* Writes value / 10^places with no trailing zeroes. Returns `text`. */
const char *decimal_format(int64_t value, int places, char text[DECIMAL_TEXT_SIZE]);

#endif
