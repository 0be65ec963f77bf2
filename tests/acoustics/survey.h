/* Measuring whether two points of a mesh have one way between them, for tests and benchmarks. */
#pragma once

#include "acoustics/hearing.h"
#include "base/random.h"

enum { SURVEY_RANGE_MM = 60000, SURVEY_STEP_MM = 20 };

struct survey {
    const struct world *world;
    struct hearing *hearing;
    struct random random;
    struct bytes ears; /* places at ear height above surfaces that face up */
    /* Of pairs: */
    int pairs, heard, bent;
    int by_range;         /* whose way, or its explanation, changes with the range */
    int by_direction;     /* whose way differs at all from the way back */
    int far_by_direction; /* by over 0.25 m */
    int overstated;       /* whose length is more than its points measure */
    int64_t length_mm;    /* of all the ways that are heard */
    /* Of an ear's steps through the air, where either end is heard: */
    int steps;
    int jumps[3]; /* of over 0.1 m, 0.25 m and 1 m */
    int64_t largest_jump_mm;
};

void survey_open(struct survey *survey, const struct world *world, uint64_t seed);
void survey_close(struct survey *survey);

struct point survey_point(struct survey *survey);
/* From 3 m to `most_mm` away, if it finds such a point. */
struct point survey_point_near(struct survey *survey, struct point near, int64_t most_mm);

/* Asks about a pair in both directions, and with ranges on both sides of its way's length. */
void survey_pair(struct survey *survey, struct point a, struct point b);
/* Moves the ear 1 m in a random direction on the level, a step at a time. */
void survey_walk(struct survey *survey, struct point source, struct point ear);
