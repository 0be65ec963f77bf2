/* What closed doors take from a sound. A way passes a door if it so much as touches it. */
#ifndef TROUPE_ACOUSTICS_DOORS_H
#define TROUPE_ACOUSTICS_DOORS_H

#include "acoustics/question.h"
#include "base/fixed.h"

/* A gain is the product of the transmissions on a way. */
enum { FULL_GAIN = 1 << 30 };

/* What is left of a gain beyond a door. */
int64_t doors_through(const struct world *world, uint32_t number, int64_t gain);

/* The longest way that is heard after doors have left this gain. */
static inline int64_t doors_allowance_mm(int64_t range_mm, int64_t gain) {
    return gain && range_mm >= 0 ? fixed_min(range_mm, UINT32_MAX) * gain / FULL_GAIN : -1;
}

/* Whether a longer way might yet be a better answer, being louder for passing fewer doors. */
static inline bool doors_leave_open(const struct question *question,
                                    const struct hearing_check *check) {
    return !check->heard || (question->spread && check->gain < FULL_GAIN);
}

/* The rest is for grids. */
bool doors_closed_at(const struct world *world, int32_t column, int32_t row);
/* Of a sound that starts at this point of the air. */
int64_t doors_gain_at(const struct world *world, struct point at);
/* What is left at b of the gain at a. A door that a touches has been counted already. */
int64_t doors_gain_along(const struct world *world, struct point a, struct point b, int64_t gain);
/* Lists the doors on the way between a trace's points. */
void doors_trace(struct pool *pool, const struct world *world, struct trace *trace);

#endif
