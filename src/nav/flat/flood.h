/* A* from one point to another over the tangents between waypoints, with no graph prepared.
 *
 * A waypoint's neighbours are found by beams. Each slab of a beam waits in the open set like a
 * node, so the search looks only at the ground that a short path could cross, and its cost does not
 * grow with what is elsewhere. A flood that runs out of work has covered all that its start can
 * reach. */
#pragma once

#include "base/frontier.h"
#include "nav/flat/trail.h"
#include "nav/flat/waypoints.h"

/* Initialise `pool`, `fans` and `direction`; the other members start as zero. */
struct flood {
    struct pool *pool;
    struct fans *fans;
    unsigned direction; /* 0 or 1: two floods can share the waypoints */
    uint32_t search;
    struct waypoint start;
    struct point2 goal;
    int32_t greed;
    struct frontier frontier; /* of indexes in `tasks` */
    VEC(struct flood_task) tasks;
    VEC(uint32_t) spare_tasks;
    struct blocks blocks;
    VEC(struct extent) shadows;
    /* The best path so far, if `last` is not NULL: */
    const struct visit *last;
    int64_t best_mm;
    struct trail settled;    /* the start, and every waypoint reached */
    struct rectangle bounds; /* of the ground seen */
};

/* The body must have room at both ends. The distance still to go counts 1 / `greed` extra, and the
 * path may be that much too long. Among many small solids, countless ways are almost equally long,
 * and this stops the search from trying them all. */
void flood_begin(struct flood *flood, struct point2 start, struct point2 goal, int32_t greed);
/* Does a little more work, or returns false if the flood is over. It has then found a path, or
 * `last` is NULL and there is none. */
bool flood_step(struct flood *flood);
/* Appends the path that was found, from its goal back to its start. */
void flood_trace_back(const struct flood *flood, struct trail *trail);
