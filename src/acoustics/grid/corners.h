/* A lazy visibility graph of a grid: the corners where a shortest sound path can bend, and the
 * lines between them. Lines are cached until a wall within their reach changes; the cache never
 * affects an answer. Solids are no part of it. Call inside pool_run. */
#pragma once

#include "base/map.h"
#include "world/edit.h"
#include "world/grid/obstacles.h"

/* ---- Shadow casting: finds the marked cells that may be visible from a point. The cost depends
 * only on the rows that are visible. */

/* A direction, as a signed distance in X and a distance in Z that is never negative. */
struct slope {
    int64_t x, away;
};

/* The directions from `low` to `high` in X, inclusive, on one side of the origin. */
struct sweep_cone_ {
    struct slope low, high;
    int32_t side; /* 1 towards +Z, or -1 */
};

/* `beams` is scratch memory, which starts as zero. The caller sets the other members. */
struct sweep {
    struct pool *pool;
    const struct obstacles *obstacles;
    const struct bitmap *marks; /* by rows */
    void (*meet)(void *context, struct cell cell);
    void *context;
    VEC(struct beam) beams;
};

static inline bool slope_is_below(struct slope a, struct slope b) {
    return a.x * b.away < b.x * a.away;
}

/* Calls `meet` for every marked cell with a visible point inside the cone and within reach, and for
 * some others. That includes the origin's own row on this side, whatever the cone. */
void sweep_cast(struct sweep *sweep, struct point origin, struct sweep_cone_ cone,
                int64_t reach_mm);

/* Lengths here are finer than a millimetre, so that rounding does not add up over many bends. */
enum { FINE_BITS = 10, FINE_PER_MM = 1 << FINE_BITS };

struct grid_vector {
    int64_t x, z;
};

/* An unobstructed line to a corner, tangent to the wall at each end. */
struct corner_line {
    struct grid_corner *to;
    int64_t length;
};

/* All such lines up to `reach_mm` long, shortest first. */
struct corner_lines {
    const struct corner_line *items;
    size_t count;
    int64_t reach_mm;
    size_t breaches_heeded; /* if cached: how many of the breaches are known not to affect them */
};

/* A wall's convex corner, or a point 1 mm off a door's corner. */
struct grid_corner {
    struct point at;
    struct cell cell;            /* the free cell that it is in */
    struct grid_vector diagonal; /* from that cell towards the wall or door */
    bool is_wall;
    struct corner_lines onward[2]; /* for each direction of going around it */
    /* Search state, valid only while `search` is the current search's number: */
    uint64_t search;
    struct corner_arrival *arrivals;
};

/* Initialise `arena.pool` and `world`, which must be a grid; the other members start as zero. */
struct corners {
    struct arena arena;
    const struct world *world;
    struct bitmap marks;            /* the cells that have a corner */
    uint64_t last_edit;             /* the last that has been heeded */
    VEC(struct rectangle) breaches; /* where walls have gone since the cache was last emptied */
    struct map by_cell;
    size_t kept_count; /* the number of cached lines */
    struct sweep sweep;
    VEC(struct corner_line) found;
};

/* Call before each search. Corners stay valid until the next call. */
void corners_refresh(struct corners *corners);
/* Returns whether a path has a reason to bend at the corner. At an open door it has none. */
bool corners_is_in_the_way(const struct corners *corners, const struct grid_corner *corner);

/* Returns the lines from a point. The result of this or corners_beyond is valid until either is
 * called again. */
struct corner_lines corners_around(struct corners *corners, struct point at, int64_t reach_mm);
/* Returns at least the lines by which a taut path arriving with this heading could continue. */
struct corner_lines corners_beyond(struct corners *corners, struct grid_corner *corner,
                                   struct grid_vector heading, int64_t reach_mm);

/* Calls `visit` with the position, at y = 0, of each wall's corner in or beside a rectangle. */
void corners_visit(const struct corners *corners, struct rectangle area,
                   void (*visit)(void *context, struct point at), void *context);

static inline uint64_t flat_squared(struct point a, struct point b) {
    a.y = b.y;
    return point_distance_squared(a, b);
}

static inline int64_t fine_root(uint64_t squared) {
    return squared >> (64 - 2 * FINE_BITS) ? fixed_sqrt(squared) * FINE_PER_MM
                                           : fixed_sqrt(squared << 2 * FINE_BITS);
}
