/* A whole path query, taut pass included, beside Detour's findNearestPoly, findPath and
 * findStraightPath, and beside libtcod's A*. Lengths are compared with Detour's, over the pairs
 * that both solve whole.
 *
 * Packages: g++ librecast-dev libtcod-dev
 * Libraries: -lDetour -lRecast -ltcod
 */
#include "nav/nav.h"
#include "support/maps.h"
#include "support/timing.h"
#include "world/grid.h"

#include "paths.h"

#include <libtcod/fov.h>
#include <libtcod/path.h>
#include <math.h>
#include <stdio.h>

enum { SAMPLE_PAIRS = 24, NOISE_PAIRS = 100 };
static const double least_tcod_ratio = 75;
static const double least_ratio = 3;
static const double least_mean_ratio = 4;
static const double most_length_ratio = 1.04;

struct contest {
    const struct bench_map *map;
    struct nav *nav;
    struct detour *detour;
    TCOD_path_t tcod;
};

struct totals {
    double log_ratios;
    int maps;
    bool missed;
};

/* Each gives metres, or a negative number for no path. */
static double our_length(const struct contest *contest, const struct pair *pair) {
    struct nav_path path;
    struct error error;
    bench_require(nav_plan(contest->nav, pair->ends[0], pair->ends[1], &path, &error), &error);
    return path.found ? (double)path.length_mm / 1000 : -1;
}

static double their_length(const struct contest *contest, const struct pair *pair) {
    float from[] = {(float)pair->ends[0].x / 1000, 0, (float)pair->ends[0].z / 1000};
    float to[] = {(float)pair->ends[1].x / 1000, 0, (float)pair->ends[1].z / 1000};
    return detour_plan(contest->detour, from, to);
}

static void plan_ours(void *context) {
    const struct contest *contest = context;
    for (size_t i = 0; i < contest->map->pair_count; i++)
        our_length(contest, &contest->map->pairs[i]);
}

static void plan_theirs(void *context) {
    const struct contest *contest = context;
    for (size_t i = 0; i < contest->map->pair_count; i++)
        their_length(contest, &contest->map->pairs[i]);
}

static double compare_lengths(const struct contest *contest, size_t *whole) {
    double ours = 0;
    double theirs = 0;
    for (size_t i = 0; i < contest->map->pair_count; i++) {
        double our = our_length(contest, &contest->map->pairs[i]);
        double their = their_length(contest, &contest->map->pairs[i]);
        if (our >= 0 && their >= 0) {
            ours += our;
            theirs += their;
            ++*whole;
        }
    }
    return ours / theirs;
}

static void print_timings(const struct timed timings[2], size_t queries) {
    for (size_t i = 0; i < 2; i++)
        printf(" %9.2f (%2.0f%%)", timings[i].median_seconds * 1e6 / (double)queries,
               timings[i].spread * 100);
    printf(" %6.1fx", timings[1].median_seconds / timings[0].median_seconds);
}

static const char *verdict(const struct bench_map *map, bool missed) {
    if (!map->typical)
        return "  (no target)";
    return missed ? "  MISSED" : "";
}

/* The middles of equal stretches of the pairs, which a scenario file sorts by length. */
static const struct pair *sampled(const struct bench_map *map, size_t i) {
    return &map->pairs[(2 * i + 1) * map->pair_count / SAMPLE_PAIRS / 2];
}

static void sample_ours(void *context) {
    const struct contest *contest = context;
    for (size_t i = 0; i < SAMPLE_PAIRS; i++)
        our_length(contest, sampled(contest->map, i));
}

static void sample_tcod(void *context) {
    const struct contest *contest = context;
    for (size_t i = 0; i < SAMPLE_PAIRS; i++) {
        const struct point *ends = sampled(contest->map, i)->ends;
        ENSURE(TCOD_path_compute(contest->tcod, ends[0].x / 1000, ends[0].z / 1000,
                                 ends[1].x / 1000, ends[1].z / 1000));
    }
}

/* Prints its line, and returns whether the target is missed. */
static bool measure_tcod(struct contest *contest, const struct grid *grid) {
    TCOD_map_t cells = TCOD_map_new(grid->columns, grid->rows);
    ENSURE(cells);
    for (int row = 0; row < grid->rows; row++)
        for (int column = 0; column < grid->columns; column++)
            TCOD_map_set_properties(cells, column, row, true, maps_is_floor(grid, column, row));
    contest->tcod = TCOD_path_new_using_map(cells, sqrtf(2));
    ENSURE(contest->tcod);
    struct timed timings[] = {{.work = sample_ours, .context = contest},
                              {.work = sample_tcod, .context = contest}};
    timing_compare(timings, COUNT_OF(timings));
    double ratio = timings[1].median_seconds / timings[0].median_seconds;
    bool missed = contest->map->typical && ratio < least_tcod_ratio;
    printf("%-20s %5d/%-5zu %9s", "  against libtcod", SAMPLE_PAIRS, contest->map->pair_count, "");
    print_timings(timings, SAMPLE_PAIRS);
    printf(" %8s%s\n", "", verdict(contest->map, missed));
    TCOD_path_delete(contest->tcod);
    TCOD_map_delete(cells);
    return missed;
}

static void measure(const struct bench_map *map, void *context) {
    struct totals *totals = context;
    const struct grid *grid = world_grid(map->world);
    struct contest contest = {.map = map};
    struct error error;
    double start = timing_now();
    bench_require(nav_create(map->world, &contest.nav, &error), &error);
    double set_up = timing_now() - start;
    contest.detour = detour_create(grid->columns, grid->rows, maps_is_floor, grid);

    size_t whole = 0;
    double length_ratio = compare_lengths(&contest, &whole);
    struct timed timings[] = {{.work = plan_ours, .context = &contest},
                              {.work = plan_theirs, .context = &contest}};
    timing_compare(timings, COUNT_OF(timings));
    double ratio = timings[1].median_seconds / timings[0].median_seconds;
    bool missed = map->typical && (ratio < least_ratio || length_ratio > most_length_ratio);
    printf("%-20s %5zu/%-5zu %9.1f", map->name, whole, map->pair_count, set_up * 1e3);
    print_timings(timings, map->pair_count);
    printf(" %+7.2f%%%s\n", (length_ratio - 1) * 100, verdict(map, missed));
    missed |= measure_tcod(&contest, grid);
    totals->log_ratios += map->typical ? log(ratio) : 0;
    totals->maps += map->typical;
    totals->missed |= missed;
    detour_destroy(contest.detour);
    nav_destroy(contest.nav);
}

/* Detour takes milliseconds for a query on noise. */
static void measure_briefly(const struct bench_map *map, void *context) {
    struct bench_map brief = *map;
    brief.pair_count = NOISE_PAIRS;
    measure(&brief, context);
}

int main(int count, char **arguments) {
    printf("CPU time a query: the median of %d rounds (and the quartiles' spread).\n"
           "Against Detour: %.0fx on each map, %.0fx on their mean, paths at most %.0f%% longer.\n"
           "Against libtcod: %.0fx on each map, over a sample of the pairs. That is not like for\n"
           "like: it prepares nothing, may cut corners, and leaves its path on the grid.\n",
           TIMING_ROUNDS, least_ratio, least_mean_ratio, (most_length_ratio - 1) * 100,
           least_tcod_ratio);
    printf("%-20s %11s %9s %15s %15s %7s %8s\n", "map", "whole/pairs", "set-up ms", "troupe us",
           "peer us", "speed", "length");
    struct totals totals = {0};
    maps_each(count > 1 ? arguments[1] : NULL, measure, &totals);
    if (count > 1)
        maps_noise(measure_briefly, &totals);
    if (totals.maps) {
        double mean = exp(totals.log_ratios / totals.maps);
        totals.missed |= mean < least_mean_ratio;
        printf("geometric mean of %d maps: %.1fx%s\n", totals.maps, mean,
               mean < least_mean_ratio ? "  MISSED" : "");
    }
    return totals.missed;
}
