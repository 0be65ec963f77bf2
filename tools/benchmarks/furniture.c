/* What solids cost a path, and what it costs to learn that they leave none. */
#include "nav/nav.h"
#include "support/maps.h"
#include "support/timing.h"
#include "world/solid.h"

#include <stdio.h>

enum { PAIRS = 60, OPEN_SIDE_MM = 500000, PEN_MM = 4000, MOST_RATIO = 13 };

static struct error error;

struct town {
    struct world *world;
    struct nav *nav;
    struct random random;
    struct point ends[PAIRS][2];
};

static struct point anywhere(struct town *town) {
    struct point at = {0};
    if (world_grid(town->world)) {
        level_random_floor(world_level(town->world), &town->random, &at);
        return at;
    }
    at.x = (int32_t)random_below(&town->random, OPEN_SIDE_MM);
    at.z = (int32_t)random_below(&town->random, OPEN_SIDE_MM);
    return at;
}

static const struct solid *add_box(struct town *town, struct point at, struct point size,
                                   int64_t facing) {
    const struct solid box = {.at = at, .size = size, .facing = facing, .blocks = BLOCKS_WALKERS};
    const struct solid *added = NULL;
    bench_require(world_add_solid(town->world, &box, &added, &error), &error);
    return added;
}

static void furnish(struct town *town, int count) {
    for (int i = 0; i < count; i++) {
        struct point at = anywhere(town);
        struct point size = {(int32_t)random_between(&town->random, 400, 2000), 1000, 0};
        size.z = (int32_t)random_between(&town->random, 400, 1000);
        add_box(town, at, size, (int64_t)random_below(&town->random, FULL_TURN));
    }
}

static double time_path(struct town *town, size_t pair) {
    struct nav_path path;
    double start = timing_now();
    bench_require(nav_plan(town->nav, town->ends[pair][0], town->ends[pair][1], &path, &error),
                  &error);
    return timing_now() - start;
}

static double time_walled_in(struct town *town, size_t pair) {
    const struct solid *walls[4];
    for (size_t i = 0; i < COUNT_OF(walls); i++) {
        int64_t facing = (int64_t)i * FULL_TURN / 4;
        walls[i] = add_box(
            town, point_offset(town->ends[pair][1], facing, (struct point){0, 0, PEN_MM / 2}),
            (struct point){PEN_MM, 1000, 200}, facing);
    }
    double seconds = time_path(town, pair);
    for (size_t i = 0; i < COUNT_OF(walls); i++)
        world_remove_solid(town->world, walls[i]);
    return seconds;
}

/* Prints the median and the worst time, and returns the median. */
static double report(struct town *town, double (*time)(struct town *town, size_t pair)) {
    double seconds[PAIRS];
    for (size_t i = 0; i < PAIRS; i++)
        seconds[i] = time(town, i);
    struct extremes spread = timing_spread(seconds, PAIRS);
    printf(" %7.3f %6.1f", spread.median * 1e3, spread.most * 1e3);
    return spread.median;
}

static void measure(const struct bench_map *map, void *context) {
    bool *has_missed = context;
    if (!map->typical)
        return;
    struct town town = {.random = {.key = 1}};
    bench_require(world_create(map->level, &town.world, &error), &error);
    bench_require(nav_create(town.world, &town.nav, &error), &error);
    for (size_t i = 0; i < PAIRS; i++)
        for (size_t end = 0; end < 2; end++)
            town.ends[i][end] = map->pair_count ? map->pairs[i * map->pair_count / PAIRS].ends[end]
                                                : anywhere(&town);
    printf("%-16s", map->name);
    report(&town, time_path);
    furnish(&town, 100);
    report(&town, time_path);
    double pen_seconds = report(&town, time_walled_in);
    furnish(&town, 900);
    report(&town, time_path);
    *has_missed |= report(&town, time_walled_in) > MOST_RATIO * pen_seconds;
    printf("\n");
    nav_destroy(town.nav);
    world_destroy(town.world);
}

int main(int count, char **arguments) {
    struct level *open = NULL;
    bool has_missed = false;
    bench_require(level_open_ground(&open, &error), &error);
    printf("The median and the worst time of a path, in ms:\n%-16s%15s%15s%15s%15s%15s\n", "",
           "no solids", "100", "walled in", "1,000", "walled in");
    measure(&(struct bench_map){.name = "open ground", .level = open, .typical = true},
            &has_missed);
    maps_each(count > 1 ? arguments[1] : NULL, measure, &has_missed);
    level_destroy(open);
    return has_missed;
}
