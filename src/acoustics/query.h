/* What the grid and mesh solvers share: the query, how its answers are compared, and the effect of
 * doors. Private to src/acoustics/. */
#pragma once

#include "acoustics/hearing.h"

/* The path by which a check was heard. */
struct hearing_trace {
    VEC(struct point) points;
    VEC(struct hearing_door) doors;
};

/* One noise and its checks. The checks start out unheard, with `direct_mm` filled in. */
struct hearing_query {
    struct point source;
    struct hearing_check *checks;
    size_t count;
    bool ignores_doors;           /* as if all were open */
    struct hearing_trace *traces; /* where to record each check's path; or NULL */
    /* If NULL, the answer is the shortest path that is heard; otherwise the loudest. */
    const struct spread *spread;
};

/* Returns where to record a check's path, or NULL. */
static inline struct hearing_trace *query_trace(const struct hearing_query *query,
                                                const struct hearing_check *check) {
    return query->traces ? &query->traces[check - query->checks] : NULL;
}

/* Returns the length of the longest path with this gain that could improve the check's answer. It
 * is negative if none could. */
int64_t query_limit_mm(const struct hearing_query *query, const struct hearing_check *check,
                       int64_t gain);
/* Makes a path the check's answer and returns true, if the path is heard and is the best so far. */
bool query_offer(const struct hearing_query *query, struct hearing_check *check, int64_t path_mm,
                 int64_t gain);

/* Offers the straight line, and records it in the trace if it is accepted. */
static inline bool query_offer_line(struct pool *pool, const struct hearing_query *query,
                                    struct hearing_check *check, struct point source,
                                    struct point ear, int64_t gain) {
    if (!query_offer(query, check, check->direct_mm, gain))
        return false;
    struct hearing_trace *trace = query_trace(query, check);
    if (trace) {
        VEC_PUSH(pool, &trace->points, source);
        VEC_PUSH(pool, &trace->points, ear);
    }
    return true;
}

/* ---- Closed doors. A path passes a door even if it only touches the door. */

/* A gain is the product of the transmissions of the closed doors on a path. */
enum { FULL_GAIN = 1 << 30 };

/* Returns log2(value / FULL_GAIN) * scale, rounded down. `value` is at least FULL_GAIN, and `scale`
 * is a power of two. Each squaring doubles the logarithm and yields one more bit. */
static inline int64_t gain_log2(int64_t value, int64_t scale) {
    uint64_t rest = (uint64_t)value;
    int64_t log = 0;
    for (; rest >= 2 * (uint64_t)FULL_GAIN; rest /= 2)
        log += scale;
    for (int64_t bit = scale / 2; bit; bit /= 2) {
        rest = rest * rest / FULL_GAIN;
        if (rest >= 2 * (uint64_t)FULL_GAIN) {
            rest /= 2;
            log += bit;
        }
    }
    return log;
}

/* Returns what is left of `gain` after passing a door. */
int64_t doors_through(const struct world *world, uint32_t number, int64_t gain);

/* Returns the longest path that is heard with this gain, or -1 if none is. */
static inline int64_t doors_allowance_mm(int64_t range_mm, int64_t gain) {
    return gain && range_mm >= 0 ? fixed_min(range_mm, UINT32_MAX) * gain / FULL_GAIN : -1;
}

/* Returns whether a longer path could still be a better answer, by passing fewer doors. */
static inline bool doors_leave_open(const struct hearing_query *query,
                                    const struct hearing_check *check) {
    return !check->heard || (query->spread && check->gain < FULL_GAIN);
}
