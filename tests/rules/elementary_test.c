/* The rules' own elementary functions, against the C library's. */
#include "rules/elementary.h"
#include "support/test.h"

#include <math.h>
#include <stdbool.h>

static double to_the_1_3(double x) {
    return elementary_pow(x, 1.3);
}

static double libm_to_the_1_3(double x) {
    return pow(x, 1.3);
}

static const struct {
    double (*own)(double), (*libm)(double);
    double low, high;
} functions[] = {
    {elementary_sin, sin, -1000, 1000},   {elementary_cos, cos, -1000, 1000},
    {elementary_tan, tan, -10, 10},       {elementary_asin, asin, -1.25, 1.25},
    {elementary_acos, acos, -1.25, 1.25}, {elementary_exp, exp, -700, 800},
    {elementary_log, log, -1, 4},         {elementary_log, log, 0, 1e300},
    {elementary_log, log, 0, 1e-300},     {to_the_1_3, libm_to_the_1_3, -10, 1000},
};

static void require_close(double own, double libm, double x) {
    bool close = isfinite(libm) ? fabs(own - libm) <= 1e-14 * fabs(libm)
                                : own == libm || (isnan(own) && isnan(libm));
    REQUIRE(close, "at %.17g, %.17g is not %.17g", x, own, libm);
}

TEST_EACH(each_is_right_to_fourteen_digits, COUNT_OF(functions)) {
    enum { STEPS = 5000 };
    for (int i = 0; i <= STEPS; i++) {
        double x =
            functions[index].low + (functions[index].high - functions[index].low) * i / STEPS;
        require_close(functions[index].own(x), functions[index].libm(x), x);
    }
    require_close(functions[index].own(INFINITY), functions[index].libm(INFINITY), INFINITY);
    require_close(functions[index].own(NAN), NAN, NAN);
}

TEST(the_arc_tangent_finds_the_quadrant) {
    static const double sides[] = {-INFINITY, -7,  -1,  -0.4, -0.0, 0,
                                   1e-9,      0.5, 0.6, 1,    3,    INFINITY};
    for (size_t i = 0; i < COUNT_OF(sides); i++)
        for (size_t k = 0; k < COUNT_OF(sides); k++)
            require_close(elementary_atan(sides[i], sides[k]), atan2(sides[i], sides[k]), sides[i]);
}

TEST(whole_answers_are_exact) {
    ck_assert(elementary_log_to(1000, 10) == 3);
    ck_assert(elementary_log_to(0.125, 2) == -3);
    ck_assert(elementary_pow(-3, 5) == -243);
    ck_assert(elementary_pow(2, -2) == 0.25);
    ck_assert(elementary_pow(49, 0.5) == 7);
    ck_assert(elementary_pow(0, 0.5) == 0);
    ck_assert(elementary_exp(0) == 1);
    ck_assert(elementary_cos(0) == 1);
}
