/* Variables that change by themselves. One is a value at a moment and a rate, so it costs nothing
 * until it is read, and reading it more often changes nothing. */
#ifndef TROUPE_RECORD_TREND_H
#define TROUPE_RECORD_TREND_H

#include "record/op.h"

/* Numbers stop here, so that each stays exact in a JSON client's double. */
#define TREND_NUMBER_LIMIT (INT64_C(1) << 52)
#define TREND_RATE_LIMIT INT64_C(1000000000000000)

enum { TREND_RATE_PLACES = 9 };

extern const struct type type_trend;

/* Whether it has a rate, a bound or a level. */
bool trend_is_set(const struct trend *trend);
/* The nearest number that its bounds allow. */
int64_t trend_bound(const struct trend *trend, int64_t number);
/* The same variable, described from a later moment. Nothing is rounded away. */
struct var trend_advance(struct var var, int64_t time_us);
/* The first moment at which it reaches a level that lies ahead of it, or NEVER_US. */
int64_t trend_next_level_us(const struct var *var);
/* Whether they are alike from the later of their moments on. */
bool trend_agree(struct var a, struct var b);

#endif
