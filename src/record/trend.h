/* Trends: variables that change by themselves, such as hunger. A trend stores
 * a value at one moment and a rate. So it costs nothing until it is read, and reading it more often
 * does not change the result. */
#pragma once

#include "record/structs.h"

/* Numbers are clamped here, so that each stays exact in a JSON client's double. */
#define TREND_NUMBER_LIMIT (INT64_C(1) << 52)
#define TREND_RATE_LIMIT INT64_C(1000000000000000)

enum { TREND_RATE_PLACES = 9 };

/* Returns whether the trend has a rate, a bound or a level. */
bool trend_is_set(const struct trend *trend);
/* Returns `number` clamped to the trend's bounds. */
int64_t trend_bound(const struct trend *trend, int64_t number);
/* Returns the variable as it is at a later time. Nothing is lost to rounding. */
struct var trend_advance(struct var var, int64_t time_us);
/* Returns the first time at which the variable reaches a level ahead of it, or NEVER_US. */
int64_t trend_next_level_us(const struct var *var);
/* Returns whether two variables are equal from the later of their two moments on. */
bool trend_agree(struct var a, struct var b);
