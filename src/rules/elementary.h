/* The functions that each C library rounds in its own way, made of sums, products and quotients
 * alone, which IEEE 754 fixes to the bit. Outside its domain each gives the same not-a-number. */
#ifndef TROUPE_RULES_ELEMENTARY_H
#define TROUPE_RULES_ELEMENTARY_H

/* An angle is in radians. Past a million it loses accuracy, and past 2^50 it is out of domain. */
double elementary_sin(double angle);
double elementary_cos(double angle);
double elementary_tan(double angle);
double elementary_asin(double x);
double elementary_acos(double x);
/* Of y / x, in their quadrant. */
double elementary_atan(double y, double x);

double elementary_exp(double x);
double elementary_log(double x);
/* Exact for a whole power of the base. */
double elementary_log_to(double x, double base);
double elementary_pow(double base, double exponent);

#endif
