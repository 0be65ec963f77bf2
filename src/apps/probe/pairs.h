/* Reading pairs of points for `troupe path`, `hear` and the benchmarks. A file has four or six
 * numbers on each line, or is a Moving AI scenario (.scen). */
#pragma once

#include "world/level.h"

struct pair {
    struct point ends[2];
    uint32_t line, columns[2]; /* where each end is written */
};

struct pairs_source {
    const char *path;
    int64_t height_mm; /* above the floor, for points that give only x and z */
    const struct level *level;
};

struct pairs {
    const struct pair *items;
    size_t count;
    struct bytes storage; /* the caller releases it, even after a failure */
};

enum status pairs_read(const struct pairs_source *source, struct pairs *pairs, struct error *error);
/* Makes one pair, with line 0, from two texts that are each "x,z" or "x,y,z". `names` are the
 * options that gave them, for messages. */
enum status pairs_of_ends(const char *const names[2], const char *const ends[2],
                          const struct level *level, int64_t height_mm, struct pairs *pairs,
                          struct error *error);
