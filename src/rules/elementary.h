/* Deterministic replacements for the libm functions that Lua's `math` offers, which each C library
 * rounds differently. They use only +, -, * and /, which IEEE 754 defines exactly. Outside its
 * domain, each returns the same NaN. */
#pragma once

/* Angles are in radians. Accuracy falls beyond a million, and the domain ends at 2^50. */
double elementary_sin(double angle);
double elementary_cos(double angle);
double elementary_tan(double angle);
double elementary_asin(double x);
double elementary_acos(double x);
/* Like atan2. */
double elementary_atan(double y, double x);

double elementary_exp(double x);
double elementary_log(double x);
/* Returns the logarithm to a base. Exact when x is a whole power of the base. */
double elementary_log_to(double x, double base);
double elementary_pow(double base, double exponent);
