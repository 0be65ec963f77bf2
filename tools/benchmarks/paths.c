/* A whole path query, taut pass included, beside Detour's findNearestPoly, findPath and
 * findStraightPath. Lengths are compared over the pairs that both solve whole.
 *
 * Packages: g++ librecast-dev
 * Libraries: -lDetour -lRecast
 */
#include "nav/nav.h"
#include "support/maps.h"
#include "support/timing.h"
#include "world/grid.h"

#include "paths.h"

#include <math.h>
#include <stdio.h>

static const double least_ratio = 3;
static const double least_mean_ratio = 4;
static const double most_length_ratio = 1.04;

struct contest {
    const struct bench_map *map;
    struct nav *nav;
    struct detour *detour;
};

struct totals {
    double log_ratios;
    int maps;
    bool missed;
};

static bool is_floor(const void *context, int column, int row) {
    const struct grid *grid = context;
    return column >= 0 && column < grid->columns && row >= 0 && row < grid->rows &&
           !obstacles_at(&grid->to_walkers, column, row);
}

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

static void measure(const struct bench_map *map, void *context) {
    struct totals *totals = context;
    const struct grid *grid = world_grid(map->world);
    struct contest contest = {.map = map};
    struct error error;
    double start = timing_now();
    bench_require(nav_create(map->world, &contest.nav, &error), &error);
    double set_up = timing_now() - start;
    contest.detour = detour_create(grid->columns, grid->rows, is_floor, grid);

    size_t whole = 0;
    double length_ratio = compare_lengths(&contest, &whole);
    struct timed timings[] = {{.work = plan_ours, .context = &contest},
                              {.work = plan_theirs, .context = &contest}};
    timing_compare(timings, COUNT_OF(timings));
    double ratio = timings[1].median_seconds / timings[0].median_seconds;
    bool missed = map->typical && (ratio < least_ratio || length_ratio > most_length_ratio);
    printf("%-20s %5zu/%-5zu %9.1f", map->name, whole, map->pair_count, set_up * 1e3);
    for (size_t i = 0; i < COUNT_OF(timings); i++)
        printf(" %9.2f (%2.0f%%)", timings[i].median_seconds * 1e6 / (double)map->pair_count,
               timings[i].spread * 100);
    const char *verdict = missed ? "  MISSED" : "";
    printf(" %6.1fx %+7.2f%%%s\n", ratio, (length_ratio - 1) * 100,
           map->typical ? verdict : "  (no target)");
    totals->log_ratios += map->typical ? log(ratio) : 0;
    totals->maps += map->typical;
    totals->missed |= missed;
    detour_destroy(contest.detour);
    nav_destroy(contest.nav);
}

int main(int count, char **arguments) {
    printf("CPU time a query: the median of %d rounds (and the quartiles' spread).\n"
           "Targets: %.0fx on each map, %.0fx on their mean, paths at most %.0f%% longer.\n",
           TIMING_ROUNDS, least_ratio, least_mean_ratio, (most_length_ratio - 1) * 100);
    printf("%-20s %11s %9s %15s %15s %7s %8s\n", "map", "whole/pairs", "set-up ms", "troupe us",
           "Detour us", "speed", "length");
    struct totals totals = {0};
    maps_each(count > 1 ? arguments[1] : NULL, measure, &totals);
    if (totals.maps) {
        double mean = exp(totals.log_ratios / totals.maps);
        totals.missed |= mean < least_mean_ratio;
        printf("geometric mean of %d maps: %.1fx%s\n", totals.maps, mean,
               mean < least_mean_ratio ? "  MISSED" : "");
    }
    return totals.missed;
}
