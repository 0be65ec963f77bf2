/* Integer arithmetic for times, lengths and angles.
 *
 * Times are microseconds, lengths millimetres, speeds millimetres a second, angles thousandths of a
 * degree, and rates and other ratios thousandths. */
#pragma once

#include <stdint.h>

#define SECOND_US INT64_C(1000000)
#define NEVER_US INT64_MAX

enum { FIXED_ONE = 1000, FULL_TURN = 360000, UNIT_LENGTH = 1 << 30 };

static inline int64_t fixed_min(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static inline int64_t fixed_max(int64_t a, int64_t b) {
    return a > b ? a : b;
}

static inline int64_t fixed_clamp(int64_t value, int64_t low, int64_t high) {
    return fixed_max(low, fixed_min(value, high));
}

static inline int64_t fixed_abs(int64_t value) {
    return value < 0 ? -value : value;
}

/* These two divide, rounding down and up. `divisor` must be positive. */
static inline int64_t fixed_div_floor(int64_t value, int64_t divisor) {
    return value / divisor - (value % divisor < 0);
}

static inline int64_t fixed_div_ceil(int64_t value, int64_t divisor) {
    return value / divisor + (value % divisor > 0);
}

/* Returns value * numerator / denominator, rounding halves away from zero. The product may exceed
 * 64 bits; the result must not. */
int64_t fixed_scale(int64_t value, int64_t numerator, int64_t denominator);

/* Returns the square root, rounded to the nearest integer. */
int64_t fixed_sqrt(uint64_t value);

/* An angle is a facing: 0 is along +Z, and a quarter turn is along +X. These two return angles in
 * [0, FULL_TURN). */
int64_t fixed_wrap_angle(int64_t angle);
int64_t fixed_heading(int64_t x, int64_t z); /* 0 for (0, 0); |x|, |z| < 2^40 */
/* Sets (x, z) to the vector of length UNIT_LENGTH that points along `angle`. Exact on the axes. */
void fixed_direction(int64_t angle, int64_t *x, int64_t *z);

/* Tick n covers the microseconds from tick_start_us(n) up to tick_start_us(n + 1). */
static inline int64_t tick_start_us(int64_t tick, int64_t tick_rate) {
    return fixed_div_ceil(tick * SECOND_US, tick_rate);
}

static inline int64_t tick_containing(int64_t time_us, int64_t tick_rate) {
    return time_us * tick_rate / SECOND_US;
}

static inline int64_t tick_at_or_after(int64_t time_us, int64_t tick_rate) {
    return time_us > 0 ? tick_containing(time_us - 1, tick_rate) + 1 : 0;
}
