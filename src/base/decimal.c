/* Decimal text to scaled integers and back, with no floating point and no locale. */
#include "base/decimal.h"

static bool is_digit(const char *at, const char *end) {
    return at < end && *at >= '0' && *at <= '9';
}

static const char *skip_digits(const char *at, const char *end) {
    while (is_digit(at, end))
        at++;
    return at;
}

static bool take_sign(const char **at, const char *end) {
    bool negative = *at < end && **at == '-';
    *at += negative || (*at < end && **at == '+');
    return negative;
}

/* Everything after the digits: nothing, or an exponent. */
static bool parse_exponent(const char *at, const char *end, int64_t *exponent) {
    *exponent = 0;
    if (at == end)
        return true;
    if (*at != 'e' && *at != 'E')
        return false;
    at++;
    bool negative = take_sign(&at, end);
    if (at == end || skip_digits(at, end) != end)
        return false;
    for (; at < end && *exponent < INT32_MAX; at++)
        *exponent = *exponent * 10 + (*at - '0');
    *exponent *= negative ? -1 : 1;
    return true;
}

static bool push_digit(int64_t *value, int digit) {
    return !__builtin_mul_overflow(*value, 10, value) &&
           !__builtin_add_overflow(*value, digit, value);
}

/* Sets `value` to the integer made of the first `kept` digits, padded with zeroes if there are
 * fewer, and rounded if there are more. */
static enum decimal_result gather(const char *at, const char *end, int64_t kept, int64_t *value) {
    enum decimal_result result = DECIMAL_EXACT;
    *value = 0;
    for (; at < end; at++) {
        if (*at == '.')
            continue;
        if (kept > 0 && !push_digit(value, *at - '0'))
            return DECIMAL_TOO_LARGE;
        if (kept == 0 && *at >= '5' && __builtin_add_overflow(*value, 1, value))
            return DECIMAL_TOO_LARGE;
        if (kept-- <= 0 && *at != '0')
            result = DECIMAL_ROUNDED;
    }
    for (; kept > 0 && *value; kept--)
        if (!push_digit(value, 0))
            return DECIMAL_TOO_LARGE;
    return result;
}

enum decimal_result decimal_parse(const char *text, size_t size, int places, int64_t *value) {
    const char *end = text + size;
    bool negative = take_sign(&text, end);
    const char *dot = skip_digits(text, end);
    bool has_dot = dot < end && *dot == '.';
    const char *tail = has_dot ? skip_digits(dot + 1, end) : dot;
    int64_t exponent = 0;
    if (tail - text == has_dot || !parse_exponent(tail, end, &exponent))
        return DECIMAL_INVALID;
    enum decimal_result result = gather(text, tail, dot - text + exponent + places, value);
    if (negative && result != DECIMAL_TOO_LARGE)
        *value = -*value;
    return result;
}

const char *decimal_format(int64_t value, int places, char text[DECIMAL_TEXT_SIZE]) {
    uint64_t rest = value < 0 ? -(uint64_t)value : (uint64_t)value;
    for (; places > 0 && rest % 10 == 0; places--)
        rest /= 10;
    char reversed[DECIMAL_TEXT_SIZE];
    int count = 0;
    for (int digits = 0; rest || digits <= places; digits++, rest /= 10) {
        if (digits && digits == places)
            reversed[count++] = '.';
        reversed[count++] = (char)('0' + rest % 10);
    }
    char *out = text;
    if (value < 0)
        *out++ = '-';
    while (count)
        *out++ = reversed[--count];
    *out = '\0';
    return text;
}
