/* The maps that benchmarks run on, each with pairs of connected points. */
#pragma once

#include "apps/probe/pairs.h"
#include "world/world.h"

struct bench_map {
    const char *name;
    struct span text; /* a text grid or a Moving AI map, of 1 m cells */
    const struct level *level;
    const struct world *world;
    const struct pair *pairs;
    size_t pair_count;
    bool typical; /* targets apply: it is neither tiny nor random noise */
};

/* Visits each NAME.map of the folder that has a NAME.map.scen; for NULL, generated maps. */
void maps_each(const char *folder, void (*visit)(const struct bench_map *map, void *context),
               void *context);

/* Visits the generated map of which a fifth of the cells are walls, at random. */
void maps_noise(void (*visit)(const struct bench_map *map, void *context), void *context);
/* For peers: whether a walker can stand in that cell of a `struct grid`. */
bool maps_is_floor(const void *context, int column, int row);
