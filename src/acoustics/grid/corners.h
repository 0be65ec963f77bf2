/* The places on a grid where a shortest way can bend, and which of them see one another. What has
 * been worked out is kept until a wall changes, and never shows in an answer. Everything here runs
 * inside pool_run. */
#ifndef TROUPE_ACOUSTICS_GRID_CORNERS_H
#define TROUPE_ACOUSTICS_GRID_CORNERS_H

#include "acoustics/grid/sweep.h"
#include "base/arena.h"
#include "base/fixed.h"
#include "base/map.h"
#include "world/overlay.h"

/* Lengths here are finer than a millimetre, so that rounding does not add up over many bends. */
enum { FINE_BITS = 10, FINE_PER_MM = 1 << FINE_BITS };

struct direction {
    int64_t x, z;
};

/* A clear line that grazes the wall at each end. */
struct sightline {
    struct corner *to;
    int64_t length;
};

/* Shortest first. All those within the reach are there. */
struct sightlines {
    const struct sightline *items;
    size_t count;
    int64_t reach_mm;
};

/* A wall's convex corner, or a millimetre off a door's. */
struct corner {
    struct point at;
    struct cell cell;          /* that it is in, which is free */
    struct direction diagonal; /* from there to the wall or the door */
    bool is_wall;
    struct sightlines onward[2]; /* for each way round it */
    /* The search's own, which mean nothing once it has another number: */
    uint64_t search;
    struct arrival *arrivals;
};

/* Set `arena.pool` and `world`, which must be a grid, and zero the rest. */
struct corners {
    struct arena arena;
    const struct world *world;
    struct bitmap marks;   /* the cells that have a corner */
    uint64_t wall_changes; /* when those were marked */
    struct map by_cell;
    size_t kept_count; /* of sightlines */
    struct sweep sweep;
    VEC(struct sightline) found;
};

/* Before each search. Corners last until the next call. */
void corners_refresh(struct corners *corners);
/* Whether a way has cause to bend there now, as it has none at an open door. */
bool corners_is_in_the_way(const struct corners *corners, const struct corner *corner);

/* What these return lasts until either is called again. */
struct sightlines corners_around(struct corners *corners, struct point at, int64_t reach_mm);
/* At least those that a taut way with this heading could go on by. */
struct sightlines corners_beyond(struct corners *corners, struct corner *corner,
                                 struct direction heading, int64_t reach_mm);

static inline uint64_t flat_squared(struct point a, struct point b) {
    a.y = b.y;
    return point_distance_squared(a, b);
}

static inline int64_t fine_root(uint64_t squared) {
    return squared >> (64 - 2 * FINE_BITS) ? fixed_sqrt(squared) * FINE_PER_MM
                                           : fixed_sqrt(squared << 2 * FINE_BITS);
}

#endif
