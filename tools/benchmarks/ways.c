/* Whether two points of a mesh have one way between them: how often it depends on the range or the
 * direction, and how often its length jumps as an ear moves 2 cm. Also what a noise costs there.
 *
 * Takes: levels
 * Packages: check
 * Libraries: -lcheck_pic -lsubunit
 * Sources: tests/acoustics/survey.c tests/world/built.c
 */
#include "acoustics/survey.h"
#include "support/levels.h"
#include "support/timing.h"

#include <stdio.h>

enum { PAIRS = 10000, WALKS = 2000, APART_MM = 30000 };
enum { NOISES = 32, LISTENERS = 32, NOISE_MM = 20000 };

struct noises {
    struct hearing *hearing;
    struct point sources[NOISES];
    struct hearing_check checks[NOISES][LISTENERS];
};

static void make_noises(void *context) {
    struct noises *noises = context;
    struct error error;
    for (int i = 0; i < NOISES; i++)
        bench_require(hearing_answer(noises->hearing, noises->sources[i], noises->checks[i],
                                     LISTENERS, &error),
                      &error);
}

/* The first time, with no cache, the graph is built as the noises reach it. */
static void time_noises(struct survey *survey) {
    static struct noises noises;
    noises.hearing = survey->hearing;
    for (int i = 0; i < NOISES; i++) {
        noises.sources[i] = survey_point(survey);
        for (int j = 0; j < LISTENERS; j++)
            noises.checks[i][j] = (struct hearing_check){
                .ear = survey_point_near(survey, noises.sources[i], NOISE_MM),
                .range_mm = NOISE_MM};
    }
    double start = timing_now();
    make_noises(&noises);
    double first_seconds = timing_now() - start;
    struct timed timed = {.work = make_noises, .context = &noises};
    timing_compare(&timed, 1);
    printf("  a noise of %d m with %d listeners: %.0f us (spread %.0f%%), and %.0f us the first "
           "time\n",
           NOISE_MM / 1000, LISTENERS, timed.median_seconds * 1e6 / NOISES, timed.spread * 100,
           first_seconds * 1e6 / NOISES);
}

static void measure(const struct bench_level *level, void *context) {
    struct survey survey;
    survey_open(&survey, level->world, 1);
    printf("%s\n", level->name);
    time_noises(&survey);
    for (int i = 0; i < PAIRS; i++) {
        struct point source = survey_point(&survey);
        survey_pair(&survey, source, survey_point_near(&survey, source, APART_MM));
    }
    printf("  of %d pairs, %d are heard within %d m, %d of them by a way round; the mean way is "
           "%.3f m, and %d are said to be longer than their points\n",
           survey.pairs, survey.heard, SURVEY_RANGE_MM / 1000, survey.bent,
           (double)survey.length_mm / 1000 / survey.heard, survey.overstated);
    printf("  %d depend on the range (none may); %d on the direction, %d by over 0.25 m (at most "
           "0.05%%)\n",
           survey.by_range, survey.by_direction, survey.far_by_direction);
    survey.random = (struct random){.key = 2};
    for (int i = 0; i < WALKS; i++) {
        struct point source = survey_point(&survey);
        survey_walk(&survey, source, survey_point_near(&survey, source, APART_MM));
    }
    printf("  of %d steps of 2 cm, %d jump by over 0.1 m, %d by over 0.25 m and %d by over 1 m; "
           "the largest by %.2f m\n",
           survey.steps, survey.jumps[0], survey.jumps[1], survey.jumps[2],
           (double)survey.largest_jump_mm / 1000);
    (void)fflush(stdout);
    *(bool *)context |= survey.by_range || survey.far_by_direction * 2000 > survey.pairs;
    survey_close(&survey);
}

int main(int count, char **arguments) {
    bool has_missed = false;
    levels_each(count, arguments, measure, &has_missed);
    return has_missed;
}
