/* Timing by this process's CPU clock, with medians and spread. */
#pragma once

#include "base/error.h"

#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

enum { TIMING_ROUNDS = 7 };

struct timed {
    void (*work)(void *context);
    void *context;
    /* Of one call of `work`: */
    double seconds[TIMING_ROUNDS];
    double median_seconds;
    double spread; /* from the first quartile to the third, over the median */
};

double timing_now(void);
/* Warms each up, then runs them in turns, so that a busy spell on the machine slows all alike. */
void timing_compare(struct timed *timings, size_t count);

struct extremes {
    double least, median, most;
};

/* Sorts the values. */
struct extremes timing_spread(double *values, size_t count);

/* Ends the benchmark if a call has failed. */
void bench_require(enum status status, const struct error *error);

/* Ends the benchmark unless the condition holds. */
static inline void bench_insist(bool condition, const char *problem) {
    if (condition)
        return;
    (void)fprintf(stderr, "bench: %s\n", problem);
    exit(1);
}
