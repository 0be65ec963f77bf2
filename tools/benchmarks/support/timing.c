/* Timing by this process's CPU clock, with medians and spread. */
#include "timing.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static const double least_round_seconds = 0.03;

double timing_now(void) {
    struct timespec now;
    ENSURE(clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now) == 0);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static double time_round(const struct timed *timing) {
    double start = timing_now();
    for (int calls = 1;; calls++) {
        timing->work(timing->context);
        double spent = timing_now() - start;
        if (spent >= least_round_seconds)
            return spent / calls;
    }
}

static int by_value(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

struct extremes timing_spread(double *values, size_t count) {
    qsort(values, count, sizeof *values, by_value);
    return (struct extremes){values[0], values[count / 2], values[count - 1]};
}

void timing_compare(struct timed *timings, size_t count) {
    for (size_t i = 0; i < count; i++)
        timings[i].work(timings[i].context);
    for (size_t round = 0; round < TIMING_ROUNDS; round++)
        for (size_t i = 0; i < count; i++)
            timings[i].seconds[round] = time_round(&timings[i]);
    for (size_t i = 0; i < count; i++) {
        double *seconds = timings[i].seconds;
        timings[i].median_seconds = timing_spread(seconds, TIMING_ROUNDS).median;
        timings[i].spread = (seconds[TIMING_ROUNDS * 3 / 4] - seconds[TIMING_ROUNDS / 4]) /
                            timings[i].median_seconds;
    }
}

void bench_require(enum status status, const struct error *error) {
    if (status == STATUS_OK)
        return;
    (void)fprintf(stderr, "%s\n", error->message);
    exit((int)status);
}
