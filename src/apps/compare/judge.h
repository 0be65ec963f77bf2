/* One measure while it is judged: what judge.c and thumb.c share. */
#pragma once

#include "apps/compare/compare.h"

/* The most that the chance may be of any certain change between like nights. */
#define FALSE_ALARM_CHANCE 0.01

struct measure_judging {
    struct pool *pool;
    const struct measure_type *type;
    struct measure_change change;
    sample_list samples[NIGHTS]; /* with those that a session leaves out because they are 0 */
    struct observations observations[NIGHTS];
    struct differences pairs;
    enum night_side higher;
    size_t measures; /* in the whole comparison */
};

/* Returns whether the means differ by the type's `least`, and by that share of the lower. */
bool judging_exceeds(const struct measure_judging *judging, double share);

/* ---- thumb.c */

/* Sets `has_same_story`. */
void thumb_prepare(struct match *match);
/* Returns whether a rule of thumb finds a change. */
bool thumb_finds_change(const struct measure_judging *judging);
