/* How long a test keeps its present result if no row changes, while entities follow their routes
 * and variables their rates.
 *
 * Positions and values are rounded, so no formula gives the exact microsecond of a change. Instead
 * a stretch of time is bounded, and is halved until the bounds settle the test. A forecast may end
 * early, which costs only another look. It never ends late. */
#pragma once

#include "sim/steps/condition.h"

struct forecast {
    bool holds;
    int64_t until_us; /* the first time at which it may differ: after now, or NEVER_US */
};

/* Returns true only if the test has its present result from `first_us` to `last_us`, inclusive. */
typedef bool forecast_probe(const void *context, int64_t first_us, int64_t last_us);
/* Returns an `until_us` that is at most `end_us`. */
int64_t forecast_until_us(forecast_probe *is_settled, const void *context, int64_t now_us,
                          int64_t end_us);

/* ---- forecast_value.c */

/* Returns the `until_us` of a CONDITION_VAR. */
int64_t forecast_comparison_us(const struct sim *sim, const struct condition *condition,
                               struct bindings picks);

/* ---- forecast_place.c */

/* How a locus moves until its carrier's route next turns. It is valid until a row changes that says
 * where the entity or any of its parents is. */
struct leg {
    struct locus locus;               /* `at` is where it was when the leg was made */
    const struct route_fields *route; /* NULL if it stands still */
    size_t ahead;                     /* as course_ahead gives it */
    struct point offset;              /* of a part from the route */
    int64_t end_us;                   /* the first time that is not on the leg, or NEVER_US */
};

/* X, Y and Z in millimetres. Both ends are inside. */
struct hull {
    int64_t low[3], high[3];
};

struct leg leg_of(const struct sim *sim, const struct locus *locus);
/* Ends the leg before it has gone more than `reach_mm` along X or Z. Returns where it goes. */
struct hull leg_shorten(struct leg *leg, int64_t now_us, int64_t reach_mm);

struct forecast forecast_in(const struct leg *leg, const struct zone *zone, int64_t now_us);
bool legs_are_near(const struct leg *a, const struct leg *b, int64_t within_mm, int64_t now_us);
/* Looks no further ahead than `end_us`, which is after now. */
struct forecast forecast_near(const struct leg *a, const struct leg *b, int64_t within_mm,
                              int64_t now_us, int64_t end_us);
