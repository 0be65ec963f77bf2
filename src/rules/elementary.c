/* Each function reduces its argument to a small range, and sums a Taylor series.
 *
 * The build forbids fused multiply-adds. Constants are hexadecimal or cast, because a compiler for
 * the x87 would keep extra digits of a decimal one. */
#include "rules/elementary.h"

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

#define PI 0x1.921fb54442d18p+1
/* Each constant is split in two. The head has so few bits that its product with a count is
 * exact. */
#define HALF_PI_HEAD 0x1.921fb544p+0
#define HALF_PI_TAIL 0x1.0b4611a626331p-34
#define LN_2_HEAD 0x1.62e42feep-1
#define LN_2_TAIL 0x1.a39ef35793c76p-33
#define WHOLE_LIMIT 0x1p50
#define EXP_LIMIT 750 /* beyond this, exp is infinite or 0 */

/* The first term that is left out is smaller than a double's last bit. */
enum { SINE_TERMS = 10, EXP_TERMS = 15, ODD_TERMS = 27 };

static int64_t nearest_whole(double x) {
    return (int64_t)(x + (x < 0 ? -0.5 : 0.5));
}

static bool is_whole(double x) {
    return fabs(x) < WHOLE_LIMIT && x == (double)(int64_t)x;
}

/* Returns sin(angle + quarters * pi / 2). */
static double shifted_sine(double angle, int64_t quarters) {
    if (!(fabs(angle) < WHOLE_LIMIT))
        return NAN;
    int64_t passed = nearest_whole(angle / (PI / 2));
    double rest = angle - (double)passed * HALF_PI_HEAD - (double)passed * HALF_PI_TAIL;
    uint64_t quadrant = (uint64_t)(passed + quarters) % 4;
    bool sine = quadrant % 2 == 0;
    double sum = 1;
    for (int n = 2 * SINE_TERMS + sine; n > 1; n -= 2)
        sum = 1 - sum * rest * rest / (n * (n - 1));
    sum *= sine ? rest : 1;
    return quadrant < 2 ? sum : -sum;
}

double elementary_sin(double angle) {
    return shifted_sine(angle, 0);
}

double elementary_cos(double angle) {
    return shifted_sine(angle, 1);
}

double elementary_tan(double angle) {
    return shifted_sine(angle, 0) / shifted_sine(angle, 1);
}

/* Returns x (1 + s/3 + s^2/5 + ...), which is atan(x) if s = -x^2, and atanh(x) if s = x^2. */
static double odd_series(double x, double s) {
    double sum = 0;
    for (int n = 2 * ODD_TERMS - 1; n > 0; n -= 2)
        sum = (double)(1.0 / n) + s * sum;
    return x * sum;
}

double elementary_atan(double y, double x) {
    if (isnan(x) || isnan(y))
        return NAN;
    bool steep = fabs(y) > fabs(x);
    double slope = steep ? fabs(x / y) : fabs(y / x);
    if (isnan(slope))
        slope = isinf(x) ? 1 : 0;
    bool from_diagonal = slope > 0.5;
    double rest = from_diagonal ? (slope - 1) / (slope + 1) : slope;
    double angle = (from_diagonal ? PI / 4 : 0) + odd_series(rest, -rest * rest);
    angle = steep ? PI / 2 - angle : angle;
    angle = signbit(x) ? PI - angle : angle;
    return signbit(y) ? -angle : angle;
}

/* Returns sqrt(1 - side^2), by Newton's method from above. */
static double other_side(double side) {
    double square = (1 - side) * (1 + side);
    if (!(square > 0))
        return square == 0 ? 0 : NAN;
    for (double root = 1;;) {
        double next = (root + square / root) / 2;
        if (next >= root)
            return root;
        root = next;
    }
}

double elementary_asin(double x) {
    return elementary_atan(x, other_side(x));
}

double elementary_acos(double x) {
    return elementary_atan(other_side(x), x);
}

static double whole_power(double base, int64_t exponent) {
    double result = 1;
    for (int64_t left = exponent < 0 ? -exponent : exponent; left; left /= 2) {
        result *= left % 2 ? base : 1;
        base *= base;
    }
    return exponent < 0 ? 1 / result : result;
}

double elementary_exp(double x) {
    if (!(fabs(x) < EXP_LIMIT))
        return isnan(x) ? NAN : x > 0 ? INFINITY : 0;
    int64_t doublings = nearest_whole(x / LN_2_HEAD);
    double rest = x - (double)doublings * LN_2_HEAD - (double)doublings * LN_2_TAIL;
    double sum = 1;
    for (int n = EXP_TERMS; n > 0; n--)
        sum = 1 + sum * rest / n;
    /* In two halves, since the whole factor may be out of range when the result is not. */
    return sum * whole_power(2, doublings / 2) * whole_power(2, doublings - doublings / 2);
}

double elementary_log(double x) {
    if (!(x > 0) || isinf(x))
        return x == 0 ? -INFINITY : x > 0 ? x : NAN;
    int doublings = 0;
    for (; x > 1.5; doublings++)
        x /= 2;
    for (; x < 0.75; doublings--)
        x *= 2;
    double rest = (x - 1) / (x + 1);
    return doublings * LN_2_HEAD + (doublings * LN_2_TAIL + 2 * odd_series(rest, rest * rest));
}

double elementary_log_to(double x, double base) {
    double result = elementary_log(x) / elementary_log(base);
    if (!(fabs(result) < WHOLE_LIMIT))
        return isnan(result) ? NAN : result;
    int64_t whole = nearest_whole(result);
    return whole_power(base, whole) == x ? (double)whole : result;
}

double elementary_pow(double base, double exponent) {
    if (is_whole(exponent))
        return whole_power(base, (int64_t)exponent);
    double result = base == 1 ? 1 : elementary_exp(exponent * elementary_log(base));
    /* Make the root of a perfect square or cube exactly whole. */
    if (!(fabs(result) < WHOLE_LIMIT) || !is_whole(1 / exponent))
        return result;
    double root = (double)nearest_whole(result);
    return whole_power(root, (int64_t)(1 / exponent)) == base ? root : result;
}
