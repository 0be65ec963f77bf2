/* A route on a map with 50 and with 500 links, beside the same route with none. Each link is a
 * vault over a wall that is up to seven cells thick. */
#include "nav/links.h"
#include "support/maps.h"
#include "support/timing.h"

#include <stdio.h>

enum { FEW = 50, MANY = 500, CELL_MM = 1000, LONGEST_CELLS = 8, PAIRS = 100, TRIES = 1000000 };
static const double most_growth = 13;

struct contest {
    const struct bench_map *map;
    struct link_planner *planner;
    size_t pairs;
};

static struct point beside(struct point at, bool along_x, int cells) {
    return (struct point){at.x + (along_x ? cells * CELL_MM : 0), 0,
                          at.z + (along_x ? 0 : cells * CELL_MM)};
}

/* Returns whether the map has enough walls. */
static bool draw_vaults(const struct level *level, struct nav_link *vaults) {
    struct random random = {0};
    size_t count = 0;
    struct point at;
    for (int i = 0; i < TRIES && count < MANY && level_random_floor(level, &random, &at); i++) {
        at = (struct point){at.x - at.x % CELL_MM + CELL_MM / 2, 0,
                            at.z - at.z % CELL_MM + CELL_MM / 2};
        int cells = 1;
        while (cells <= LONGEST_CELLS && !level_on_floor(level, beside(at, i % 2, cells)))
            cells++;
        if (cells > 1 && cells <= LONGEST_CELLS)
            vaults[count++] = (struct nav_link){
                .from = at, .to = beside(at, i % 2, cells), .cost_mm = (int64_t)cells * CELL_MM};
    }
    return count == MANY;
}

static void plan_pair(const struct contest *contest, size_t index) {
    const struct pair *pair = &contest->map->pairs[index];
    struct way way;
    struct error error;
    bench_require(links_plan(contest->planner, pair->ends[0], pair->ends[1], &way, &error), &error);
}

static void plan_sample(void *context) {
    const struct contest *contest = context;
    for (size_t i = 0; i < contest->pairs; i++)
        plan_pair(contest, i * contest->map->pair_count / contest->pairs);
}

static void measure(const struct bench_map *map, void *missed) {
    static const size_t counts[] = {0, FEW, MANY};
    static struct nav_link vaults[MANY];
    struct contest contests[COUNT_OF(counts)];
    struct timed timings[COUNT_OF(counts)];
    struct nav *nav = NULL;
    struct error error;
    if (!map->typical || !map->pair_count || !draw_vaults(map->level, vaults))
        return;
    bench_require(nav_create(map->world, &nav, &error), &error);
    size_t pairs = map->pair_count < PAIRS ? map->pair_count : PAIRS;
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        contests[i] = (struct contest){
            map, link_planner_create(map->world, nav, (struct nav_links){vaults, counts[i]}),
            pairs};
        bench_require(contests[i].planner ? STATUS_OK : error_no_memory(&error), &error);
        timings[i] = (struct timed){.work = plan_sample, .context = &contests[i]};
    }
    double began = timing_now();
    plan_pair(&contests[2], map->pair_count - 1);
    double first_seconds = timing_now() - began;
    timing_compare(timings, COUNT_OF(timings));
    double growth = timings[2].median_seconds / timings[1].median_seconds;
    printf("%-20s", map->name);
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        printf(" %10.0f", timings[i].median_seconds * 1e6 / (double)pairs);
        link_planner_destroy(contests[i].planner);
    }
    printf(" %7.1fx %9.0f%s\n", growth, first_seconds * 1e3,
           growth > most_growth ? "  MISSED" : "");
    *(bool *)missed |= growth > most_growth;
    nav_destroy(nav);
}

int main(int count, char **arguments) {
    bool missed = false;
    printf(
        "CPU microseconds a route: the median of %d rounds. Ten times the links may take %.0fx.\n"
        "The first route is the map's last pair, with %d links and nothing cached.\n",
        TIMING_ROUNDS, most_growth, MANY);
    printf("%-20s %10s %10s %10s %8s %9s\n", "map", "no links", "50", "500", "growth", "first ms");
    maps_each(count > 1 ? arguments[1] : NULL, measure, &missed);
    return missed;
}
