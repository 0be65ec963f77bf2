/* Wide multiplication, square roots, and trigonometry by CORDIC, all in 64-bit integers. */
#include "base/fixed.h"

#include "base/error.h"

/* Long multiplication and division at once, a bit at a time: 32-bit targets have no wider type. */
static uint64_t scale_wide(uint64_t a, uint64_t b, uint64_t divisor, uint64_t *rest) {
    uint64_t quotient = 0;
    *rest = 0;
    for (int bit = 63; bit >= 0; bit--) {
        quotient *= 2;
        *rest *= 2;
        if (*rest >= divisor) {
            *rest -= divisor;
            quotient++;
        }
        if (b >> bit & 1) {
            *rest += a % divisor;
            quotient += a / divisor + *rest / divisor;
            *rest %= divisor;
        }
    }
    return quotient;
}

static uint64_t magnitude_of(int64_t value) {
    return value < 0 ? -(uint64_t)value : (uint64_t)value;
}

int64_t fixed_scale(int64_t value, int64_t numerator, int64_t denominator) {
    ENSURE(denominator > 0);
    uint64_t a = magnitude_of(value);
    uint64_t b = magnitude_of(numerator);
    uint64_t divisor = (uint64_t)denominator;
    uint64_t product = 0;
    uint64_t quotient = 0;
    uint64_t rest = 0;
    if (__builtin_mul_overflow(a, b, &product)) {
        quotient = scale_wide(a, b, divisor, &rest);
    } else {
        quotient = product / divisor;
        rest = product % divisor;
    }
    int64_t magnitude = (int64_t)((quotient + (rest >= divisor - rest)) & INT64_MAX);
    return (value < 0) != (numerator < 0) ? -magnitude : magnitude;
}

int64_t fixed_sqrt(uint64_t value) {
    if (value == 0)
        return 0;
    /* Newton's method from a power of two. The first step is within 7% of the root, two more within
     * 2^-19, and one more within 2^-39; none is below its floor. */
    int half_bits = (64 - __builtin_clzll(value)) / 2;
    uint64_t root = ((UINT64_C(1) << half_bits) + (value >> half_bits)) / 2;
    root = (root + value / root) / 2;
    root = (root + value / root) / 2;
    if (value >> 36)
        root = (uint64_t)fixed_min((int64_t)(root + value / root) / 2, UINT32_MAX);
    root -= root * root > value;
    return (int64_t)(root + (value - root * root > root));
}

int64_t fixed_wrap_angle(int64_t angle) {
    return (angle % FULL_TURN + FULL_TURN) % FULL_TURN;
}

/* turns[i] is atan(2^-i), in 65536ths of an angle unit. The CORDIC rotations stretch a vector of
 * `shrunk_length` to 2^40. */
static const int64_t turns[] = {2949120000, 1740967194, 919879252, 466945071, 234378650, 117303582,
                                58666104,   29334842,   14667645,  7333850,   3666929,   1833465,
                                916732,     458366,     229183,    114592,    57296,     28648,
                                14324,      7162,       3581,      1790,      895,       448,
                                224,        112,        56,        28,        14,        7};
static const int64_t shrunk_length = 667681663043;
enum { TURN_SCALE = 65536, QUARTER_TURN = FULL_TURN / 4 };

static int64_t halved(int64_t value, unsigned times) {
    return value < 0 ? -(-value >> times) : value >> times;
}

/* Turns (x, z) by turns[step], towards +X or away, and returns the angle turned. */
static int64_t turn(int64_t *x, int64_t *z, unsigned step, bool towards_x) {
    int64_t sign = towards_x ? 1 : -1;
    int64_t old_x = *x;
    *x += sign * halved(*z, step);
    *z -= sign * halved(old_x, step);
    return sign * turns[step];
}

int64_t fixed_heading(int64_t x, int64_t z) {
    if (x == 0 && z == 0)
        return 0;
    int64_t angle = z < 0 ? (int64_t)FULL_TURN / 2 * TURN_SCALE : 0;
    int spare_bits = __builtin_clzll((uint64_t)(fixed_abs(x) | fixed_abs(z))) - 4;
    int64_t stretch = (z < 0 ? -1 : 1) * (INT64_C(1) << spare_bits);
    x *= stretch;
    z *= stretch;
    for (unsigned step = 0; step < COUNT_OF(turns); step++)
        angle -= turn(&x, &z, step, x < 0);
    return fixed_wrap_angle(fixed_scale(angle, 1, TURN_SCALE));
}

void fixed_direction(int64_t angle, int64_t *x, int64_t *z) {
    angle = fixed_wrap_angle(angle);
    int64_t rest = angle % QUARTER_TURN * TURN_SCALE;
    *x = 0;
    *z = UNIT_LENGTH;
    if (rest) {
        *z = shrunk_length;
        for (unsigned step = 0; step < COUNT_OF(turns); step++)
            rest -= turn(x, z, step, rest > 0);
        *x = halved(*x, 10);
        *z = halved(*z, 10);
    }
    for (; angle >= QUARTER_TURN; angle -= QUARTER_TURN) {
        int64_t old_x = *x;
        *x = *z;
        *z = -old_x;
    }
}
