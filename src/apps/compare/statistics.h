/* Tests of whether one measure differs between two nights. Each session gives one value, because
 * what happens within a session is not independent. */
#pragma once

#include "base/pool.h"

#include <stdint.h>

enum night_side { BEFORE, AFTER, NIGHTS };

struct observation {
    int64_t pair; /* the same for two sessions, one of each night, that have the same seed; or -1 */
    double value;
    double noise; /* the variance that chance within the session gives `value` */
};

struct observations {
    struct observation *items;
    size_t count;
};

/* Differences, after less before, of the sessions that have a pair. */
struct differences {
    double *items;
    size_t count;
};

struct differences statistics_pair(struct pool *pool, const struct observations nights[NIGHTS]);

/* Returns the chance that at least `hits` of `drawn` items are marked, if they are drawn from
 * `total` items of which `marked` are. This is one side of Fisher's exact test. */
double statistics_fisher(int64_t total, int64_t marked, int64_t drawn, int64_t hits);
/* Returns the chance of at least `heads` in `tosses` of a fair coin. */
double statistics_sign(int64_t tosses, int64_t heads);

/* Returns a two-sided p-value for the night `higher` having the higher values. It is valid for any
 * distribution and any sizes: like nights give p or less with a chance of at most p.
 *
 * It cuts the pooled values at a few ranks, and applies Fisher's test to each cut. So it sees a
 * change in only some of the sessions, too. If there are pairs, it also applies the sign test. */
double statistics_exact(struct pool *pool, const struct observations nights[NIGHTS],
                        struct differences pairs, enum night_side higher);

/* Returns the difference of the means in standard errors. The error is the largest of Welch's, the
 * pooled one, and what the sessions' own noise gives; and it is at least `least_error`. */
double statistics_distance(const struct observations nights[NIGHTS], double least_error);
/* Does the same for the mean of two or more differences. */
double statistics_paired_distance(struct differences pairs, double least_error);
/* Returns about how far Student's t must be from 0 for a two-sided chance of at most `chance`.
 * `freedom` is 2 or more. */
double statistics_critical(double chance, double freedom);
